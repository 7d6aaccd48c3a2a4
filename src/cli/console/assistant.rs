//! What the front end says about an entry while it is typed: its tokens, a hint, and the names that could come next.

use crate::builtins::{self, CONSTANTS};
use crate::check::ScopeId;
use crate::diagnostic::Sources;
use crate::engine::Engine;
use crate::front::{self, BundledFiles, Environment, Index, Inputs, Request, Token};
use crate::ir::Type;
use crate::load::{File, Origin, all_bundled};
use crate::platform::stack;
use crate::syntax::{TokenKind, keywords, tokens};

/// The words of the REPL itself.
#[derive(Clone, Copy)]
pub struct Vocabulary {
    /// The name of each command, and its arguments as the help shows them.
    pub commands: fn() -> Vec<(&'static str, &'static str)>,
    /// What `:help` knows besides names.
    pub topics: &'static [&'static str],
}

/// The state of the REPL at a prompt.
pub struct Assistant {
    pub vocabulary: Vocabulary,
    environment: Environment,
    sources: Sources,
    last_result: Option<Type>,
    memory_limit: usize,
}

/// What highlighting needs to know of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Token(TokenKind),
    /// A name where it is declared.
    Declared,
    /// The name of a game, a function or a built-in.
    Called,
}

impl Assistant {
    pub fn new(engine: &Engine, vocabulary: Vocabulary) -> Assistant {
        Assistant {
            vocabulary,
            environment: engine.environment().clone(),
            sources: engine.sources.clone(),
            last_result: engine.last_result_type(),
            memory_limit: engine.settings.memory_limit(),
        }
    }

    /// Analyses an entry as if its open brackets were closed, and hands over the tokens that have been typed. No file
    /// is read, since its path may be half typed.
    fn with_index<T>(&self, entry: &str, read: impl FnOnce(&Index, &[Token]) -> T) -> T {
        let mut closers = Vec::new();
        for (range, kind) in tokens(entry) {
            match (kind, &entry[range]) {
                (TokenKind::Open, "(") => closers.push(")"),
                (TokenKind::Open, "[") => closers.push("]"),
                (TokenKind::Open, _) => closers.push("}"),
                (TokenKind::Close, _) => drop(closers.pop()),
                _ => {}
            }
        }
        let text = [entry, "\n"].into_iter().chain(closers.into_iter().rev()).collect();
        let (file, mut sources) = (File { origin: Origin::Text("<entry>".into()), text }, self.sources.clone());
        let inputs = Inputs { files: &BundledFiles, last_result: self.last_result.as_ref(), has_value: &|_| true };
        stack::for_call(self.memory_limit, |_| {
            let index = front::analyse(Request::Draft(&file), &self.environment, inputs, &mut sources).index;
            let mut tokens = index.tokens(&sources);
            tokens.retain(|token| token.span.end as usize <= entry.len());
            read(&index, &tokens)
        })
    }

    pub fn classes(&self, entry: &str) -> Vec<(std::ops::Range<usize>, Class)> {
        self.with_index(entry, |index, tokens| {
            let class = |token: &Token| match token.meaning {
                Some(meaning) if index.declaration(meaning) == Some(token.span) => Class::Declared,
                Some(meaning) if !index.signatures(meaning).is_empty() => Class::Called,
                _ => Class::Token(token.kind),
            };
            tokens.iter().map(|token| (token.span.start as usize..token.span.end as usize, class(token))).collect()
        })
    }

    /// The signature of the innermost call that is open at the end of an entry, or else the type of a variable there.
    pub fn hint(&self, entry: &str) -> Option<String> {
        self.with_index(entry, |index, tokens| {
            let text = |token: &Token| &entry[token.span.start as usize..token.span.end as usize];
            let (mut open, mut previous) = (Vec::new(), None);
            for token in tokens {
                match token.kind {
                    TokenKind::Open => open.push(if text(token) == "(" { previous } else { None }),
                    TokenKind::Close => drop(open.pop()),
                    _ => {}
                }
                previous = token.meaning;
            }
            let mut calls = open.into_iter().rev().flatten().map(|meaning| index.signatures(meaning));
            if let Some(signatures) = calls.find(|signatures| !signatures.is_empty()) {
                let others = if signatures.len() > 1 { " (:help has more forms)" } else { "" };
                return Some(format!("{}{others}", signatures[0]));
            }
            let last = tokens.last()?;
            if index.declaration(last.meaning?)? == last.span {
                return None;
            }
            Some(format!("{}: {}", text(last), index.type_at(last.span)?))
        })
    }

    /// The words that could follow `before`. What can be called comes with its `(`.
    pub fn completions(&self, before: &str) -> Vec<String> {
        let checker = self.environment.checker();
        let scopes = || checker.visible(ScopeId::MAIN);
        let calls = scopes().flat_map(|scope| scope.calls.keys().map(String::as_str));
        let calls = calls.chain(builtins::all().iter().map(|builtin| builtin.name()));
        let is_visible = |name: &&str| checker.find_variable(ScopeId::MAIN, name).is_ok_and(|found| found.is_some());
        let variables = scopes().flat_map(|scope| scope.variables.keys().map(String::as_str)).filter(is_visible);
        let words = variables.chain(CONSTANTS.iter().map(|it| it.name)).chain(keywords::all().map(|(word, _)| word));
        let bundled = || all_bundled().into_iter().map(|file| file.name.to_string());
        match before.split_whitespace().last() {
            Some("import") => bundled().collect(),
            Some(":help") => calls
                .chain(words)
                .chain(self.vocabulary.topics.iter().copied())
                .map(String::from)
                .chain(bundled())
                .collect(),
            _ => {
                // The names in the entry so far include its own definitions, parameters and local variables.
                let own = self.with_index(before, |index, tokens| {
                    let name = |token: &Token| {
                        let is_called = token.meaning.is_some_and(|meaning| !index.signatures(meaning).is_empty());
                        let name = &before[token.span.start as usize..token.span.end as usize];
                        if is_called { format!("{name}(") } else { name.to_string() }
                    };
                    tokens.iter().filter(|token| token.kind == TokenKind::Name).map(name).collect::<Vec<_>>()
                });
                calls.map(|name| format!("{name}(")).chain(words.map(String::from)).chain(own).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Settings;
    use crate::limits::Stop;
    use crate::world::Silent;

    fn assistant() -> Assistant {
        let mut engine =
            Engine::new(Settings::default(), &Stop::default(), Box::new(Silent), Box::new(std::io::empty()));
        engine.enter(File::from_text("entry", "let table = ['a']; fn twice(n) = 2 * n").unwrap()).unwrap();
        Assistant::new(&engine, Vocabulary { commands: Vec::new, topics: &[] })
    }

    #[test]
    fn hints_come_from_an_unfinished_entry() {
        let hint = |entry| assistant().hint(entry);
        assert_eq!(hint("[twice(1 + (").as_deref(), Some("fn twice(n: int) -> int"));
        assert_eq!(hint("fn twice(s: str) = s + s; twice(").as_deref(), Some("fn twice(s: str) -> str"));
        assert_eq!(hint("fn f() { for word in table { word").as_deref(), Some("word: str"));
        assert_eq!([hint("twice(1)"), hint("let x"), hint("'twice(")], [None, None, None]);
    }

    #[test]
    fn words_are_classed_by_what_they_mean() {
        let classes: Vec<Class> =
            assistant().classes("let n = twice(1); table [0]").into_iter().map(|it| it.1).collect();
        assert_eq!(
            (classes[1], classes[3], classes[8]),
            (Class::Declared, Class::Called, Class::Token(TokenKind::Keyword))
        );
        assert_eq!(assistant().classes("table[0]")[0].1, Class::Token(TokenKind::Name));
    }

    #[test]
    fn completions_have_the_names_of_the_entry() {
        let found = assistant().completions("fn walk(steps) { 1 + ");
        assert!(["twice(", "table", "steps", "mex(", "while"].iter().all(|word| found.iter().any(|it| it == word)));
    }
}

//! What the line editor does while an entry is typed: highlighting, completion, signature hints and indentation.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstyle::{AnsiColor, Style};
use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, ConditionalEventHandler, Context, Event, EventContext, KeyCode, RepeatCount};

use super::commands::COMMANDS;
use super::help;
use crate::builtins::{self, CONSTANTS};
use crate::engine::{Engine, MAIN};
use crate::load::all_bundled;
use crate::syntax::{TokenKind, is_incomplete, keywords, tokens};

const INDENT: &str = "  ";

#[derive(Default)]
pub struct Assistant {
    /// False while the user types a move or an answer.
    is_program: Arc<AtomicBool>,
    /// Whether the completion that is asked for is that of a closing brace. See [`Indenter`].
    is_closing: Arc<AtomicBool>,
    /// The signatures of all that can be called, by name.
    calls: BTreeMap<String, Vec<String>>,
    variables: BTreeSet<String>,
}

impl rustyline::Helper for Assistant {}

impl Assistant {
    pub fn expect_entry(&mut self, engine: &Engine) {
        self.is_program.store(true, Relaxed);
        let checker = &engine.names.checker;
        self.calls.clear();
        for builtin in builtins::all() {
            self.calls.entry(builtin.name().into()).or_default().push(builtin.signature.into());
        }
        self.variables = CONSTANTS.iter().map(|constant| constant.name.into()).collect();
        // The main scope comes last, so that its names shadow the others.
        for scope in checker.visible(MAIN).collect::<Vec<_>>().into_iter().rev() {
            let signature = |id: usize| vec![checker.definitions[id].to_string()];
            self.calls.extend(scope.calls.iter().map(|(name, id)| (name.clone(), signature(id.0))));
            let is_visible = |name: &&String| checker.find_variable(MAIN, name).is_ok_and(|found| found.is_some());
            self.variables.extend(scope.variables.keys().filter(is_visible).cloned());
        }
    }

    pub fn expect_line(&mut self) {
        self.is_program.store(false, Relaxed);
    }

    fn names(&self, line: &str, start: usize) -> Vec<String> {
        let calls = self.calls.keys().map(String::as_str);
        let words = self.variables.iter().map(String::as_str).chain(keywords::all().map(|(word, _)| word));
        let bundled = || all_bundled().into_iter().map(|file| file.name.to_string());
        match line[..start].split_whitespace().last() {
            Some("import") => bundled().collect(),
            Some(":help") => calls.chain(words).chain(help::TOPICS).map(String::from).chain(bundled()).collect(),
            _ => {
                // The names in the entry so far include its parameters and local variables.
                let earlier = tokens(&line[..start]).into_iter().filter(|(_, kind)| *kind == TokenKind::Name);
                let earlier = earlier.map(|(range, _)| &line[range]).filter(|name| !self.calls.contains_key(*name));
                calls.map(|name| format!("{name}(")).chain(words.chain(earlier).map(String::from)).collect()
            }
        }
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..cursor];
        if self.is_closing.swap(false, Relaxed) {
            let replacement = INDENT.repeat(depth(before).saturating_sub(1)) + "}";
            return Ok((before.trim_end_matches(' ').len(), vec![Pair { display: String::new(), replacement }]));
        }
        let word = before.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_').len();
        let (start, candidates) = match (before.trim_start().split_once(' '), open_string(before)) {
            _ if !self.is_program.load(Relaxed) => {
                (word, ["hint", "undo", "more", "quit", "help"].map(String::from).into())
            }
            (_, Some(start)) => (start, files(&before[start..])),
            (Some((command @ (":load" | ":edit" | ":save"), rest)), _) => {
                let bundled = if command == ":load" && !rest.trim().is_empty() { all_bundled() } else { Vec::new() };
                let path = rest.trim_start();
                (
                    cursor - path.len(),
                    files(path).into_iter().chain(bundled.iter().map(|file| file.name.into())).collect(),
                )
            }
            (None, _) if before.trim_start().starts_with(':') => {
                (word, COMMANDS.iter().map(|command| command.name.into()).collect())
            }
            _ if before.rsplit('\n').next().is_some_and(|last| last.trim().is_empty()) => (cursor, vec![INDENT.into()]),
            _ => (word, self.names(line, word)),
        };
        let fitting: BTreeSet<String> = candidates.into_iter().filter(|it| it.starts_with(&before[start..])).collect();
        let pair = |replacement: String| Pair { display: replacement.trim_end_matches('(').into(), replacement };
        Ok((start, fitting.into_iter().map(pair).collect()))
    }
}

/// Where the text of a string starts, if the line ends inside one.
fn open_string(line: &str) -> Option<usize> {
    let (range, _) = tokens(line).pop().filter(|(range, kind)| *kind == TokenKind::Text && range.end == line.len())?;
    let quote = line[range.clone()].chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    (range.len() == 1 || !line.ends_with(quote)).then_some(range.start + 1)
}

/// The paths in the folder that `typed` has reached.
fn files(typed: &str) -> Vec<String> {
    let (folder, name) = typed.split_at(typed.rfind(std::path::is_separator).map_or(0, |index| index + 1));
    let entries = std::fs::read_dir(super::commands::path(if folder.is_empty() { "." } else { folder }));
    let path = |entry: std::fs::DirEntry| {
        let found = entry.file_name().into_string().ok().filter(|it| !it.starts_with('.') || name.starts_with('.'))?;
        Some(format!("{folder}{found}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    entries.into_iter().flatten().flatten().filter_map(path).collect()
}

/// A signature that is shown after the cursor, and never inserted.
pub struct Signature(String);

impl Hint for Signature {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Signature;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<Signature> {
        if cursor < line.len() || !self.is_program.load(Relaxed) {
            return None;
        }
        if let Some(command) =
            COMMANDS.iter().find(|command| line.strip_prefix(':').map(str::trim_end) == Some(command.name))
        {
            return Some(Signature(format!("   # :{} {}", command.name, command.arguments)));
        }
        let (mut open, mut previous) = (Vec::new(), "");
        for (range, kind) in tokens(line) {
            match (kind, &line[range.clone()]) {
                (TokenKind::Open, bracket) => open.push((bracket, previous)),
                (TokenKind::Close, _) => drop(open.pop()),
                _ => {}
            }
            previous = &line[range];
        }
        let signatures =
            open.iter().rev().filter(|(bracket, _)| *bracket == "(").find_map(|&(_, name)| self.calls.get(name))?;
        let others = if signatures.len() > 1 { " (:help has more forms)" } else { "" };
        Some(Signature(format!("   # {}{others}", signatures[0])))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if !self.is_program.load(Relaxed) {
            return line.into();
        }
        let is_command = line.starts_with(':');
        let (mut text, mut end) = (String::new(), 0);
        for (range, kind) in tokens(line) {
            let token = &line[range.clone()];
            let style = match kind {
                _ if is_command && range.start <= 1 => Style::new().bold(),
                _ if is_command && !line.starts_with(":type") && !line.starts_with(":play") => continue,
                TokenKind::Keyword => AnsiColor::Magenta.on_default(),
                TokenKind::Number => AnsiColor::Yellow.on_default(),
                TokenKind::Text => AnsiColor::Green.on_default(),
                TokenKind::Comment => Style::new().dimmed(),
                TokenKind::Other => AnsiColor::Red.on_default(),
                TokenKind::Name if line[range.end..].starts_with('(') && self.calls.contains_key(token) => {
                    AnsiColor::Cyan.on_default()
                }
                _ => continue,
            };
            text += &format!("{}{style}{token}{style:#}", &line[end..range.start]);
            end = range.end;
        }
        (text + &line[end..]).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        let style = AnsiColor::Blue.on_default().bold();
        format!("{style}{prompt}{style:#}").into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        let style = Style::new().dimmed();
        format!("{style}{hint}{style:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let goes_on = self.is_program.load(Relaxed) && goes_on(context.input());
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

fn goes_on(entry: &str) -> bool {
    !entry.trim_start().starts_with(':') && is_incomplete(entry)
}

fn depth(text: &str) -> usize {
    let count = |wanted| tokens(text).iter().filter(|(_, kind)| *kind == wanted).count();
    count(TokenKind::Open).saturating_sub(count(TokenKind::Close))
}

/// Indents a new line by the brackets that are open, and takes a step back for a closing brace. That step is made as
/// a completion, which is the editor's only command that replaces text and leaves the cursor after it.
pub struct Indenter {
    is_program: Arc<AtomicBool>,
    is_closing: Arc<AtomicBool>,
}

impl Indenter {
    pub fn new(assistant: &Assistant) -> Indenter {
        Indenter { is_program: assistant.is_program.clone(), is_closing: assistant.is_closing.clone() }
    }
}

impl ConditionalEventHandler for Indenter {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let before = &context.line()[..context.pos()];
        if !self.is_program.load(Relaxed) || !goes_on(context.line()) {
            return None;
        }
        if event.get(0)?.0 == KeyCode::Enter {
            return Some(Cmd::Insert(1, format!("\n{}", INDENT.repeat(depth(before).max(1)))));
        }
        let starts_line = before.trim_end_matches(' ').ends_with('\n');
        self.is_closing.store(starts_line, Relaxed);
        starts_line.then_some(Cmd::Complete)
    }
}

//! `--set name=EXPR`, which replaces a top-level `let` of a program before it is checked.

use super::Analyser;
use super::files::ParsedFile;
use crate::diagnostic::Diagnostic;
use crate::load::File;
use crate::syntax::ast::{Item, Pattern, PatternKind, Statement, StatementKind};

impl Analyser<'_> {
    pub(super) fn override_let(&mut self, file: &mut ParsedFile, text: &str) {
        if let Err(error) = self.try_override(file, text) {
            self.errors.push(error);
        }
    }

    fn try_override(&mut self, file: &mut ParsedFile, text: &str) -> Result<(), Diagnostic> {
        let malformed = || {
            Diagnostic::new(format!("`--set {text}` is not of the form `name=EXPR`"))
                .help("for example: `--set limit=100`")
        };
        let (name, earlier_errors) = (text.split_once('=').ok_or_else(malformed)?.0.trim(), self.errors.len());
        let parsed = self.parse(&File::from_text("--set", &format!("let {text}"))?);
        if self.errors.len() > earlier_errors || file.undefined.may_be_any || file.undefined.names.contains(name) {
            return Ok(());
        }
        let Ok([Item::Statement(mut replacement)]) = <[Item; 1]>::try_from(parsed.items) else {
            return Err(malformed());
        };
        let binds =
            |item: &Item| let_pattern(item).is_some_and(|it| it.names().iter().any(|(bound, _)| *bound == name));
        let Some(index) = file.items.iter().position(binds) else {
            let known = file.items.iter().filter_map(let_pattern).flat_map(Pattern::names).map(|(name, _)| name);
            let error = Diagnostic::new(format!("`--set`: the file has no top-level `let {name}`"));
            return Err(error.suggest(name, known));
        };
        let Item::Statement(Statement { kind: StatementKind::Let { pattern, annotation, .. }, .. }) =
            &mut file.items[index]
        else {
            return Err(malformed());
        };
        if let (PatternKind::Name(_), StatementKind::Let { annotation: kept, .. }) =
            (&pattern.kind, &mut replacement.kind)
        {
            *kept = annotation.take();
            file.items[index] = Item::Statement(replacement);
        } else {
            pattern.unbind(name);
            file.items.insert(index + 1, Item::Statement(replacement));
        }
        Ok(())
    }
}

fn let_pattern(item: &Item) -> Option<&Pattern> {
    match item {
        Item::Statement(Statement { kind: StatementKind::Let { is_var: false, pattern, .. }, .. }) => Some(pattern),
        _ => None,
    }
}

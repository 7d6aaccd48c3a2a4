//! Tells the user where a query failed: the line of play that led there, or the cycle that it met.

use super::TableId;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::runtime::{Fault, Runtime};

impl Runtime {
    pub(super) fn needs_itself(&self, table: TableId, key: &[Word]) -> Fault {
        let error = Diagnostic::new(format!("the query about `{}` needs its own answer", self.describe(table, key)));
        let help = "a body may ask about other positions only if those do not lead back to it";
        error.at(self.store.positions.instance(self.table(table).instance).game.span).help(help).into()
    }

    pub(super) fn report_path(&self, fault: Fault, length: usize) -> Fault {
        let Some((table, key)) = self.solver.path.pending.iter().next().filter(|_| length > 0) else { return fault };
        let fault = fault.noting(|| format!("while solving {}", self.describe(table, key)));
        if length > 1 { fault.noting(|| format!("reached by {}", self.describe_path(length))) } else { fault }
    }

    pub(super) fn report_cycle(&self, table: TableId, key: &[Word], through_query: bool, length: usize) -> Fault {
        let start = self.solver.path.pending.iter().take(length).position(|entry| entry == (table, key));
        let fold = self.table(table).fold;
        let Some(start) = start.filter(|_| !through_query || fold == Fold::Memo) else {
            return self.report_path(self.needs_itself(table, key), length);
        };
        let (name, span) =
            (self.describe(table, key), self.store.positions.instance(self.table(table).instance).game.span);
        let cycle = format!("the cycle: {} -> {name}", self.describe_path(start + 1));
        let error = match fold {
            Fold::Memo => return Diagnostic::new(format!("`{name}` needs its own answer")).at(span).note(cycle).into(),
            Fold::Score => {
                cycle_error(&name, "score").help("make every line of play end, for instance by counting turns")
            }
            _ => cycle_error(&name, "Grundy value").help("`outcome` handles cycles, in sums too"),
        };
        let fault = Fault::Loopy(error.at(span).note(cycle));
        if length > start + 1 { fault.noting(|| format!("reached by {}", self.describe_path(length))) } else { fault }
    }

    /// The last `length` keys of the path, with the middle of a long one left out.
    fn describe_path(&self, length: usize) -> String {
        abridged_line(length, |index| {
            self.solver.path.pending.below_top(length - 1 - index).map(|(table, key)| self.describe(table, key))
        })
    }
}

/// A line of play of `length` positions, with the middle of a long one left out.
pub(super) fn abridged_line(length: usize, text_at: impl Fn(usize) -> Option<String>) -> String {
    let shown = (0..length.min(4)).chain(length.saturating_sub(4).max(4)..length);
    let mut texts: Vec<String> = shown.filter_map(text_at).collect();
    if length > texts.len() {
        texts.insert(4, format!("({} more)", length - texts.len()));
    }
    texts.join(" -> ")
}

pub(super) fn cycle_error(position: &str, wanted: &str) -> Diagnostic {
    Diagnostic::new(format!("play can return to `{position}`, so there is no {wanted}"))
}

//! Tells the user where a query failed: the line of play that led there, or the cycle that it met.

use crate::diagnostic::Diagnostic;
use crate::ir::{Fold, Word};
use crate::machine::{Fault, Machine, TableId, Trace};

pub fn needs_itself(machine: &Machine, table: TableId, key: &[Word]) -> Fault {
    let error = Diagnostic::new(format!("the query about `{}` needs its own answer", machine.describe(table, key)));
    let help = "a body may ask about other positions only if those do not lead back to it";
    error.at(machine.game_of(table).span).help(help).into()
}

/// Adds the last `length` keys of the path to a fault.
pub fn report_path(machine: &Machine, fault: Fault, length: usize) -> Fault {
    let Some((table, key)) = machine.path.pending.iter().take(length).next() else { return fault };
    let fault = fault.traced(|| Trace::Solving(machine.describe(table, key)));
    if length > 1 { fault.traced(|| Trace::ReachedBy(describe_path(machine, length), length)) } else { fault }
}

pub fn report_cycle(machine: &Machine, table: TableId, key: &[Word], through_query: bool, length: usize) -> Fault {
    let fold = machine.tables[table].fold;
    let start = match machine.path.pending.iter().take(length).position(|entry| entry == (table, key)) {
        Some(start) if !through_query || fold == Fold::Memo => start,
        _ => return report_path(machine, needs_itself(machine, table, key), length),
    };
    let (name, span) = (machine.describe(table, key), machine.game_of(table).span);
    let cycle = format!("the cycle: {} -> {name}", describe_path(machine, start + 1));
    let (wanted, help) = match fold {
        Fold::Memo => return Diagnostic::new(format!("`{name}` needs its own answer")).at(span).note(cycle).into(),
        Fold::Score => ("score", "make every line of play end, for instance by counting turns"),
        _ => ("Grundy value", "`outcome` handles cycles, in sums too"),
    };
    let fault = Fault::cycle(name, wanted, |error| error.at(span).note(cycle).help(help));
    if length > start + 1 { fault.traced(|| Trace::ReachedBy(describe_path(machine, length), length)) } else { fault }
}

/// The last `length` keys of the path.
fn describe_path(machine: &Machine, length: usize) -> String {
    abridged_line(length, |index| {
        machine.path.pending.below_top(length - 1 - index).map(|(table, key)| machine.describe(table, key))
    })
}

/// A line of play of `length` positions, with the middle of a long one left out.
pub fn abridged_line(length: usize, text_at: impl Fn(usize) -> Option<String>) -> String {
    let shown = (0..length.min(4)).chain(length.saturating_sub(4).max(4)..length);
    let mut texts: Vec<String> = shown.filter_map(text_at).collect();
    if length > texts.len() {
        texts.insert(4, format!("({} more)", length - texts.len()));
    }
    texts.join(" -> ")
}

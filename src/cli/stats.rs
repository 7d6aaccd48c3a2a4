//! The text of `--stats` and `:stats`.

use std::time::Duration;

use indicatif::HumanBytes;

use crate::machine::Stats;

/// A line for each fact. `elapsed` is the time that the work took, compiling included.
pub fn text(stats: &Stats, elapsed: Duration) -> String {
    let mut facts = vec![("positions solved", stats.record.positions.to_string())];
    for table in &stats.tables {
        let spread = if table.tables > 1 { format!(" in {} tables", table.tables) } else { String::new() };
        let size = format!("{}{spread}, {}", counted(table.keys, "key"), HumanBytes(table.bytes as u64));
        facts.push(("table", format!("{} of `{}`, {}, {size}", table.holds, table.game, table.layout)));
    }
    facts.extend(stats.record.methods.iter().map(|method| ("method", method.description().into())));
    let compiled = counted(stats.record.compiled, "function");
    facts.push(("compile time", format!("{} for {compiled}", duration(stats.record.compile_time))));
    facts.push(("solve time", duration(elapsed.saturating_sub(stats.record.compile_time))));
    facts.iter().map(|(name, fact)| format!("{name}: {fact}\n")).collect()
}

/// Such as `1 key` or `2 keys`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

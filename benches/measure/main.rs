//! Measures the release binary against its targets, and fails if it misses one.
//!
//! `cargo bench` prints every table but the slow `scaling`; `cargo bench -- races records` prints those named. The
//! races need `g++`. Times are CPU times of whole processes, and ratios are medians of runs made in turn.

mod judges;
mod process;
mod questions;
mod races;

use std::process::ExitCode;

/// Each prints its table, and returns the number of targets that were missed.
type Table = fn() -> usize;

const TABLES: [(&str, Table); 5] = [
    ("races", races::races),
    ("records", questions::records),
    ("immediate", questions::immediate),
    ("judges", judges::judges),
    ("scaling", races::scaling),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, on a build that is not worth timing.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let named: Vec<&str> = arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = named.iter().find(|name| TABLES.iter().all(|(known, _)| known != *name)) {
        eprintln!("there is no table `{unknown}`; there are {:?}", TABLES.map(|(name, _)| name));
        return ExitCode::FAILURE;
    }
    let wanted =
        TABLES.iter().filter(|(name, _)| if named.is_empty() { *name != "scaling" } else { named.contains(name) });
    let misses: usize = wanted.map(|(_, table)| table()).sum();
    println!("\n{misses} targets missed");
    if misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the head of a Markdown table.
fn heading(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row, and returns 1 for a miss.
fn row(cells: &[String], is_met: bool) -> usize {
    println!("| {} |{}", cells.join(" | "), if is_met { "" } else { " MISSED" });
    usize::from(!is_met)
}

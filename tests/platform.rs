//! The core is not tied to a process: it reaches the machine only through `src/platform`, and a call starts nothing.

use std::fs;
use std::path::Path;

use sprague::{Data, Session};

/// What the core must not name. The imports are those of single items, and of groups.
const OF_THE_PROCESS: [&str; 14] = [
    "std::time::Instant",
    "Instant}",
    "SystemTime",
    "std::thread",
    "std::fs",
    "std::env",
    "std::process",
    "io::stdin",
    "io::stdout",
    "stacker",
    "corosensei",
    "sysinfo",
    "memory_stats",
    "tempfile",
];

fn find_uses(path: &Path, uses: &mut Vec<String>) {
    let name = path.file_stem().unwrap();
    if ["platform", "cli", "main", "tests"].iter().any(|exempt| name == *exempt) {
        return;
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| find_uses(&entry.unwrap().path(), uses));
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim().starts_with("//"));
    let guilty = code.filter(|line| OF_THE_PROCESS.iter().any(|name| line.contains(name)));
    uses.extend(guilty.map(|line| format!("{}: {}", path.display(), line.trim())));
}

#[test]
fn only_the_platform_and_the_command_name_the_process() {
    let mut uses = Vec::new();
    find_uses(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut uses);
    assert_eq!(uses, [""; 0]);
}

#[test]
fn calls_start_no_threads_of_their_own() {
    // Each thread that the standard library starts takes the next number.
    let next_number = || {
        let id = format!("{:?}", std::thread::spawn(|| ()).thread().id());
        id.matches(|character: char| character.is_ascii_digit()).collect::<String>().parse::<u64>().unwrap()
    };
    let (mut session, before) = (Session::new(), next_number());
    for size in 0..200 {
        session.set_input(size.to_string());
        assert_eq!(session.eval("sg(nim(read_int()))").unwrap(), [Data::Int(size)]);
    }
    // The watchdog is one, and starts again if a busy machine leaves it idle.
    assert!(next_number() - before < 20);
}

#[test]
fn a_deep_value_survives_a_redefinition() {
    let mut session = Session::new();
    let rules = "game plus(n) { left move plus(n - 1) if n > 0 }
        game hot(n) { left move plus(n) if n > 0; right move hot(n - 1) if n > 0 }
        game other(n) {}
        var kept = value(hot(90_000))";
    session.eval(rules).unwrap();
    session.eval("game other(n) { move nim(1) }").unwrap();
    assert_eq!(session.eval("kept == value(hot(90_000))").unwrap(), [Data::Bool(true)]);
}

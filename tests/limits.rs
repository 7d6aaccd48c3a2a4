//! Programs that never end, under `--timeout`, `--max-memory`, `ulimit -v` and Ctrl-C.
//!
//! Each runs under the system's own caps on memory and time, so that a fault here cannot harm the machine.
#![cfg(target_os = "linux")]

mod common;

use std::io::{BufRead, BufReader, read_to_string};
use std::process::{Child, Command, Stdio};

use common::{BACK_ENDS, BINARY, Folder, Run};
use wait4::Wait4;

/// Programs that grow without end, and what the message must show of the thing that grew.
const GROWING: [(&str, &str); 18] = [
    ("game g(n) { move g(n + 1) }; sg(g(0))", "g(1) -> g(2)"),
    ("game g(n) { move g(n + 1); move g(n + 2) }; outcome(g(0))", "g(1) -> g(2)"),
    ("game g(n) { move g(n + 1) gain 1 }; score(g(0))", "g(1) -> g(2)"),
    ("game g(xs: [int]) { move g(xs + [1]) }; sg(g([]))", "g([1, 1])"),
    ("game g(n) { move g(n + 1) + g(n + 2) }; outcome(g(0) + nim(3))", "g(1) -> g(2)"),
    ("game g(n) { move g(n); move g(n + 1); draw if n < 0 }; outcome(g(0))", "while "),
    ("game g(n) { move g(n); move g(n + 1) }; outcome(g(0) + g(1))", "g(0) + g(1)"),
    ("game g(n) { left move g(n + 1); right move g(n + 2) }; value(g(0))", "g(1) -> g(2)"),
    ("game g(n) { move g(n + 1) + g(n + 1) }; outcome(misere(g(0) + g(1)))", "g(1) -> g(2)"),
    ("memo fn f(n) = f(n + 1) + 1; f(0)", "f(1) -> f(2)"),
    ("len([0; 1e18])", "[0; 1e18]"),
    ("len([1; 1e9])", "[1; 1e9]"),
    ("var s = \"ab\"; while true { s = s + s }", "s + s"),
    ("var m = [0: 0]; m[i] = i for i in 0..1e18", "m[i]"),
    ("len([p for p in permutations(0..20)])", "permutations"),
    ("subsets(0..40)", "subsets"),
    ("table n for n in 0..1e12", "table"),
    ("[[1; 10_000]; 100_000]", "100_000"),
];

/// Programs that take no more memory as they go.
const SPINNING: [&str; 4] = [
    "while true {}",
    "sum(n % 2 for n in 0..1e18)",
    "count(len(p) > 0 for p in permutations(0..30))",
    "game g(n) { while true {} }; sg(g(0))",
];

const AMPLE_MEGABYTES: u64 = 2048;

fn start(megabytes: u64, arguments: &[&str]) -> Child {
    common::heed_ctrl_c();
    let script = format!("ulimit -v {}; ulimit -t 60; exec \"$0\" \"$@\"", megabytes << 10);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, BINARY]).args(arguments);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The run and its peak memory in megabytes. Until it has ended, stdin stays open and stdout is not read.
fn wait(mut child: Child) -> (Run, u64) {
    let (_stdin, stdout) = (child.stdin.take(), child.stdout.take());
    let stderr = read_to_string(child.stderr.take().unwrap()).unwrap();
    let usage = child.wait4().unwrap();
    let stdout = stdout.map(|pipe| read_to_string(pipe).unwrap()).unwrap_or_default();
    (Run { status: usage.status.code().unwrap_or(-1), stdout, stderr }, usage.rusage.maxrss >> 20)
}

fn capped(arguments: &[&str]) -> Run {
    wait(start(AMPLE_MEGABYTES, arguments)).0
}

/// Sends Ctrl-C's signal once the first line of output shows that the program is running.
fn interrupt(mut child: Child) -> Run {
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    wait(child).0
}

#[test]
fn what_keeps_growing_is_stopped_near_the_memory_limit_and_shown() {
    for (program, shown) in GROWING {
        for flags in BACK_ENDS {
            let (run, peak) =
                wait(start(AMPLE_MEGABYTES, &[&["eval", program, "--max-memory", "24M"], flags].concat()));
            run.fails(3, &["memory limit of 24 MB", shown]);
            assert!(peak < 64, "{program} took {peak} MB");
        }
    }
}

#[test]
fn the_default_memory_limit_is_half_of_the_address_space() {
    for flags in BACK_ENDS {
        let growing =
            ["game g(xs: [int]) { move g(xs + [1]) }; sg(g([]))", "len([1; 1e9])", "table n for n in 0..1e12"];
        for program in growing {
            wait(start(192, &[&["eval", program], flags].concat())).0.fails(3, &["memory limit of 96 MB"]);
        }
        assert_eq!(wait(start(96, &[&["eval", "sg(nim(5))"], flags].concat())).0.success(), "5\n");
    }
}

#[test]
fn runaway_recursion_is_a_limit() {
    for flags in BACK_ENDS {
        let arguments = [&["eval", "fn f(n) = f(n + 1) + 1; f(0)"], flags].concat();
        wait(start(256, &arguments)).0.fails(3, &["recursion is too deep"]);
    }
}

#[test]
fn a_timeout_ends_every_kind_of_loop() {
    for program in SPINNING.into_iter().chain([GROWING[0].0, "read_int()"]) {
        for flags in BACK_ENDS {
            let run = capped(&[&["eval", program, "--timeout", "0.05"], flags].concat());
            run.fails(3, &["time limit of 0.05 s"]);
        }
    }
}

#[test]
fn a_limit_keeps_earlier_output_and_skips_later_pieces() {
    let run = capped(&["eval", "7", GROWING[3].0, "8", "--max-memory", "24M"]);
    assert_eq!(run.fails(3, &["memory limit", "<eval 2>:1:"]).stdout, "7\n");
}

#[test]
fn ctrl_c_ends_every_kind_of_loop() {
    for program in SPINNING.into_iter().chain([GROWING[0].0, "read_int()"]) {
        for flags in BACK_ENDS {
            let child = start(AMPLE_MEGABYTES, &[&["eval", &format!("1; {program}")], flags].concat());
            interrupt(child).fails(130, &["interrupted"]);
        }
    }
}

#[test]
fn an_ignored_ctrl_c_stays_ignored() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' INT; exec \"$0\" \"$@\"", BINARY, "eval", "1; while true {}", "--timeout", "1"]);
    let child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    interrupt(child).fails(3, &["time limit"]);
}

#[test]
fn a_blocked_read_or_write_cannot_outlast_a_limit() {
    let printing = "while true { print([0; 100_000]) }";
    let reading = start(AMPLE_MEGABYTES, &["run", "-", "--timeout", "0.05"]);
    let writing = start(AMPLE_MEGABYTES, &["eval", printing, "--timeout", "0.2"]);
    interrupt(start(AMPLE_MEGABYTES, &["eval", printing])).fails(130, &["interrupted"]);
    for child in [reading, writing] {
        wait(child).0.fails(3, &["time limit"]);
    }
}

#[test]
fn parsing_cannot_outgrow_the_memory() {
    let folder = Folder::with(&[("big.game", &format!("len([{}])", "1+1,".repeat(3_000_000)))]);
    let path = folder.0.path().join("big.game");
    capped(&["run", path.to_str().unwrap(), "--max-memory", "32M"]).fails(3, &["memory limit"]);
    wait(start(160, &["run", path.to_str().unwrap()])).0.fails(3, &["memory limit"]);
}

#[test]
fn an_endless_source_is_refused() {
    capped(&["run", "/dev/zero"]).fails(3, &["16 MB"]);
}

#[test]
fn test_shares_one_time_limit_among_its_files() {
    let endless = "check sum(n % 2 for n in 0..1e18) > 0";
    let folder = Folder::with(&[("a.game", endless), ("b.game", endless)]);
    capped(&["test", folder.0.path().to_str().unwrap(), "--timeout", "0.1"]).fails(3, &["time limit", "not checked"]);
}

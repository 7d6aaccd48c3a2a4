//! Work that the solver chooses to do is bounded and leaves no trace, and costs grow no faster than the job needs.

use std::time::Duration;

use sprague::{ErrorKind, Options, Session};

use crate::Sessions;

/// Play reaches only multiples of 10, so it never meets what the heap of 7 does.
#[test]
fn a_heap_that_play_does_not_reach_cannot_hold_up_a_query() {
    let traps = [
        "for k in 0..1e18 { move g(0) if k * 0 == 1 }",
        "for a in 0..1e9 { for b in 0..1e9 { move g(0) if a + b < 0 } }",
        "move g(len([0; 1e15]))",
        "move g(0) for _ in 0..1e18 if len([0; 100_000]) < 0",
        "move g(endless)",
        "move g(1 / (n - 7))",
    ];
    for trap in traps {
        let folder = tempfile::tempdir().unwrap();
        let rules = format!("game g(n) {{ if n == 7 {{ {trap} }}; move g(n - 10) if n >= 10 }}");
        std::fs::write(folder.path().join("g.game"), format!("let endless = sum(k & 1 for k in 0..1e18)\n{rules}"))
            .unwrap();
        let mut sessions = Sessions::new("");
        sessions.sessions.iter_mut().for_each(|session| session.import(folder.path().join("g.game")).unwrap());
        sessions.expect("sg(g(100_000))", 0);
    }
}

#[test]
fn a_heap_that_play_does_not_reach_reads_no_input() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "let late = read_int()\ngame g(n) { move g(late) if n == 7; move g(n - 10) if n >= 10 }";
    std::fs::write(folder.path().join("g.game"), rules).unwrap();
    let mut session = Session::new();
    session.set_input("3 4");
    session.import(folder.path().join("g.game")).unwrap();
    assert_eq!(session.eval("(sg(g(1010)), read_int())").unwrap()[0].to_string(), "(1, 3)");
}

/// Each would take hours, or terabytes, if every step went through all the parts for each part.
#[test]
fn long_sums() {
    let mut sessions = Sessions::new("game one(n) { move one(0) if n > 0 }");
    sessions.expect("var s = nothing; s += nim(i) for i in 1..=100_000; sg(s)", 100_000);
    sessions.expect("s == sum(nim(i) for i in reversed(1..=100_000))", true);
    sessions.expect("len(line(sum(nim(1) for _ in 0..50_000)))", 50_001);
    sessions.expect("len(line(misere(sum(nim(1) for _ in 0..50_000))))", 50_001);
    sessions.expect("len(line(sum(one(n) for n in 1..=1_000)))", 1_001);
    sessions.expect("var t = nim(2); t += t for _ in 0..60; best(t + nim(1)) == [t + nim(0)]", true);
}

#[test]
fn a_time_out_suggests_endless_play_only_far_down_a_line() {
    let error = |text: &str| {
        let error = Session::with_options(Options::new().timeout(Duration::from_millis(300))).eval(text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        error.to_string()
    };
    let unsolved = error("sg(octal(\"0.6\", 1e18))");
    assert!(unsolved.contains("no period is known") && !unsolved.contains("no end"), "{unsolved}");
    assert!(error("game g(n) { move g(n + 1) if sum(k * n % 3 for k in 0..9_999) >= 0 }; sg(g(1))").contains("no end"));
}

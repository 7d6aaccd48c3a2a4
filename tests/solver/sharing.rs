//! Statements that are long enough to be shared between threads must give what one thread would.

use sprague::{ErrorKind, Options, Session};

/// A case takes some tenths of a millisecond in the evaluator, so a few thousand of them get shared.
fn session() -> Session {
    let mut session = Session::with_options(Options::new().jit(false).threads(4));
    session
        .eval("fn slow(n) = sum(n ^ k for k in 0..8192) - 8191 * 4096 + n\nfn spin(n) { while true { }; n }")
        .unwrap();
    session
}

#[test]
fn the_first_counterexample_is_the_first() {
    for (first, second) in [(2500, 2507), (2517, 2600), (2999, 2999)] {
        let error = session().eval(&format!("check slow(n) not in [{first}, {second}] for n in 0..3000")).unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::CheckFailed, format!("check failed for n = {first}").as_str())
        );
    }
    session().eval("check slow(n) == n for n in 0..3000").unwrap();
}

#[test]
fn a_later_case_that_never_ends_does_not_hide_a_failure() {
    for bad in [2500, 2509, 2518] {
        let text = format!("check (if n > {bad} {{ spin(n) }} else {{ 1 / (slow(n) - {bad}) }}) < 2 for n in 0..3000");
        assert_eq!(session().eval(&text).unwrap_err().message(), "division by zero");
    }
}

#[test]
fn rows_stay_in_order() {
    let (mut shared, mut quick) = (session(), Session::new());
    shared.eval("table b, slow(a * 100 + b) for a in 0..60 for b in 0..a * 2 if b != 7").unwrap();
    quick.eval("fn slow(n) = n\ntable b, slow(a * 100 + b) for a in 0..60 for b in 0..a * 2 if b != 7").unwrap();
    assert_eq!(shared.take_output(), quick.take_output());
}

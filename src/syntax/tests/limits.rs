//! The stated limits, and inputs below them that would never finish if parsing backtracked.

use super::read;
use crate::diagnostic::ErrorKind;
use crate::syntax::{MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES};

/// The kind of error that `text` gives, if any, on a stack as large as the interpreter's.
fn verdict(text: String) -> Option<ErrorKind> {
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    thread.spawn(move || read(&text).err().map(|error| error.kind)).unwrap().join().unwrap()
}

#[test]
fn every_form_nests() {
    let forms = [
        "(@)",
        "(1, @)",
        "(@, 1,)",
        "[@]",
        "[1, @]",
        "[@; 1]",
        "[1; @]",
        "[@: 1]",
        "[1: @]",
        "[1: 1, @: 1]",
        "[@ for a in b]",
        "[1 for a in @]",
        "[1 if @]",
        "[1: 1 let a = @]",
        "f(@)",
        "f(1, var @)",
        "f(@ for a in b)",
        "a[@]",
        "a[@..]",
        "a[..@]",
        "a[1..@]",
        "a.push(@)",
        "f'{@}'",
        "if a { @ }",
        "if a { } else { @ }",
        "if a { } else if (@) { }",
        "if a { b = @ }",
        "if a { return @ }",
        "if a { return if @ }",
        "if a { return if @ { } }",
        "if a { table[@] = 1 }",
        "if a { table[@] }",
        "if a { table[@..] }",
        "if a { table[f'{@}'] }",
        "if a { score (@) }",
        "if a { plot (@) }",
        "if a { left move @ }",
        "if a { left { @ } }",
        "if a { move with a = @ }",
        "if a { move a gain @ }",
        "if a { for a in @ { } }",
        "if a { while a { @ } }",
    ];
    for form in forms {
        let (before, after) = form.split_once('@').unwrap();
        let depth = (MAX_NESTING - 2) / (before.matches(['(', '[', '{']).count() - before.matches('}').count());
        let nest = |core: &str, depth| format!("game g() {{ {}{core}{} }}", before.repeat(depth), after.repeat(depth));
        assert_eq!(verdict(nest("1", depth)), None, "{form}");
        assert_eq!(verdict(nest("1 + * 2", depth)), Some(ErrorKind::Invalid), "{form}");
        assert_eq!(verdict(nest("1", MAX_NESTING)), Some(ErrorKind::Limit), "{form}");
    }
    let (open, close) = ("(".repeat(MAX_NESTING), ", a)".repeat(MAX_NESTING));
    assert_eq!(verdict(format!("let {open}a{close}: {open}a{close} = 1")), None);
}

#[test]
fn chains_stop_at_the_limit() {
    let chains = [
        ("", " + 1"),
        ("", " ** 1"),
        ("", " < 1"),
        ("", " or a"),
        ("- ", ""),
        ("not ", ""),
        ("", "[0]"),
        ("", " if a"),
        ("if ", " { }"),
    ];
    for (before, after) in chains {
        let chain = |length| format!("{}a{}", before.repeat(length), after.repeat(length));
        assert_eq!(verdict(chain(MAX_DEPTH - 1)), None, "{before}{after}");
        assert_eq!(verdict(chain(MAX_DEPTH + 1)), Some(ErrorKind::Limit), "{before}{after}");
        assert_eq!(verdict(format!("[{}]", chain(20 * MAX_DEPTH))), Some(ErrorKind::Limit), "{before}{after}");
    }
    let half = " + 1".repeat(MAX_DEPTH / 2);
    assert_eq!(verdict(format!("f([a{half}]){half}")), Some(ErrorKind::Limit));
    assert_eq!(verdict("if ".repeat(2_000_000)), Some(ErrorKind::Limit));
}

#[test]
fn long_flat_programs_are_accepted() {
    assert_eq!(verdict(format!("[{}]", "-12, ".repeat(200_000))), None);
    assert_eq!(verdict("check f(1) == 2\n".repeat(50_000)), None);
    assert_eq!(verdict("if a { 1 } else ".repeat(5 * MAX_DEPTH) + "{ 2 }"), None);
    assert_eq!(verdict(" ".repeat(MAX_SOURCE_BYTES + 1)), Some(ErrorKind::Limit));
}

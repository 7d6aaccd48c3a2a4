//! What is found after a syntax error.

use crate::diagnostic::SourceId;
use crate::syntax::{MOST_ERRORS, parse};

/// The text has `@` where each error starts. It must have this many sound items, and lack these names.
#[track_caller]
fn check(marked: &str, sound: usize, undefined: &[&str]) {
    let (file, errors) = parse(SourceId(0), &marked.replace('@', ""));
    let expected: Vec<_> = marked.match_indices('@').enumerate().map(|(count, (at, _))| at - count).collect();
    let found: Vec<_> = errors.iter().map(|error| error.labels[0].0.start as usize).collect();
    assert_eq!(found, expected, "{errors:#?}");
    let mut names: Vec<_> = file.undefined.names.iter().collect();
    names.sort();
    assert_eq!(names, undefined);
    assert_eq!(file.items.len(), sound);
}

#[test]
fn each_broken_item_has_its_error() {
    check("let a @1\nf(1)\nfn g() = 1 @2\nlet (b, c) = @1.5\nf(2)", 2, &["a", "b", "c", "g"]);
    check("a @b; f(1); c @d", 1, &[]);
    check("print(@'a)\nprint(@'b)\n1", 1, &[]);
}

#[test]
fn an_open_bracket_does_not_take_the_rest_of_the_file() {
    check("let xs = @[1, 2\nxs[0]\nlet y @2", 1, &["xs", "y"]);
    check("game g(n) @{\n  let k = 1\nlet most = 2\nfn f() = 1\nf(@,)", 1, &["g", "most"]);
    check("game g(n) {\nmove g@(n\nmove g(0)\n}\nsg(g(1))", 1, &["g"]);
}

#[test]
fn the_lines_of_a_broken_item_are_skipped() {
    check("@def f(n):\n  return n\nf(1)", 1, &["f"]);
    check("fn f(n@)\n{\nreturn n\n}\nf(1)", 1, &["f"]);
    check("if a@:\n  b\nelif c:\n  d\nelse:\n  e\n1", 1, &[]);
    check("@/* it's\na comment, (\n*/\n1", 1, &[]);
}

#[test]
fn an_item_that_was_cut_short_is_dropped() {
    check("1\ncheck n > 0\n  @for n in 1..3\n2", 2, &[]);
    check("let a = 1\n@+ 2", 0, &["a"]);
    check("1\nfn f(n) {\n  n }\n  n\n  n\n@}\n2", 2, &["f"]);
}

#[test]
fn a_broken_import_or_too_many_errors_leave_any_name_open() {
    assert!(parse(SourceId(0), "import a.b").0.undefined.may_be_any);
    assert!(!parse(SourceId(0), "a b").0.undefined.may_be_any);
    let (file, errors) = parse(SourceId(0), &"f(\n1\n".repeat(100_000));
    assert_eq!((errors.len(), file.undefined.may_be_any), (MOST_ERRORS, true));
}

//! With `--json`, a value's type decides its shape, whatever it holds.

mod common;

use common::run_both;

/// Expressions with an empty map, and their JSON.
const EMPTY_MAPS: [(&str, &str); 9] = [
    ("[k: 1 for k in 0..0]", "[]"),
    ("[str(k): 1 for k in 0..0]", "{}"),
    ("[:]", "[]"),
    ("[nim(k): 1 for k in 0..0]", "[]"),
    ("[[k: true for k in 0..n] for n in 0..2]", "[[],[[0,true]]]"),
    ("([:], remove(['a': 1], 'a'), [1])", "[[],{},[1]]"),
    ("['a': remove([1: 2], 1)]", r#"{"a":[]}"#),
    ("[1: remove(['a': 2], 'a')]", "[[1,{}]]"),
    ("[remove([1: 2], 1): remove(['a': 2], 'a')]", "[[[],{}]]"),
];

#[test]
fn a_result_has_the_shape_of_its_type() {
    let program = EMPTY_MAPS.map(|(expression, _)| format!("{expression}\n")).concat();
    let expected = EMPTY_MAPS.map(|(_, json)| format!("{json}\n")).concat();
    assert_eq!(run_both(&["eval", "--json", &program], "").success(), expected);
    assert_eq!(run_both(&["repl", "--json"], &program).success(), expected);
}

#[test]
fn every_column_of_a_table_has_the_shape_of_its_type() {
    let program = EMPTY_MAPS.map(|(expression, _)| format!("table (x, 1).0 for x in [{expression}]\n")).concat();
    let expected = EMPTY_MAPS.map(|(_, json)| format!("{{\"x\":{json},\"(x, 1).0\":{json}}}\n")).concat();
    assert_eq!(run_both(&["eval", "--json", &program], "").success(), expected);
}

#[test]
fn a_printed_line_is_one_string() {
    assert_eq!(run_both(&["eval", "--json", "print([k: 1 for k in 0..0], 2)"], "").success(), "\"[:] 2\"\n");
}

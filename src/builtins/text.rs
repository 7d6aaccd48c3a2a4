//! Built-ins on strings.

use std::num::IntErrorKind;

use super::{Adapter, Builtin, Call, Inline, builtin, fail, lists};
use crate::diagnostic::Diagnostic;
use crate::ir::{Type, Word};
use crate::machine::Result;

pub const ROWS: &[Builtin] = &[
    builtin("str(x: T) -> str", "The text that `x` prints as.", "len(str([1, 2]))", "6").runs(format),
    builtin(
        "format(x: T, specifier: str) -> str",
        "That text under a format, as in an f-string.",
        "format(5, \"06b\")",
        "000101",
    )
    .runs(super::format::run),
    builtin(
        "int(s: str) -> int",
        "The number that a string of decimal digits, with an optional sign, spells.",
        "int(\"-42\") + 1",
        "-41",
    )
    .runs(int),
    builtin("int(b: bool) -> int", "1 for true and 0 for false.", "int(2 < 3)", "1").is(Inline::Same),
    builtin("chars(s: str) -> [str]", "The characters, each as a string.", "chars(\"ab\")", "[\"a\", \"b\"]")
        .runs(chars),
    builtin("ord(c: str) -> int", "The code point of a string of one character.", "ord(\"a\")", "97").runs(ord),
    builtin("chr(code: int) -> str", "The character with a code point.", "chr(97)", "a").runs(chr),
    builtin(
        "join(xs: [T], separator: str) -> str",
        "The texts of the items, with the separator between them.",
        "join([1, 2], \" \")",
        "1 2",
    )
    .runs(join),
    builtin(
        "split(s: str, separator: str) -> [str]",
        "The pieces between the separators, empty ones too.",
        "split(\"a,,b\", \",\")",
        "[\"a\", \"\", \"b\"]",
    )
    .runs(split),
    builtin(
        "starts_with(s: str, t: str) -> bool",
        "Whether `s` starts with `t`.",
        "starts_with(\"abc\", \"ab\")",
        "true",
    )
    .runs(|call| Ok(call.words(0).starts_with(call.words(1)).into())),
    builtin("ends_with(s: str, t: str) -> bool", "Whether `s` ends with `t`.", "ends_with(\"abc\", \"ab\")", "false")
        .runs(|call| Ok(call.words(0).ends_with(call.words(1)).into())),
    builtin("lower(s: str) -> str", "The text in lower case.", "lower(\"Yes\")", "yes")
        .runs(|call| call.string(&call.text(0).to_lowercase())),
    builtin("upper(s: str) -> str", "The text in upper case.", "upper(\"Yes\")", "YES")
        .runs(|call| call.string(&call.text(0).to_uppercase())),
    builtin(
        "count(s: str, part: str) -> int",
        "How often `part` occurs, without overlaps.",
        "count(\"banana\", \"an\")",
        "2",
    )
    .runs(|call| Ok(call.text(0).matches(&call.text(1)).count() as Word)),
    builtin("len(s: str) -> int", "The number of characters.", "len(\"石子\")", "2").is(Inline::Length),
    builtin("sorted(s: str) -> str", "The characters in ascending order.", "sorted(\"cab\")", "abc")
        .runs(lists::sorted),
    builtin("reversed(s: str) -> str", "The characters from last to first.", "reversed(\"abc\")", "cba")
        .runs(|call| call.list(call.words(0).iter().rev().copied().collect())),
    builtin("enumerate(s: str) -> [(int, str)]", "Each character with its index.", "enumerate(\"a\")", "[(0, \"a\")]")
        .is(Inline::Adapter(Adapter::Enumerate)),
    builtin(
        "zip(s: str, t: str) -> [(str, str)]",
        "Pairs of characters with the same index.",
        "len(zip(\"ab\", \"c\"))",
        "1",
    )
    .is(Inline::Adapter(Adapter::Zip)),
    builtin(
        "index(s: str, part: str) -> int",
        "Where `part` first occurs; an error if it does not.",
        "index(\"abc\", \"c\")",
        "2",
    )
    .runs(lists::index),
    builtin(
        "replace(s: str, i: int, c: str) -> str",
        "A new string with `c` in place of character `i`.",
        "replace(\"cat\", 0, \"b\")",
        "bat",
    )
    .runs(|call| lists::splice(call, 1)),
    builtin("remove(s: str, i: int) -> str", "A new string without character `i`.", "remove(\"cat\", 0)", "at")
        .runs(|call| lists::splice(call, 1)),
    builtin(
        "insert(s: str, i: int, c: str) -> str",
        "A new string with `c` before character `i`.",
        "insert(\"at\", 0, \"c\")",
        "cat",
    )
    .runs(|call| lists::splice(call, 0)),
];

/// The texts of all the arguments, end to end.
pub fn format(call: &mut Call) -> Result<Word> {
    let (mut codes, mut words) = (Vec::new(), call.arguments);
    for ty in &call.site.argument_types {
        write(call, &mut codes, ty, words)?;
        words = &words[ty.width()..];
    }
    call.list(codes)
}

/// Adds the text of a value to the code points of a string.
fn write(call: &Call, codes: &mut Vec<Word>, ty: &Type, words: &[Word]) -> Result<()> {
    let store = &call.machine.store;
    if *ty == Type::Str {
        codes.extend_from_slice(store.lists.words(words[0]));
    } else {
        codes.extend(store.export(ty, words)?.to_string().chars().map(|character| character as Word));
    }
    Ok(call.machine.stop.check()?)
}

fn shown(call: &Call) -> String {
    call.machine.store.brief(&Type::Str, call.arguments)
}

fn int(call: &mut Call) -> Result<Word> {
    if let &[digit @ 48..=57] = call.words(0) {
        return Ok(digit - 48);
    }
    call.text(0).trim().parse().or_else(|error: std::num::ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            fail(format!("overflow: {} does not fit in an `int`", shown(call)))
        }
        _ => fail(format!("{} is not a whole number", shown(call))),
    })
}

fn chars(call: &mut Call) -> Result<Word> {
    let (codes, shape) = (call.words(0).to_vec(), call.site.shapes[0]);
    let characters = codes.into_iter().map(|code| call.lists().character(code)).collect::<Result<_, _>>()?;
    Ok(call.lists().adopt_vec(shape, characters)?)
}

fn ord(call: &mut Call) -> Result<Word> {
    if let &[code] = call.words(0) {
        Ok(code)
    } else {
        fail(format!("`ord` needs one character, and was given {}", shown(call)))
    }
}

fn chr(call: &mut Call) -> Result<Word> {
    let code = call.arguments[0];
    u32::try_from(code)
        .ok()
        .and_then(char::from_u32)
        .ok_or_else(|| Diagnostic::new(format!("no character has the code point {code}")))?;
    Ok(call.lists().character(code)?)
}

fn join(call: &mut Call) -> Result<Word> {
    let (item, items) = (call.site.argument_types[0].item(), call.machine.store.lists.items(call.arguments[0]));
    call.machine.stop.reserve::<Word>(items.len().saturating_mul(call.words(1).len()))?;
    let mut codes = Vec::new();
    for (index, words) in items.enumerate() {
        codes.extend_from_slice(if index == 0 { &[] } else { call.words(1) });
        write(call, &mut codes, &item, words)?;
    }
    call.list(codes)
}

fn split(call: &mut Call) -> Result<Word> {
    let (text, separator) = (call.text(0), call.text(1));
    if separator.is_empty() {
        return Err(Diagnostic::new("the separator is empty").help("`chars(s)` gives the characters").into());
    }
    call.list_of_lists(text.split(&separator).map(|piece| piece.chars().map(|character| character as Word)))
}

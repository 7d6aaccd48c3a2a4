//! Built-ins on strings.

use std::fmt::{self, Write};
use std::num::IntErrorKind;

use super::{Adapter, Builtin, Call, Few, Inline, builtin, fail, lists};
use crate::diagnostic::Diagnostic;
use crate::ir::{Type, Word};
use crate::machine::Result;
use crate::store::Lists;

/// A longer part of a string is looked for in linear time, which costs more for a short one.
const SHORT_PART: usize = 8;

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
    .runs(count),
    builtin("len(s: str) -> int", "The number of characters.", "len(\"石子\")", "2").is(Inline::Length),
    builtin("sorted(s: str) -> str", "The characters in ascending order.", "sorted(\"cab\")", "abc")
        .runs(lists::sorted),
    builtin("reversed(s: str) -> str", "The characters from last to first.", "reversed(\"abc\")", "cba").runs(reversed),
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
    let (mut codes, mut words) = (Codes(Few::new()), call.arguments);
    for ty in &call.site.argument_types {
        write(call, &mut codes, ty, words)?;
        words = &words[ty.width()..];
    }
    call.short_list(codes.0)
}

/// The code points of a string that is being written.
struct Codes(Few);

impl Codes {
    #[inline]
    fn add(&mut self, codes: &[Word]) {
        match *codes {
            [] => {}
            [code] => self.0.push(code),
            _ => self.0.extend_from_slice(codes),
        }
    }

    fn print(&mut self, value: impl fmt::Display) {
        write!(self, "{value}").expect("a list takes any text");
    }
}

impl Write for Codes {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().for_each(|character| self.0.push(character as Word));
        Ok(())
    }
}

/// Adds the text of a value.
#[inline]
fn write(call: &Call, codes: &mut Codes, ty: &Type, words: &[Word]) -> Result<()> {
    let store = &call.machine.store;
    match ty {
        Type::Str => codes.add(store.lists.words(words[0])),
        Type::Int if (0..10).contains(&words[0]) => codes.0.push(48 + words[0]),
        Type::Int => codes.print(words[0]),
        _ => codes.print(store.export(ty, words)?),
    }
    Ok(call.machine.stop.check()?)
}

fn shown(call: &Call) -> String {
    call.machine.store.brief(&Type::Str, call.arguments)
}

fn int(call: &mut Call) -> Result<Word> {
    // So few digits cannot overflow.
    let digits = call.words(0);
    if (1..=18).contains(&digits.len()) && digits.iter().all(|digit| (48..=57).contains(digit)) {
        return Ok(digits.iter().fold(0, |number, digit| 10 * number + digit - 48));
    }
    call.text(0).trim().parse().or_else(|error: std::num::ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            fail(format!("overflow: {} does not fit in an `int`", shown(call)))
        }
        _ => fail(format!("{} is not a whole number", shown(call))),
    })
}

fn reversed(call: &mut Call) -> Result<Word> {
    let string = call.editable()?;
    call.lists().words_mut(string).reverse();
    Ok(string)
}

fn chars(call: &mut Call) -> Result<Word> {
    let (mut words, shape, lists) = (Few::from_slice(call.words(0)), call.site.shapes[0], call.lists());
    for word in &mut words {
        *word = lists.character(*word)?;
    }
    Ok(lists.adopt(shape, &words)?)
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
    let mut codes = Codes(Few::new());
    for (index, words) in items.enumerate() {
        codes.add(if index == 0 { &[] } else { call.words(1) });
        write(call, &mut codes, &item, words)?;
    }
    call.short_list(codes.0)
}

/// Calls `visit` with each index at which `part` occurs in `text`, without overlaps, for as long as it gives true.
pub fn for_each_occurrence(lists: &Lists, [text, part]: [Word; 2], mut visit: impl FnMut(usize) -> bool) {
    let (codes, wanted, mut index) = (lists.words(text), lists.words(part), 0);
    if wanted.len() <= SHORT_PART {
        while let Some(window) = codes.get(index..index + wanted.len()) {
            let is_here = window.iter().zip(wanted).all(|(a, b)| a == b);
            if is_here && !visit(index) {
                return;
            }
            index += if is_here { wanted.len().max(1) } else { 1 };
        }
        return;
    }
    let (text, mut offset) = (lists.text(text), 0);
    text.match_indices(&lists.text(part)).all(|(next, _)| {
        index += text[std::mem::replace(&mut offset, next)..next].chars().count();
        visit(index)
    });
}

fn count(call: &mut Call) -> Result<Word> {
    let mut count = 0;
    for_each_occurrence(&call.machine.store.lists, [call.arguments[0], call.arguments[1]], |_| {
        count += 1;
        true
    });
    Ok(count)
}

fn split(call: &mut Call) -> Result<Word> {
    let (text, gap, mut pieces) = (call.arguments[0], call.words(1).len(), Few::new());
    if gap == 0 {
        return Err(Diagnostic::new("the separator is empty").help("`chars(s)` gives the characters").into());
    }
    // Each piece is first its end, and then its string.
    let (lists, mut start) = (&mut call.machine.store.lists, 0);
    for_each_occurrence(lists, [text, call.arguments[1]], |end| {
        pieces.push(end as Word);
        true
    });
    pieces.push(lists.words(text).len() as Word);
    for piece in &mut pieces {
        call.machine.stop.check()?;
        let end = *piece as usize;
        *piece = lists.slice(text, std::mem::replace(&mut start, end + gap)..end)?;
    }
    Ok(lists.adopt(call.site.shapes[0], &pieces)?)
}

//! Format specifiers, as in `f"{x:06b}"`. They mean what they do in Python.

use std::iter::repeat_n;

use super::{Call, fail};
use crate::diagnostic::Diagnostic;
use crate::ir::{Type, Word};
use crate::machine::Result;

const ALIGNMENTS: [char; 4] = ['<', '>', '^', '='];

/// `[[fill]alignment][+][0][width][base]`.
pub struct Specifier {
    fill: Option<char>,
    alignment: Option<char>,
    has_plus: bool,
    has_zeros: bool,
    width: usize,
    /// One of `b`, `o`, `d`, `x` and `X`.
    base: Option<char>,
}

impl Specifier {
    pub fn parse(text: &str) -> Result<Specifier, Diagnostic> {
        let mut characters = text.chars();
        let (fill, alignment, rest) = match (characters.next(), characters.next()) {
            (fill, Some(second)) if ALIGNMENTS.contains(&second) => (fill, Some(second), characters.as_str()),
            (Some(first), _) if ALIGNMENTS.contains(&first) => (None, Some(first), &text[1..]),
            _ => (None, None, text),
        };
        let (has_plus, rest) = rest.strip_prefix('+').map_or((false, rest), |rest| (true, rest));
        let (digits, base) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        if !matches!(base, "" | "b" | "o" | "d" | "x" | "X") {
            let help = "a format has a fill and an alignment, a width, and `b`, `o`, `d` or `x`, as in `*>8` or `06b`";
            return Err(Diagnostic::new(format!("`{}` is not a format", text.escape_debug())).help(help));
        }
        let width = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
        Ok(Specifier {
            fill,
            alignment,
            has_plus,
            has_zeros: digits.starts_with('0'),
            width,
            base: base.chars().next(),
        })
    }

    pub fn needs_int(&self) -> bool {
        self.base.is_some() || self.has_plus || self.alignment == Some('=')
    }

    /// The sign and the digits of a number.
    fn spell(&self, number: Word) -> (&'static str, String) {
        let magnitude = number.unsigned_abs();
        let digits = match self.base {
            Some('b') => format!("{magnitude:b}"),
            Some('o') => format!("{magnitude:o}"),
            Some('x') => format!("{magnitude:x}"),
            Some('X') => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };
        (if number < 0 { "-" } else { ["", "+"][usize::from(self.has_plus)] }, digits)
    }
}

pub fn run(call: &mut Call) -> Result<Word> {
    let (ty, written) = (&call.site.argument_types[0], call.text(call.arguments.len() - 1));
    let specifier = Specifier::parse(&written)?;
    let ((sign, text), usual) = match ty {
        Type::Int => (specifier.spell(call.arguments[0]), if specifier.has_zeros { '=' } else { '>' }),
        _ if specifier.needs_int() => return fail(format!("the format `{written}` is for an `int`, not for `{ty}`")),
        _ => (("", call.machine.store.export(ty, call.arguments)?.to_string()), '<'),
    };
    let room = specifier.width.saturating_sub(sign.len() + text.chars().count());
    call.machine.stop.reserve::<Word>(room)?;
    let (before, between) = match specifier.alignment.unwrap_or(usual) {
        '>' => (room, 0),
        '^' => (room / 2, 0),
        '=' => (0, room),
        _ => (0, 0),
    };
    let fill = |count| repeat_n(specifier.fill.unwrap_or(if specifier.has_zeros { '0' } else { ' ' }), count);
    let start = fill(before).chain(sign.chars()).chain(fill(between));
    call.list(start.chain(text.chars()).chain(fill(room - before - between)).map(|it| it as Word).collect())
}

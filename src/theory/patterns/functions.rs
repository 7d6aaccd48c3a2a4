//! The functions from which features are made. Each is stated twice: as text in the language, and as Rust.

pub mod graphs;
pub mod numbers;

use smallvec::SmallVec;

use super::samples::Datum;
use crate::theory::numbers::{gcd, mex};

#[derive(Debug)]
pub(super) struct Function {
    /// What a step that holds its value is called.
    pub name: &'static str,
    /// `$0` stands for the first operand, and `@x` for a variable that must not hide another.
    pub text: &'static str,
    /// A definition that the text needs, if any.
    pub helper: &'static str,
    pub evaluate: fn(&[&Datum]) -> Option<Datum>,
}

impl Function {
    /// Whether its text calls a built-in of this name.
    pub fn calls(&self, name: &str) -> bool {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut called = self
            .text
            .split_inclusive('(')
            .chain(self.helper.split_inclusive('('))
            .filter_map(|it| it.strip_suffix('('));
        called.any(|before| before.rsplit(|c| !is_name(c)).next() == Some(name))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        self.text == other.text
    }
}

const fn function(name: &'static str, text: &'static str, evaluate: fn(&[&Datum]) -> Option<Datum>) -> Function {
    Function { name, text, helper: "", evaluate }
}

/// A function of one list, whose body gives `Option<i64>`.
macro_rules! fold {
    ($name:literal, $text:literal, |$xs:ident| $body:expr) => {
        function($name, $text, |operands| {
            let $xs = operands[0].items();
            $body.map(Datum::Number)
        })
    };
}

/// A function of one list, whose body gives the items of another.
macro_rules! view {
    ($name:literal, $text:literal, |$xs:ident| $body:expr) => {
        function($name, $text, |operands| {
            let $xs = operands[0].items();
            $body.into_iter().map(Option::<i64>::from).collect()
        })
    };
}

pub static LENGTH: Function = fold!("length", "len($0)", |xs| Some(xs.len() as i64));
pub static SUM: Function = fold!("total", "sum($0)", |xs| sum(xs.iter().copied()));
pub static XOR: Function = fold!("nim_sum", "xor($0)", |xs| Some(xs.iter().fold(0, |all, x| all ^ x)));
pub static MAX: Function = fold!("largest", "max($0)", |xs| xs.iter().copied().max());
pub static MIN: Function = fold!("smallest", "min($0)", |xs| xs.iter().copied().min());
pub static FIRST: Function = fold!("first", "$0[0]", |xs| xs.first().copied());
pub static LAST: Function = fold!("last", "$0[-1]", |xs| xs.last().copied());
pub static SECOND: Function = fold!("second", "$0[1]", |xs| xs.get(1).copied());
pub static LAST_BUT_ONE: Function = fold!("last_but_one", "$0[-2]", |xs| xs.iter().rev().nth(1).copied());
pub static MIDDLE: Function = fold!("middle", "$0[len($0) / 2]", |xs| xs.get(xs.len() / 2).copied());
pub static LOWER_MIDDLE: Function =
    fold!("middle", "$0[(len($0) - 1) / 2]", |xs| xs.get(xs.len().saturating_sub(1) / 2).copied());
pub static GCD: Function = fold!("divisor", "gcd($0)", |xs| xs.iter().try_fold(0, |all, &x| gcd(all, x)));
pub static MEX: Function = fold!("missing", "mex($0)", |xs| Some(mex(xs)));
pub static POSITIVE_MEX: Function = fold!("missing", "mex([0] + $0)", |xs| Some(mex(&[&[0], xs].concat())));
pub static ALTERNATING_SUM: Function =
    fold!("balance", "sum(if @i % 2 == 0 { @x } else { -@x } for (@i, @x) in enumerate($0))", |xs| {
        xs.iter()
            .zip([1, -1].into_iter().cycle())
            .try_fold(0_i64, |all, (x, sign)| all.checked_add(x.checked_mul(sign)?))
    });
pub static PLACE_OF_MAX: Function = fold!("peak", "index($0, max($0))", |xs| {
    xs.iter().max().and_then(|top| xs.iter().position(|x| x == top)).map(|place| place as i64)
});
pub static PLACE_OF_MIN: Function = fold!("trough", "index($0, min($0))", |xs| {
    xs.iter().min().and_then(|least| xs.iter().position(|x| x == least)).map(|place| place as i64)
});

// These are for lists that may be empty.
pub static MAX_OR_ZERO: Function = fold!("largest", "max([0] + $0)", |xs| xs.iter().copied().chain([0]).max());
pub static MIN_OR_ZERO: Function =
    fold!("smallest", "if len($0) == 0 { 0 } else { min($0) }", |xs| xs.iter().copied().min().or(Some(0)));
pub static FIRST_OR_ZERO: Function = fold!("first", "($0 + [0])[0]", |xs| xs.first().copied().or(Some(0)));
pub static LAST_OR_ZERO: Function = fold!("last", "([0] + $0)[-1]", |xs| xs.last().copied().or(Some(0)));
pub static LAST_BUT_ONE_OR_ZERO: Function =
    fold!("last_but_one", "([0, 0] + $0)[-2]", |xs| xs.iter().rev().nth(1).copied().or(Some(0)));

// These are for lists of truth values.
pub static COUNT: Function = fold!("how_many", "count($0)", |xs| sum(xs.iter().copied()));
pub static ANY: Function = fold!("is_met", "any($0)", |xs| Some(i64::from(xs.contains(&1))));
pub static LEADING: Function =
    fold!("leading", "index($0 + [false], false)", |xs| Some(xs.iter().take_while(|&&x| x != 0).count() as i64));
pub static BEFORE_FIRST: Function =
    fold!("before", "index($0 + [true], true)", |xs| Some(xs.iter().take_while(|&&x| x == 0).count() as i64));

pub static SORTED: Function = view!("ascending", "sorted($0)", |xs| sorted(xs));
pub static DESCENDING: Function = view!("descending", "reversed(sorted($0))", |xs| sorted(xs).into_iter().rev());
pub static REVERSED: Function = view!("backwards", "reversed($0)", |xs| xs.iter().copied().rev());
pub static DISTINCT: Function = view!("distinct", "set($0)", |xs| runs(&sorted(xs)).map(|run| run[0]));
pub static MULTIPLICITIES: Function =
    view!("multiplicities", "values(counts($0))", |xs| runs(&sorted(xs)).map(|run| run.len() as i64));
pub static RUN_LENGTHS: Function =
    view!("run_lengths", "[@k for (_, @k) in runs($0)]", |xs| runs(xs).map(|run| run.len() as i64));
pub static GAPS: Function = view!("gaps", "[$0[@i] - $0[@i - 1] for @i in 1..len($0)]", |xs| {
    xs.windows(2).map(|pair| pair[1].checked_sub(pair[0]))
});
pub static GAPS_FROM_ZERO: Function = view!("gaps", "[@b - @a for (@a, @b) in zip([0] + $0, $0)]", |xs| {
    [0].iter().chain(xs).zip(xs).map(|(a, b)| b.checked_sub(*a))
});
pub static SPACES: Function = view!("spaces", "[@b - @a - 1 for (@a, @b) in zip([-1] + $0, $0)]", |xs| {
    [-1].iter().chain(xs).zip(xs).map(|(a, b)| b.checked_sub(*a)?.checked_sub(1))
});
pub static EVEN_PLACES: Function = view!("alternate", "step($0, 2)", |xs| xs.iter().copied().step_by(2));
pub static ODD_PLACES: Function =
    view!("alternate", "[$0[@i] for @i in step(1..len($0), 2)]", |xs| xs.iter().copied().skip(1).step_by(2));
pub static ALTERNATE_FROM_END: Function =
    view!("alternate", "step(reversed($0), 2)", |xs| xs.iter().copied().rev().step_by(2));
pub static TAIL: Function = view!("rest", "$0[1..]", |xs| xs.get(1..)?.iter().copied());
pub static TAIL_OR_EMPTY: Function = view!("rest", "$0[min(1, len($0))..]", |xs| xs.iter().copied().skip(1));
pub static SECOND_HALF: Function = view!("later", "$0[len($0) / 2..]", |xs| xs[xs.len() / 2..].iter().copied());
pub static FIRST_HALF: Function = view!("earlier", "$0[..len($0) / 2]", |xs| xs[..xs.len() / 2].iter().copied());
pub static FRONT: Function = view!("front", "$0[..-1]", |xs| xs.split_last()?.1.iter().copied());
pub static PREFIX_SUMS: Function = view!("sums", "prefix_sums($0)", |xs| {
    [0].iter().chain(xs).scan(Some(0_i64), |total, &x| {
        *total = total.and_then(|total| total.checked_add(x));
        Some(*total)
    })
});
pub static BIT_COUNTS: Function =
    view!("bit_counts", "[sum(bit(@x, @i) for @x in $0) for @i in 0..bit_length(max([0] + $0))]", |xs| {
        let width = 64 - xs.iter().copied().fold(0, i64::max).leading_zeros();
        (0..width).map(|place| xs.iter().map(|x| x >> place & 1).sum::<i64>())
    });
pub static PAIR_DIFFERENCES: Function =
    view!("differences", "[$0[@j] - $0[@i] for @j in 0..len($0) for @i in 0..@j]", |xs| {
        pairs(xs).map(|(a, b)| b.checked_sub(a))
    });
pub static PAIR_XORS: Function =
    view!("pairs", "[$0[@i] ^ $0[@j] for @j in 0..len($0) for @i in 0..@j]", |xs| pairs(xs).map(|(a, b)| a ^ b));

pub static CODES: Function = view!("codes", "[ord(@c) for @c in $0]", |xs| xs.iter().copied());
pub static DIGIT_VALUES: Function = view!("numbers", "[int(@c) for @c in $0]", |xs| {
    xs.iter().map(|&code| char::from_u32(code as u32)?.to_digit(10).map(i64::from))
});
pub static CODE: Function = function("code", "ord($0)", |it| Some(it[0].clone()));
pub static AS_NUMBER: Function = function("flag", "int($0)", |it| Some(it[0].clone()));
pub static ITEM: Function = function("item", "$0[$1]", |it| {
    it[0].items().get(usize::try_from(it[1].number()).ok()?).copied().map(Datum::Number)
});
pub static CONTAINS: Function =
    function("is_among", "$1 in $0", |it| Some(Datum::Number(it[0].items().contains(&it[1].number()).into())));
pub static SAME: Function = function("is_same", "$0 == $1", |it| Some(Datum::Number((it[0] == it[1]).into())));
pub static STARTS_WITH: Function = function("starts", "starts_with($0, $1)", |it| {
    Some(Datum::Number((it[0].items().first() == Some(&it[1].number())).into()))
});
pub static ENDS_WITH: Function = function("ends", "ends_with($0, $1)", |it| {
    Some(Datum::Number((it[0].items().last() == Some(&it[1].number())).into()))
});
pub static ENDS_ALIKE: Function =
    fold!("ends_alike", "len($0) == 0 or $0[0] == $0[-1]", |xs| Some(i64::from(xs.first() == xs.last())));
pub static MARKS: Function = function("marks", "[int(@c == $1) for @c in $0]", |it| {
    Some(it[0].items().iter().map(|&item| i64::from(item == it[1].number())).collect())
});
pub static SIGNS: Function = function("signs", "[if @c == $1 { 1 } else { -1 } for @c in $0]", |it| {
    Some(it[0].items().iter().map(|&item| if item == it[1].number() { 1 } else { -1 }).collect())
});
pub static RUNS_OF: Function = function("run_lengths", "[@k for (@c, @k) in runs($0) if @c == $1]", |it| {
    Some(runs(it[0].items()).filter(|run| run[0] == it[1].number()).map(|run| run.len() as i64).collect())
});
/// The operands are a sequence, a pattern, and the length of that.
pub static WINDOWS: Function = function("matches", "count($0[@i - $2..@i] == $1 for @i in $2..=len($0))", |it| {
    let pattern = it[1].items();
    Some(Datum::Number(it[0].items().windows(pattern.len()).filter(|&window| window == pattern).count() as i64))
});

/// The list of two, three or four numbers.
pub static LISTS: [Function; 3] = {
    let list: fn(&[&Datum]) -> Option<Datum> = |it| Some(it.iter().map(|datum| datum.number()).collect());
    [
        function("heaps", "[$0, $1]", list),
        function("heaps", "[$0, $1, $2]", list),
        function("heaps", "[$0, $1, $2, $3]", list),
    ]
};

fn sum(mut items: impl Iterator<Item = i64>) -> Option<i64> {
    items.try_fold(0, i64::checked_add)
}

fn sorted(items: &[i64]) -> SmallVec<[i64; 32]> {
    let mut items = SmallVec::from_slice(items);
    items.sort_unstable();
    items
}

pub(super) fn runs(items: &[i64]) -> impl Iterator<Item = &[i64]> {
    items.chunk_by(|a, b| a == b)
}

fn pairs(items: &[i64]) -> impl Iterator<Item = (i64, i64)> {
    (0..items.len()).flat_map(move |second| items[..second].iter().map(move |&first| (first, items[second])))
}

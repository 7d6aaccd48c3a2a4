//! Built-ins with which a game states its symmetries.

use super::{Builtin, Call, Inline, builtin, fail};
use crate::diagnostic::Diagnostic;
use crate::ir::Word;
use crate::machine::Result;
use crate::theory::symmetry::{self, Group, Shape};

pub const ROWS: &[Builtin] = &[
    builtin(
        "solve_as(p: position)",
        "In a game's body: this position plays exactly as `p` does, so `p` may be solved in its place.",
        "game g(a, b) { solve_as(g(min(a, b), max(a, b))); move g(a - 1, b - 1) if a * b > 0 }; sg(g(4, 3))",
        "1",
    )
    .is(Inline::StandIn),
    builtin(
        "least_shape(cells: int, width: int, images: int) -> (int, int)",
        "One form, as `(cells, width)`, for a set of bits `r * width + c` and all its shifts. `images` is 1, or 2 to \
         add the left-right mirror, 4 for both mirrors, or 8 for quarter turns too.",
        "least_shape(0b010_010_000, 3, 8)",
        "(3, 2)",
    )
    .runs(least_shape::<1>),
    builtin(
        "least_shape(a: int, b: int, width: int, images: int) -> (int, int, int)",
        "The same for two sets that move together. To rule out shifts, make one of them the whole board.",
        "least_shape(0b100, 0b111, 3, 2)",
        "(1, 7, 3)",
    )
    .runs(least_shape::<2>),
    builtin(
        "least_shape(a: int, b: int, c: int, width: int, images: int) -> (int, int, int, int)",
        "The same for three.",
        "least_shape(0b1000, 0b0100, 0b1111, 2, 4)",
        "(1, 2, 15, 2)",
    )
    .runs(least_shape::<3>),
    builtin(
        "least_partition(rows: [int]) -> [int]",
        "One form for rows of these lengths, in any order, and for their columns: descending, with no empty row.",
        "least_partition([1, 2, 0, 1])",
        "[3, 1]",
    )
    .runs(least_partition),
];

// Without these instructions, finding the highest bit takes a quarter of the time on some processors.
#[multiversion::multiversion(targets("x86_64+bmi1+bmi2+lzcnt"))]
fn least_shape<const LAYERS: usize>(call: &mut Call) -> Result<Word> {
    let (layers, width) = (std::array::from_fn::<_, LAYERS, _>(|index| call.arguments[index]), call.arguments[LAYERS]);
    let group = match call.arguments[LAYERS + 1] {
        1 => Group::Shifts,
        2 => Group::Mirror,
        4 => Group::Rectangle,
        8 => Group::Square,
        other => return fail(format!("a board has 1, 2, 4 or 8 images, not {other}")),
    };
    if !(1..=64).contains(&width) {
        return fail(format!("a board in one int is 1 to 64 cells wide, not {width}"));
    }
    let least = Shape { layers, width: width as u32 }.least(group).ok_or_else(|| {
        Diagnostic::new(
            "the smallest board that holds these cells has more than 64, so its images do not fit in an int",
        )
    })?;
    call.results[..LAYERS].copy_from_slice(&least.layers);
    call.results[LAYERS] = least.width.into();
    Ok(least.layers[0])
}

fn least_partition(call: &mut Call) -> Result<Word> {
    match call.words(0).iter().find(|&&row| row < 0) {
        Some(row) => fail(format!("the length of a row is negative: {row}")),
        None => call.list(symmetry::least_partition(call.words(0))),
    }
}

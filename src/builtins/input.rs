//! Built-ins that reach outside the program. The examples that read are given the input `3 10 20 30 end`.

use super::{Builtin, Call, Inline, builtin, fail};
use crate::ir::Word;
use crate::machine::Result;
use crate::world::{Event, World};

pub const ROWS: &[Builtin] = &[
    builtin(
        "print(...)",
        "Prints its arguments on one line, with spaces between.",
        "print(\"Case\", 1, [2])",
        "Case 1 [2]",
    )
    .has_effect("prints", print),
    builtin(
        "fail(message: str)",
        "Stops with an error that says this. A game may use it, to refuse its arguments.",
        "fail(\"too large\") if 1 > 2; 3",
        "3",
    )
    .runs(|call| fail(call.text(0))),
    builtin("read_int() -> int", "The next number in the input.", "read_int()", "3")
        .has_effect("reads input", |_, world| Ok(world.input.read_int()?)),
    builtin("read_ints(n: int) -> [int]", "The next `n` numbers.", "read_ints(read_int())", "[10, 20, 30]")
        .has_effect("reads input", read_ints),
    builtin("read_word() -> str", "The next run of characters that are not blanks.", "[read_word()]", "[\"3\"]")
        .has_effect("reads input", read_word),
    builtin("at_end() -> bool", "Whether only blanks are left in the input.", "at_end()", "false")
        .has_effect("reads input", |_, world| Ok(world.input.at_end()?.into())),
    builtin(
        "random(xs: [T]) -> T",
        "An item of a range or a list, drawn from the stream that `--seed` picks.",
        "random(1..=6) in 1..=6",
        "true",
    )
    .has_effect("uses `random`", random_index)
    .is(Inline::Pick),
];

fn print(call: &mut Call, world: &mut World) -> Result<Word> {
    let line = Event::Print(call.data()?);
    world.host.show(line)?;
    Ok(0)
}

/// The list grows as the numbers come, so a wrong count meets the end of the input before the end of memory.
fn read_ints(call: &mut Call, world: &mut World) -> Result<Word> {
    let mut numbers = Vec::new();
    for _ in 0..call.count::<()>(0, "the count")? {
        call.machine.stop.check()?;
        numbers.push(world.input.read_int()?);
    }
    call.list(numbers)
}

fn read_word(call: &mut Call, world: &mut World) -> Result<Word> {
    let word = world.input.read_word()?;
    call.string(&word)
}

fn random_index(call: &mut Call, world: &mut World) -> Result<Word> {
    match call.arguments[0] {
        0 => fail("`random` has no items to draw from".into()),
        count => Ok(world.random.i64(0..count)),
    }
}

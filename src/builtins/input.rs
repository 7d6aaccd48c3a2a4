//! Built-ins that reach outside the program. The examples that read are given the input `3 10 20 30 end`.

use super::{Builtin, Call, Inline, builtin, fail};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::ir::Word;
use crate::machine::Result;
use crate::theory::sample;
use crate::world::{Event, World};

pub const ROWS: &[Builtin] = &[
    builtin(
        "print(...)",
        "Prints its arguments on one line, with spaces between.",
        "print(\"Case\", 1, [2])",
        "Case 1 [2]",
    )
    .has_effect("prints", |call, world| show(world, Event::Print(call.data()?))),
    builtin("eprint(...)", "The same, on standard error.", "eprint(\"too large\") if 1 > 2; 3", "3")
        .has_effect("prints", |call, world| show(world, Event::PrintError(call.data()?))),
    builtin("exit(status: int)", "Ends the program, with a status from 0 to 255.", "exit(1) if 1 > 2; 3", "3")
        .has_effect("uses `exit`", exit),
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
        "An item, drawn uniformly from the stream that `--seed` picks. A range or an enumerator is not listed for it.",
        "random(1..=6) in 1..=6",
        "true",
    )
    .has_effect("uses `random`", random_index)
    .is(Inline::Pick),
    builtin("shuffle(xs: [T]) -> [T]", "The items in a random order.", "sorted(shuffle([3, 1, 2]))", "[1, 2, 3]")
        .has_effect("uses `shuffle`", shuffle),
];

fn show(world: &mut World, line: Event) -> Result<Word> {
    world.host.show(line)?;
    Ok(0)
}

fn exit(call: &mut Call, _: &mut World) -> Result<Word> {
    let status = call.arguments[0];
    let Ok(status) = u8::try_from(status) else { return fail(format!("the exit status {status} is outside 0..256")) };
    Err(Diagnostic::new(format!("the program has called `exit({status})`")).with_kind(ErrorKind::Exit(status)).into())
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

pub const NO_ITEMS: &str = "`random` has no items to draw from";

fn random_index(call: &mut Call, world: &mut World) -> Result<Word> {
    match call.arguments[0] {
        0 => fail(NO_ITEMS.into()),
        count => Ok(below(world, count)),
    }
}

/// A number from `0..count`, which is not empty. Every random choice of a program is made here.
pub fn below(world: &mut World, count: Word) -> Word {
    world.random.below(count as u64) as Word
}

fn shuffle(call: &mut Call, world: &mut World) -> Result<Word> {
    let items: Vec<&[Word]> = call.machine.store.lists.items(call.arguments[0]).collect();
    let mut sampler = sample::Sampler { below: &mut |count| below(world, count), stop: &call.machine.stop };
    let order = sampler.permutation(items.len() as Word)?;
    call.list(order.into_iter().flat_map(|index| items[index as usize]).copied().collect())
}

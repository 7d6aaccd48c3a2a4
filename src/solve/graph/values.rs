//! The canonical forms of positions. An impartial part is the nimber of its Grundy value.

use hashbrown::HashMap;

use super::pruned;
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::ir::{Ending, Features, Word};
use crate::machine::{Fault, Machine, Result, Trace};
use crate::solve::fold::in_the_way;
use crate::store::Position;
use crate::strategy::Method;
use crate::theory::game_graph::Recurrence;
use crate::theory::partisan::{Value, ValueError, Values};

const HELP: &str = "ask for its `outcome`, with the side that starts if it has sides";

/// The steps of arithmetic on values that take about as long as listing one position.
const STEPS_FOR_POSITION: u64 = 16;
const FIRST_STEPS: u64 = 1 << 12;

/// The value of a position that is no compound. A cycle fails as loopy.
pub fn value(machine: &mut Machine, position: Position) -> Result<Value> {
    let terms = of_terms(machine, position)?;
    charged(machine, |values| terms.iter().try_fold(Value::ZERO, |total, &term| values.add(total, term)))
}

/// For each distinct part, the value of all its copies.
pub fn of_terms(machine: &mut Machine, position: Position) -> Result<Vec<Value>> {
    machine.note(Method::Values);
    let terms = machine.store.positions.terms(position);
    let of_term = |(part, copies)| {
        let wanted = ("value", "`outcome` handles cycles, in sums too");
        let value = super::solve(&mut Canonical(machine), part, |it| it, wanted)?;
        charged(machine, |values| values.multiple(copies, value))
    };
    terms.into_iter().map(of_term).collect()
}

/// The value of a single position that ends, if it stands for one or that has been found.
pub fn known(machine: &Machine, position: Position) -> Option<Value> {
    let given = machine.store.positions.as_value(position).filter(|&value| machine.store.values.is_short(value));
    given.or_else(|| machine.caches.find::<Known>()?.0.get(&position).copied())
}

/// Does arithmetic, which can take far longer than the positions that call for it, so that a turn can end in the middle
/// of it. The store keeps what each try has found.
pub fn charged<T>(machine: &mut Machine, work: impl Fn(&mut Values) -> Result<T, ValueError>) -> Result<T> {
    let mut steps = if machine.budget.is_limited() { FIRST_STEPS } else { u64::MAX };
    loop {
        let (result, used) = machine.store.values.within(steps, &work);
        machine.count_positions(usize::try_from(used / STEPS_FOR_POSITION).unwrap_or(usize::MAX))?;
        match result {
            Some(result) => return Ok(result?),
            None => steps = steps.saturating_mul(2),
        }
    }
}

/// Refuses a position that no value can describe.
pub(super) fn admit(machine: &Machine, position: Position) -> Result<()> {
    let features = machine.store.positions.features(position);
    let why = if position == Position::VICTORY {
        "it ends the whole game, where a value describes play until someone cannot move"
    } else if features.has(Features::SCORE) {
        "its game has `score` or `gain`, so it has a `score` instead"
    } else if features.has(Features::AGAIN) {
        "its game has `again`, where a value describes play in strict turns"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(format!("`{}` has no value: {why}", machine.store.brief_position(position))).help(HELP).into())
}

/// The nimber of a position, if its game is impartial and the last move wins it.
pub(super) fn of_impartial(machine: &mut Machine, position: Position) -> Result<Option<Value>> {
    let features = machine.store.positions.features(position);
    if !features.is_impartial() || features.has(Features::WIN) {
        return Ok(None);
    }
    match machine.isolated(|machine| pruned::nimber(machine, position)) {
        Err(fault) if fault.is_loopy() => Err(fault.lacking("value")),
        nimber => Ok(Some(machine.store.values.nimber(nimber?)?)),
    }
}

/// For each side, the number of parts in each option of a single position; and all those parts.
pub(super) fn options(machine: &mut Machine, position: Position) -> Result<([Vec<usize>; 2], Vec<Position>)> {
    let (mut sizes, mut parts) = ([Vec::new(), Vec::new()], Vec::new());
    for side in [Side::Left, Side::Right] {
        let ending = super::list_parts(machine, position, side, true, &mut sizes[side as usize], &mut parts)?;
        if let Some(end) = ending.filter(|end| end.ending != Ending::Lose) {
            let solving = || Trace::Solving(machine.store.brief_position(position));
            return Err(in_the_way(end, "value", HELP).traced(solving));
        }
    }
    Ok((sizes, parts))
}

#[derive(Default)]
struct Known(HashMap<Position, Value>);

struct Canonical<'a>(&'a mut Machine);

enum Kept {
    Value(Value),
    /// So many copies of the one child, or of its negative.
    Copies(Word),
    /// For each side, the number of parts in each option.
    Options([Vec<usize>; 2]),
}

impl AsRef<Machine> for Canonical<'_> {
    fn as_ref(&self) -> &Machine {
        self.0
    }
}

impl Recurrence for Canonical<'_> {
    type Node = Position;
    type Answer = Value;
    type Kept = Kept;
    type Error = Fault;

    fn answers(&mut self) -> &mut HashMap<Position, Value> {
        &mut self.0.caches.get::<Known>().0
    }

    fn expand(&mut self, position: Position) -> Result<(Kept, Vec<Position>)> {
        let machine = &mut *self.0;
        admit(machine, position)?;
        let given = machine.store.positions.as_value(position);
        if given.is_some_and(|value| !machine.store.values.is_short(value)) {
            return Err(Fault::cycle(machine.store.brief_position(position), "value", |it| it.help(HELP)));
        }
        if let Some(value) = given.map_or_else(|| of_impartial(machine, position), |value| Ok(Some(value)))? {
            return Ok((Kept::Value(value), Vec::new()));
        }
        if let Some(original) = machine.store.positions.as_negative(position) {
            return Ok((Kept::Copies(-1), vec![original]));
        }
        if let [(part, copies @ 2..)] = machine.store.positions.terms(position)[..] {
            return Ok((Kept::Copies(copies), vec![part]));
        }
        options(machine, position).map(|(sizes, parts)| (Kept::Options(sizes), parts))
    }

    fn combine(&mut self, _: Position, kept: Kept, answers: &[Value]) -> Result<Value> {
        let sizes = match kept {
            Kept::Value(value) => return Ok(value),
            Kept::Copies(copies) => return charged(self.0, |values| values.multiple(copies, answers[0])),
            Kept::Options(sizes) => sizes,
        };
        self.0.record.positions += 1;
        charged(self.0, |values| {
            let (mut answers, mut options) = (answers.iter(), [Vec::new(), Vec::new()]);
            for (sizes, options) in sizes.iter().zip(&mut options) {
                for &size in sizes {
                    options.push(answers.by_ref().take(size).try_fold(Value::ZERO, |sum, &it| values.add(sum, it))?);
                }
            }
            values.with_options(&options[0], &options[1])
        })
    }
}

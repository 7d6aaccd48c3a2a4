//! `misere`: each finished play goes to the player who would have lost it.

use hashbrown::HashMap;

use crate::data::{Outcome, Side};
use crate::machine::{Fault, Machine, Result};
use crate::solve::graph::{self, Wanted};
use crate::solve::moves::{self, Detail, Move, Moves};
use crate::solve::table::nim_heap;
use crate::store::{Compound, Position, PositionView};
use crate::theory::game_graph::Recurrence;
use crate::theory::misere::{Form, Forms, wins_nim};

pub fn of(machine: &mut Machine, position: Position) -> Result<Position> {
    Ok(machine.store.positions.compound(Compound::Misere, &[position.0])?)
}

/// What is inside `misere`, or any other position itself.
pub fn inside(machine: &Machine, position: Position) -> Position {
    match machine.store.positions.view(position) {
        PositionView::Compound(Compound::Misere, inner) => Position(inner[0]),
        _ => position,
    }
}

pub fn moves(machine: &mut Machine, position: Position, side: Side, detail: Detail) -> Result<Moves> {
    let mut moves = moves::moves(machine, inside(machine, position), side, detail)?;
    reverse_aims(machine, &mut moves.list)?;
    Ok(moves)
}

/// Turns moves of what is inside `misere` into moves of the whole.
pub fn reverse_aims(machine: &mut Machine, moves: &mut [Move]) -> Result<()> {
    moves.iter_mut().try_for_each(|option| of(machine, option.position).map(|whole| option.position = whole))
}

/// The outcome of a sum of built-in Nim heaps.
pub fn of_nim(machine: &Machine, sum: Position) -> Outcome {
    let (mut xor, mut has_large_heap) = (0, false);
    for (heap, copies) in machine.store.positions.terms(sum) {
        let size = nim_heap(machine, heap).unwrap_or(0);
        (xor, has_large_heap) = (xor ^ (size * (copies % 2)), has_large_heap || size > 1);
    }
    Outcome::win_if(wins_nim(xor, has_large_heap))
}

/// The outcome of an impartial position without `win` or `victory`. A cycle fails as loopy.
pub fn by_forms(machine: &mut Machine, sum: Position) -> Result<Outcome> {
    let mut parts = Vec::new();
    for part in machine.store.positions.expanded(&machine.store.positions.terms(sum))? {
        parts.push(graph::solve(&mut Trees(machine), part, |part| part, Trees::WANTED)?);
    }
    // The search runs no body, so nothing else can want the forms meanwhile.
    let mut forms = std::mem::take(&mut machine.caches.get::<Known>().forms);
    let before = forms.settled();
    let wins = forms.wins(&parts.into_iter().collect(), || machine.count_position());
    machine.record.positions += forms.settled() - before;
    machine.caches.get::<Known>().forms = forms;
    wins.map(Outcome::win_if)
}

#[derive(Default)]
struct Known {
    of_position: HashMap<Position, Form>,
    forms: Forms,
}

/// The reduced game tree of a single position.
struct Trees<'a>(&'a mut Machine);

impl Trees<'_> {
    const WANTED: Wanted = ("game tree", "`outcome` handles cycles");
}

impl AsRef<Machine> for Trees<'_> {
    fn as_ref(&self) -> &Machine {
        self.0
    }
}

impl Recurrence for Trees<'_> {
    type Node = Position;
    type Answer = Form;
    /// The number of parts in each option.
    type Kept = Vec<usize>;
    type Error = Fault;

    fn answers(&mut self) -> &mut HashMap<Position, Form> {
        &mut self.0.caches.get::<Known>().of_position
    }

    fn expand(&mut self, position: Position) -> Result<(Vec<usize>, Vec<Position>)> {
        let (mut sizes, mut children) = (Vec::new(), Vec::new());
        if nim_heap(self.0, position).is_none() {
            graph::list_parts(self.0, position, Side::Left, false, &mut sizes, &mut children)?;
        }
        Ok((sizes, children))
    }

    fn combine(&mut self, position: Position, sizes: Vec<usize>, answers: &[Form]) -> Result<Form> {
        if let Some(size) = nim_heap(self.0, position) {
            return Ok(Form::heap(size));
        }
        let mut answers = answers.iter().copied();
        let options = sizes.into_iter().map(|size| answers.by_ref().take(size).collect()).collect();
        Ok(self.0.caches.get::<Known>().forms.with_options(options))
    }
}

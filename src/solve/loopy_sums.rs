//! Sums of impartial games with cycles, by Smith's generalized Grundy values: each part's graph is solved on its own.

use hashbrown::HashMap;

use super::{Detail, Method, WON};
use crate::data::{Outcome, Side};
use crate::ir::{Ending, Fold, Word};
use crate::limits::Stopped;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::Position;
use crate::theory::loopy::{self, Graph, Smith};

impl Runtime {
    /// The outcome of an impartial position whose parts may have cycles, or win at once.
    pub(super) fn outcome_of_impartial(&mut self, position: Position) -> Result<(Outcome, Method)> {
        let parts = self.store.positions.parts(position);
        let values = parts.iter().map(|&part| self.generalized(part)).collect::<Result<Vec<_>>>()?;
        let method = match parts.len() {
            _ if parts.iter().any(|part| self.solver.known.generalized.contains_key(part)) => Method::Smith,
            1 => Method::Grundy,
            _ => Method::Xor,
        };
        let outcome = if values.contains(&None) { Outcome::Win } else { loopy::sum_outcome(values.iter().flatten()) };
        Ok((outcome, self.note(method)))
    }

    /// The generalized Grundy value of a part, or `None` if the player to move wins at once.
    pub fn generalized(&mut self, part: Position) -> Result<Option<Smith>> {
        if !self.solver.known.generalized.contains_key(&part) {
            match self.isolated(|it| it.grundy_or_won(part)) {
                Ok(value) => return Ok(finite(value)),
                Err(Fault::Loopy(_)) => self.isolated(|it| it.generalize(part))?,
                Err(fault) => return Err(fault),
            }
        }
        Ok(self.solver.known.generalized[&part].clone())
    }

    /// What is known of a position without opening it: a finite value, or that the mover wins at once.
    fn settled(&mut self, position: Position) -> Result<Option<Option<Smith>>> {
        if let Some(known) = self.solver.known.generalized.get(&position) {
            return Ok((!matches!(known, Some(Smith::Infinite(_)))).then(|| known.clone()));
        }
        if let Some((table, key)) = self.key_of(position, Fold::Grundy, Side::Left) {
            return Ok(self.nim_heap(position).or_else(|| self.peek(table, &key)).map(finite));
        }
        let parts = self.store.positions.parts(position);
        if parts
            .iter()
            .any(|part| self.solver.known.generalized.contains_key(part) || self.solver.known.loopy.contains(part))
        {
            return Ok(None);
        }
        let mut total = 0;
        for part in parts {
            match self.grundy_or_won(part) {
                Ok(WON) => return Ok(Some(None)),
                Ok(value) => total ^= value,
                Err(Fault::Loopy(_)) => {
                    self.solver.known.loopy.insert(part);
                    return Ok(None);
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(Some(finite(total)))
    }

    /// Gives a value to every position that `root` reaches. A sum of loopy parts that it moves to is one node.
    fn generalize(&mut self, root: Position) -> Result<()> {
        let mut last = root;
        self.generalize_from(root, &mut last).map_err(|fault| self.exploring(fault, last))
    }

    fn generalize_from(&mut self, root: Position, last: &mut Position) -> Result<()> {
        let (mut graph, mut known) = (Graph { starts: vec![0], ..Graph::default() }, Vec::new());
        let (mut positions, mut nodes) = (vec![root], HashMap::<Position, u32>::from_iter([(root, 0)]));
        let (mut wins_at_once, mut is_new) = (Vec::new(), Vec::new());
        while let Some(&position) = positions.get(graph.ends.len()) {
            *last = position;
            let settled = self.settled(position)?;
            let mut wins = settled == Some(None);
            if let Some(Some(Smith::Finite { value, .. })) = settled {
                known.push((graph.ends.len() as u32, value));
            } else if !wins {
                let options = self.options(position, Side::Left, Detail::Search)?;
                wins = options.ending.is_some_and(|end| end.ending == Ending::Win)
                    || options.moves.iter().any(|choice| choice.position == Position::VICTORY);
                for choice in options.moves.iter().filter(|_| !wins) {
                    graph.edges.push(*nodes.entry(choice.position).or_insert_with(|| {
                        positions.push(choice.position);
                        positions.len() as u32 - 1
                    }));
                }
            }
            wins_at_once.push(wins);
            is_new.push(settled.is_none());
            graph.ends.push(None);
            graph.starts.push(u32::try_from(graph.edges.len()).map_err(|_| Stopped::Memory)?);
        }
        let values = loopy::smith(&without_moves_to(graph, &wins_at_once), &known, &self.stop)?;
        // Ranks only ever rise, so that they stay a counter for the positions that earlier graphs have settled.
        let earlier = self.solver.known.ranks_used;
        for (node, mut value) in values.into_iter().enumerate().filter(|(node, _)| is_new[*node] || *node == 0) {
            if let Smith::Finite { rank, .. } = &mut value {
                *rank = rank.saturating_add(earlier);
                self.solver.known.ranks_used = self.solver.known.ranks_used.max(*rank);
            }
            self.solver.known.generalized.insert(positions[node], (!wins_at_once[node]).then_some(value));
        }
        Ok(())
    }

    /// A measure that the winner of a loopy sum can lower with every move, and so finish.
    pub(super) fn total_rank(&self, position: Position) -> u64 {
        let rank = |part: &Position| match self.solver.known.generalized.get(part) {
            Some(Some(Smith::Finite { rank, .. })) => u64::from(*rank),
            _ => 0,
        };
        self.store.positions.parts(position).iter().map(rank).sum()
    }
}

fn finite(value: Word) -> Option<Smith> {
    (value != WON).then_some(Smith::Finite { value: value as u64, rank: 0 })
}

/// A move that lets the opponent win at once is no better than having no move, so it is left out.
fn without_moves_to(graph: Graph, barred: &[bool]) -> Graph {
    let (mut starts, mut edges) = (vec![0], Vec::with_capacity(graph.edges.len()));
    for bounds in graph.starts.windows(2) {
        edges
            .extend(graph.edges[bounds[0] as usize..bounds[1] as usize].iter().filter(|&&node| !barred[node as usize]));
        starts.push(edges.len() as u32);
    }
    Graph { starts, edges, ends: graph.ends }
}

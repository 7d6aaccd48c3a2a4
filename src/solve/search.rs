//! Searches over whole positions, with no theory: a memoized walk for games that end, and a graph for the others.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::options::Options;
use super::reports::{abridged_line, cycle_error};
use super::{Detail, Method, State};
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::Word;
use crate::limits::Stopped;
use crate::runtime::{Fault, Result, Runtime};
use crate::store::{Compound, Position};
use crate::theory::loopy::{self, AGAIN, Graph};

/// An answer for each node that follows from the answers for other nodes.
pub(super) trait Recurrence {
    type Node: Copy + Eq + Hash;
    type Answer: Copy;
    /// What is kept of a node while its children are solved.
    type Kept;
    /// What a cycle leaves the position without, and what to ask for instead.
    const WANTED: (&str, &str);

    fn known(runtime: &mut Runtime) -> &mut HashMap<Self::Node, Self::Answer>;
    fn position(node: Self::Node) -> Position;
    fn expand(runtime: &mut Runtime, node: Self::Node) -> Result<(Self::Kept, Vec<Self::Node>)>;
    fn combine(
        runtime: &mut Runtime,
        node: Self::Node,
        kept: Self::Kept,
        answers: &[Self::Answer],
    ) -> Result<Self::Answer>;
}

struct Visit<R: Recurrence> {
    node: R::Node,
    kept: R::Kept,
    children: Vec<R::Node>,
    answers: Vec<R::Answer>,
}

impl Runtime {
    /// Solves a recurrence without using the stack. A cycle fails with [`Fault::Loopy`].
    pub(super) fn recur<R: Recurrence>(&mut self, root: R::Node) -> Result<R::Answer> {
        if let Some(&answer) = R::known(self).get(&root) {
            return Ok(answer);
        }
        let mut path = Vec::new();
        self.isolated(|it| it.walk::<R>(root, &mut path)).map_err(|fault| {
            let line = || self.describe_line(path.iter().map(|visit| R::position(visit.node)));
            match path.last() {
                Some(last) if !matches!(fault, Fault::Loopy(_)) => {
                    self.exploring(fault, R::position(last.node)).noting(|| format!("reached by {}", line()))
                }
                _ => fault,
            }
        })
    }

    fn walk<R: Recurrence>(&mut self, root: R::Node, path: &mut Vec<Visit<R>>) -> Result<R::Answer> {
        let (mut open, mut next) = (HashSet::new(), root);
        loop {
            self.stop.check()?;
            if !open.insert(next) {
                let cycle = path.iter().map(|visit| visit.node).skip_while(|&node| node != next).chain([next]);
                let cycle = self.describe_line(cycle.map(R::position));
                let error = cycle_error(&self.store.brief_position(R::position(next)), R::WANTED.0);
                return Err(Fault::Loopy(error.note(format!("the cycle: {cycle}")).help(R::WANTED.1)));
            }
            let (kept, children) = R::expand(self, next)?;
            self.count_positions(children.len() / 8)?;
            path.push(Visit { node: next, kept, answers: Vec::with_capacity(children.len()), children });
            next = loop {
                let Some(visit) = path.last_mut() else { return Ok(R::known(self)[&root]) };
                match visit.children.get(visit.answers.len()).map(|child| (*child, R::known(self).get(child))) {
                    Some((_, Some(&answer))) => visit.answers.push(answer),
                    Some((child, None)) => break child,
                    None => {
                        let Some(Visit { node, kept, answers, .. }) = path.pop() else { continue };
                        let solving =
                            |it: &Runtime| format!("while solving {}", it.store.brief_position(R::position(node)));
                        let answer =
                            R::combine(self, node, kept, &answers).map_err(|fault| fault.noting(|| solving(self)))?;
                        R::known(self).insert(node, answer);
                        open.remove(&node);
                    }
                }
            };
        }
    }

    /// Says where a search was, unless a body that it ran has said so.
    pub(super) fn exploring(&self, mut fault: Fault, position: Position) -> Fault {
        if fault.diagnostic_mut().is_some_and(|error| error.notes.iter().any(|note| note.starts_with("while"))) {
            return fault;
        }
        fault.noting(|| format!("while solving {}", self.store.brief_position(position)))
    }

    fn describe_line(&self, positions: impl Iterator<Item = Position>) -> String {
        let positions: Vec<Position> = positions.collect();
        abridged_line(positions.len(), |index| Some(self.store.brief_position(positions[index])))
    }

    /// The options of a state, and the states that they lead to.
    fn successors(&mut self, (position, side): State) -> Result<(Options, Vec<State>)> {
        let options = self.options(position, side, Detail::Search)?;
        let states = options.moves.iter().map(|choice| self.state(choice.position, choice.next(side))).collect();
        Ok((options, states))
    }

    /// The graph of all the states that `root` reaches, which is node 0. The states that `is_settled` gives an
    /// outcome for are not opened.
    fn graph(
        &mut self,
        root: State,
        is_settled: fn(&Runtime, State) -> Option<Outcome>,
    ) -> Result<(Graph, Vec<State>)> {
        let mut graph = Graph { starts: vec![0], ..Graph::default() };
        let (mut states, mut nodes) = (vec![root], HashMap::<State, u32>::from_iter([(root, 0)]));
        while let Some(&state) = states.get(graph.ends.len()) {
            let mut end = is_settled(self, state);
            if end.is_none() {
                let listed = self.isolated(|it| it.successors(state));
                let listed = listed.and_then(|listed| self.count_positions(listed.1.len() / 8).map(|()| listed));
                let (options, next) = listed.map_err(|fault| self.exploring(fault, state.0))?;
                end = next.is_empty().then(|| self.final_outcome(state.0, &options));
                for (choice, state) in options.moves.iter().zip(next) {
                    let node = *nodes.entry(state).or_insert_with(|| {
                        states.push(state);
                        states.len() as u32 - 1
                    });
                    graph.edges.push(if choice.again { node | AGAIN } else { node });
                }
            }
            graph.ends.push(end);
            graph.starts.push(u32::try_from(graph.edges.len()).ok().filter(|&it| it < AGAIN).ok_or(Stopped::Memory)?);
        }
        Ok((graph, states))
    }

    /// The outcome of any position without a score, cycles or not.
    pub(super) fn outcome_by_search(&mut self, position: Position, side: Side) -> Result<(Outcome, Method)> {
        let root = self.state(position, side);
        if !self.solver.known.outcomes.contains_key(&root) {
            let (graph, states) = self.graph(root, |it, state| it.solver.known.outcomes.get(&state).copied())?;
            let outcomes = loopy::outcomes(graph, &self.stop)?;
            self.solver.known.outcomes.extend(states.into_iter().zip(outcomes));
        }
        Ok((self.solver.known.outcomes[&root], self.note(Method::Whole)))
    }

    /// The outcome, and the number of moves left when the winner hurries and the loser delays.
    pub(super) fn remoteness_by_search(&mut self, position: Position, side: Side) -> Result<(Outcome, u32)> {
        let root = self.state(position, side);
        match self.recur::<Length<true>>(root) {
            Err(Fault::Loopy(_)) => {
                self.note(Method::Retrograde);
                let (graph, states) = self.graph(root, |_, _| None)?;
                let lengths = loopy::remoteness(&graph, &self.stop)?;
                self.solver.known.remoteness.extend(states.into_iter().zip(lengths));
                Ok(self.solver.known.remoteness[&root])
            }
            result => result,
        }
    }

    /// The same when the winner delays and the loser hurries.
    pub(super) fn suspense_by_search(&mut self, position: Position, side: Side) -> Result<(Outcome, u32)> {
        self.recur::<Length<false>>(self.state(position, side))
    }

    pub(super) fn score_by_search(&mut self, position: Position, side: Side) -> Result<Word> {
        self.note(Method::Whole);
        self.recur::<Score>(self.state(position, side))
    }
}

/// The length of a game in which the winner hurries, or else delays.
struct Length<const HURRY: bool>;

impl<const HURRY: bool> Recurrence for Length<HURRY> {
    type Node = State;
    type Answer = (Outcome, u32);
    /// The answer where it needs no search, and for each move whether the mover moves again.
    type Kept = (Option<(Outcome, u32)>, Vec<bool>);
    const WANTED: (&str, &str) = ("suspense", "`remoteness` and `outcome` handle cycles");

    fn known(runtime: &mut Runtime) -> &mut HashMap<State, (Outcome, u32)> {
        if HURRY { &mut runtime.solver.known.remoteness } else { &mut runtime.solver.known.suspense }
    }

    fn position(node: State) -> Position {
        node.0
    }

    fn expand(runtime: &mut Runtime, node: State) -> Result<(Self::Kept, Vec<State>)> {
        // The only winning move in a Nim heap takes all of it.
        if let Some(size) = runtime.nim_heap(node.0) {
            return Ok(((Some((Outcome::win_if(size > 0), u32::from(size > 0))), Vec::new()), Vec::new()));
        }
        let (options, next) = runtime.successors(node)?;
        let ending = next.is_empty().then(|| (runtime.final_outcome(node.0, &options), 0));
        Ok(((ending, options.moves.iter().map(|choice| choice.again).collect()), next))
    }

    fn combine(
        _: &mut Runtime,
        _: State,
        (ending, again): Self::Kept,
        answers: &[(Outcome, u32)],
    ) -> Result<(Outcome, u32)> {
        let for_mover = |(&(outcome, length), again): (&(Outcome, u32), bool)| {
            (if again { outcome } else { outcome.reversed() }, length.saturating_add(1))
        };
        let preference = |&(outcome, length): &(Outcome, u32)| {
            (outcome, if (outcome == Outcome::Win) == HURRY { -i64::from(length) } else { i64::from(length) })
        };
        let best = answers.iter().zip(again).map(for_mover).max_by_key(preference);
        Ok(best.or(ending).unwrap_or((Outcome::Lose, 0)))
    }
}

/// Minimax. Under `misere` the player with fewer points wins, so all points count against their collector.
struct Score;

impl Recurrence for Score {
    type Node = State;
    type Answer = Word;
    type Kept = Options;
    const WANTED: (&str, &str) = ("score", "make every line of play end, for instance by counting turns");

    fn known(runtime: &mut Runtime) -> &mut HashMap<State, Word> {
        &mut runtime.solver.known.scores
    }

    fn position(node: State) -> Position {
        node.0
    }

    fn expand(runtime: &mut Runtime, node: State) -> Result<(Options, Vec<State>)> {
        if node.0 == Position::VICTORY || runtime.listed(node.0) == [Position::VICTORY] {
            let help = "end a scored game with `score`, or drop the points and ask for `outcome`";
            return Err(Diagnostic::new("the game has a move to `victory`, so it has no score").help(help).into());
        }
        runtime.successors(node)
    }

    fn combine(runtime: &mut Runtime, node: State, options: Options, answers: &[Word]) -> Result<Word> {
        let mut best = options.ending.map(|end| runtime.points_for(node.0, end.score()?)).transpose()?;
        for (choice, &rest) in options.moves.iter().zip(answers) {
            best = best.max(Some(Runtime::after_gain(runtime.points_for(node.0, choice.gain)?, choice.again, rest)?));
        }
        Ok(best.unwrap_or(0))
    }
}

impl Runtime {
    /// What collecting `points` is worth to a player of `position`.
    pub(super) fn points_for(&self, position: Position, points: Word) -> Result<Word> {
        if self.wrapper(position) == Some(Compound::Misere) { Self::after_gain(0, false, points) } else { Ok(points) }
    }
}

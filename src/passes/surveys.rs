//! The forms of a body that a search runs, so that it builds only the positions that it tries.
//!
//! A *survey* lists each move by its *site*, which is its place in the body, and by the rounds of the loops around it.
//! The *replay* of a site takes those rounds after the key, and lists that one move in full. For instance:
//!
//! ```text
//! game g(xs: [int]) { move g(replace(xs, i, 0)) for i in 0..len(xs) if xs[i] > 0 }
//!
//! survey(xs)    = for i in 0..len(xs): if xs[i] > 0: list site 0, round i
//! replay(xs, i) = list g(replace(xs, i, 0))
//! ```
//!
//! A move is deferred in this way only if it goes to one key, all the loops around it are `for` loops, and where it
//! leads does not depend on their earlier rounds. Other moves are in the survey in full.

use super::slicing::slice;
use crate::ir::{self, Call, Ending, For, Function, GameId, Label, Op, Part, Primitive, Program, Routine, Target};
use crate::store::Position;

/// A body with more sites than this has none deferred, since each has code of its own.
const MOST_SITES: usize = 64;

/// Makes a body give the number of its moves, without working out where they lead.
pub fn count(program: &Program, body: &mut Function) {
    let count = body.register();
    ir::walk_mut(&mut body.body, &mut |op| {
        if let Op::Move(_) = op {
            *op = Op::unchecked(count, ir::Operation::Add, count, 1);
        }
    });
    body.body.insert(0, Op::Copy(count, 0.into()));
    body.results = vec![count];
    slice(program, body);
}

/// Makes a move to `victory` end the body as a win, which it is in normal play.
pub fn end_at_victory(body: &mut Function) {
    ir::walk_mut(&mut body.body, &mut |op| {
        if let Op::Move(option) = op
            && matches!(option.parts[..], [Part::Position(position)] if position == Position::VICTORY.0.into())
        {
            *op = Op::End(Ending::Win, 0.into(), option.span);
        }
    });
}

/// Defers the moves of a body of this game, if it then builds fewer lists. `finish` makes the other changes that it needs.
pub fn defer(program: &Program, game: GameId, body: &mut Function, finish: impl Fn(&mut Function)) {
    let sites = sites(&body.body);
    let mut rounds =
        (0..sites).map(|site| Some(replay(program, body, site)?.parameters.split_off(body.parameters.len())));
    let (mut deferred, mut site) = (body.clone(), 0);
    ir::walk_mut(&mut deferred.body, &mut |op| {
        let Op::Move(option) = op else { return };
        if let Some(Some(rounds)) = (sites <= MOST_SITES).then(|| rounds.next()).flatten() {
            let key = rounds.into_iter().map(Into::into).collect();
            (option.parts, option.site) = (vec![Part::Call(Call { game, target: Target::Own, key })], Some(site));
        }
        site = site.saturating_add(1);
    });
    for form in [&mut *body, &mut deferred] {
        finish(form);
        slice(program, form);
    }
    if lists_built(&deferred) < lists_built(body) {
        *body = deferred;
    }
}

/// The number of places where a move is written.
pub fn sites(ops: &[Op]) -> usize {
    let mut count = 0;
    ir::walk(ops, &mut |op| count += usize::from(matches!(op, Op::Move(_))));
    count
}

/// The number of operations that may make or change a list.
fn lists_built(body: &Function) -> usize {
    let mut count = 0;
    ir::walk(&body.body, &mut |op| {
        count += usize::from(match op {
            Op::Routine(call) => call.gives_list && !matches!(call.routine, Routine::Primitive(Primitive::Character)),
            Op::Call { results, .. } => results.iter().any(|result| body.owners.contains(result)),
            _ => matches!(op, Op::NewList { .. } | Op::Unique(_)),
        });
    });
    count
}

/// The replay of a site, if it can have one.
pub fn replay(program: &Program, body: &Function, site: usize) -> Option<Function> {
    let mut path = Path::default();
    path.follow(&body.body, site)?;
    let mut replay = Function { body: path.ops, ..body.clone() };
    replay.body.extend(body.owners.iter().map(|&owner| Op::Release(owner)));
    replay.parameters.extend(path.loops.iter().map(|each| each.variable));
    let (is_used, all) = (slice(program, &mut replay), changes(body, &body.body));
    // A variable that is declared in a loop starts anew in each round, and has no change outside.
    let carries_state = |each: &&For| {
        let counts = changes(body, &each.body).into_iter().zip(&all).zip(&is_used);
        counts.into_iter().any(|((inside, &all), &is_used)| is_used && 0 < inside && inside < all)
    };
    (!path.loops.iter().any(carries_state)).then_some(replay)
}

/// How many of these operations write each register or change its list.
fn changes(body: &Function, ops: &[Op]) -> Vec<u32> {
    let mut counts = vec![0; body.registers as usize];
    ir::walk(ops, &mut |op| {
        let changed = op.results().iter().copied().chain(op.changed_list().and_then(|list| list.register()));
        if !matches!(op, Op::Release(_)) {
            changed.for_each(|register| counts[register.index()] += 1);
        }
    });
    counts
}

/// The way from the start of a body to one site, in one round of each loop around it.
#[derive(Default)]
struct Path<'a> {
    ops: Vec<Op>,
    loops: Vec<&'a For>,
    /// The blocks around the site. Since it is reached, none of them is left before it.
    blocks: Vec<Label>,
}

impl<'a> Path<'a> {
    /// `site` counts from the start of `ops`.
    fn follow(&mut self, ops: &'a [Op], mut site: usize) -> Option<()> {
        for op in ops {
            let count = sites(std::slice::from_ref(op));
            if site >= count {
                let mut passed = vec![op.clone()];
                self.pass(&mut passed);
                self.ops.append(&mut passed);
                site -= count;
                continue;
            }
            return match op {
                Op::Move(option) if matches!(option.parts[..], [Part::Call(_)]) => {
                    self.ops.push(op.clone());
                    Some(())
                }
                Op::If { then, otherwise, .. } => match site.checked_sub(sites(then)) {
                    Some(site) => self.follow(otherwise, site),
                    None => self.follow(then, site),
                },
                Op::Block(label, body) => {
                    self.blocks.push(*label);
                    self.follow(body, site)
                }
                Op::For(each) => {
                    self.loops.push(each);
                    self.follow(&each.body, site)
                }
                _ => None,
            };
        }
        None
    }

    /// Takes the other moves out of operations that come before the site, and the ways out that are not taken.
    fn pass(&self, ops: &mut Vec<Op>) {
        let leaves =
            |op: &Op| matches!(op, Op::End(..)) || matches!(op, Op::Exit(label) if self.blocks.contains(label));
        if let Some(place) = ops.iter().position(leaves) {
            // Only an earlier jump can get out of this sequence, so what follows the last of those never runs.
            let may_jump = |op: &Op| ir::any(std::slice::from_ref(op), &|op| matches!(op, Op::Exit(_)));
            ops.truncate(ops[..place].iter().rposition(may_jump).map_or(0, |last| last + 1));
        }
        ops.retain(|op| !matches!(op, Op::Move(_)));
        ops.iter_mut().flat_map(Op::bodies_mut).for_each(|body| self.pass(body));
    }
}

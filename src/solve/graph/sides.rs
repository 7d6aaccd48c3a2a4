//! The values of positions with cycles. Their graph is listed part by part, and `theory` finds its sides.

use hashbrown::{HashMap, HashSet};

use super::values;
use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::machine::{Machine, Result, Trace};
use crate::store::{InstanceId, Position, PositionView, Store};
use crate::theory::partisan::{Link, Value, Vertex};

/// The onsides and the offsides that have been found.
#[derive(Default)]
struct Known([HashMap<Position, Value>; 2]);

/// The value of a position that is no compound: its canonical form, or the stopper that both of its sides are.
pub fn value(machine: &mut Machine, position: Position) -> Result<Value> {
    if let Some(value) = machine.store.positions.as_value(position) {
        return Ok(value);
    }
    match [side(machine, position, Side::Left)?, side(machine, position, Side::Right)?] {
        [onside, offside] if onside == offside => Ok(onside),
        sides => {
            let (name, sides) = (machine.store.brief_position(position), machine.store.values.describe_sides(sides));
            let error = Diagnostic::new(format!("`{name}` has no value: it matters who wins endless play"));
            Err(error.note(sides).help("ask for `onside(p)` and `offside(p)`, or for its `outcome`").into())
        }
    }
}

/// Whether a part of a position is a value with two sides, which has no moves to search.
pub fn has_two_sided_part(machine: &Machine, position: Position) -> bool {
    let Store { positions, values, .. } = &machine.store;
    let is_two_sided = |part| positions.as_value(part).is_some_and(|value| values.is_two_sided(value));
    values.has_two_sided() && positions.terms(position).iter().any(|term| is_two_sided(term.0))
}

/// The outcome of a position that is no compound, from its sides.
pub fn outcome(machine: &mut Machine, position: Position, starter: Side) -> Result<Outcome> {
    let sides = [side(machine, position, Side::Left)?, side(machine, position, Side::Right)?];
    Ok(machine.store.values.outcome(sides, starter)?)
}

/// The stopper that a position equals when `favoured` wins all endless play.
pub fn side(machine: &mut Machine, position: Position, favoured: Side) -> Result<Value> {
    if let Some(&value) = machine.caches.get::<Known>().0[favoured as usize].get(&position) {
        return Ok(value);
    }
    match values::value(machine, position) {
        Err(fault) if fault.is_loopy() => {}
        short => return short,
    }
    let (vertices, loopy_instances) = Default::default();
    let mut listing = Listing { machine, favoured, positions: Vec::new(), vertices, loopy_instances, is_even: true };
    let (root, mut graph) = (listing.link(position)?, Vec::new());
    while let Some(&next) = listing.positions.get(graph.len()) {
        if graph.len() == graph.capacity() {
            listing.machine.stop.reserve::<Vertex>(graph.len())?;
        }
        let vertex = listing.vertex(next);
        graph.push(
            vertex.map_err(|it| it.traced_first(|| Trace::Exploring(listing.machine.store.brief_position(next))))?,
        );
    }
    let Listing { positions, is_even, .. } = listing;
    let sides = values::charged(machine, |values| values.sides(&graph, favoured))?;
    for side in [favoured].into_iter().chain((is_even && sides.are_stoppers).then_some(favoured.other())) {
        machine.caches.get::<Known>().0[side as usize]
            .extend(positions.iter().copied().zip(sides.values.iter().copied()));
    }
    Ok(match root {
        Link::Known(value) => machine.store.values.side_of(value, favoured),
        Link::Vertex(vertex) => sides.values[vertex],
    })
}

struct Listing<'a> {
    machine: &'a mut Machine,
    favoured: Side,
    positions: Vec<Position>,
    vertices: HashMap<Position, usize>,
    /// The impartial games in which a cycle has been met, whose positions are not asked for Grundy values again.
    loopy_instances: HashSet<InstanceId>,
    /// Whether all the sides that were already known, and are used, are known to equal the other side.
    is_even: bool,
}

impl Listing<'_> {
    fn link(&mut self, position: Position) -> Result<Link> {
        if let Some(&vertex) = self.vertices.get(&position) {
            return Ok(Link::Vertex(vertex));
        }
        let known = self.machine.caches.get::<Known>().0.each_ref().map(|sides| sides.get(&position).copied());
        if let Some(value) = known[self.favoured as usize] {
            self.is_even &= known[0] == known[1];
            return Ok(Link::Known(value));
        }
        if let Some(value) = self.without_listing(position)? {
            return Ok(Link::Known(value));
        }
        self.vertices.insert(position, self.positions.len());
        self.positions.push(position);
        Ok(Link::Vertex(self.positions.len() - 1))
    }

    /// The value of a position that stands for one, has been found to be short, or has a Grundy value.
    fn without_listing(&mut self, position: Position) -> Result<Option<Value>> {
        let positions = &self.machine.store.positions;
        let PositionView::Single(instance, _) = positions.view(position) else { return Ok(None) };
        let known = positions.as_value(position).or_else(|| values::known(self.machine, position));
        if known.is_some() || self.loopy_instances.contains(&instance) {
            return Ok(known);
        }
        match values::of_impartial(self.machine, position) {
            Err(fault) if fault.is_loopy() => {
                self.loopy_instances.insert(instance);
                Ok(None)
            }
            value => value,
        }
    }

    fn vertex(&mut self, position: Position) -> Result<Vertex> {
        if self.machine.store.positions.view(position) == PositionView::Sum {
            let terms = self.machine.store.positions.terms(position).into_iter();
            return Ok(Vertex::Sum(terms.map(|(part, copies)| Ok((self.link(part)?, copies))).collect::<Result<_>>()?));
        }
        values::admit(self.machine, position)?;
        let (sizes, parts) = values::options(self.machine, position)?;
        self.machine.record.positions += 1;
        let (mut parts, mut form) = (parts.into_iter().map(|part| part.0), [Vec::new(), Vec::new()]);
        for (sizes, links) in sizes.iter().zip(&mut form) {
            for &size in sizes {
                let option = self.machine.store.positions.sum(&parts.by_ref().take(size).collect::<Vec<_>>())?;
                links.push(self.link(option)?);
            }
        }
        Ok(Vertex::Form(form))
    }
}

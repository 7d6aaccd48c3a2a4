//! Solves the boxes of a game with several tokens from the moves of each token alone; see `passes/projections.rs`.
//!
//! Nothing is stored for a position but its count of moves. The boxes must hold every key that their moves lead to, so they
//! are widened until they do. Like any box they are a guess: if a body fails in them, the search goes on without them.

use super::Analysed;
use super::exploration::{Exploration, Numbering};
use crate::data::Outcome;
use crate::ir::{self, Fold, Op, Target, Type, Word};
use crate::machine::{Destination, Key, Machine, Mode, Result, Stored, TableId};
use crate::passes::{self, Site};
use crate::solve::fold;
use crate::solve::moves::listing;
use crate::solve::plan::{self, Facts, Question};
use crate::store::{Layout, MOST_AXES};
use crate::strategy::Method;
use crate::theory::loopy::{AGAIN, Family, Product};

/// The most cells that are solved for each node that the moves have reached.
const SPARSEST: u64 = 64;
/// The boxes must have this many cells for each key whose moves are listed.
const LEAST_SHARING: u64 = 4;
const MOST_WIDENINGS: usize = 8;
const MOST_TABLES: usize = 8;

struct Boxed {
    table: TableId,
    axes: usize,
    layout: Layout,
}

impl Boxed {
    fn cells(&self) -> u64 {
        self.layout.cell_count(self.axes)
    }

    /// Makes an axis reach a word, and gives whether it had to grow.
    fn include(&mut self, axis: usize, word: Word) -> bool {
        let (origin, extent) = (self.layout.origin[axis], self.layout.extent[axis]);
        let (low, high) = (word.min(origin), word.max(origin.saturating_add_unsigned(extent - 1)));
        (self.layout.origin[axis], self.layout.extent[axis]) = (low, high.abs_diff(low).saturating_add(1));
        (low, self.layout.extent[axis]) != (origin, extent)
    }

    /// The box with only the first place along each of these axes.
    fn without(&self, axes: impl Iterator<Item = usize>) -> Layout {
        let mut layout = self.layout;
        axes.for_each(|axis| layout.extent[axis] = 1);
        layout
    }
}

/// A site, with its number in its body, and the boxes that it leads from and to.
struct Route {
    site: Site,
    number: u8,
    from: usize,
    to: usize,
}

impl Route {
    fn sources(&self, boxes: &[Boxed]) -> Layout {
        boxes[self.from].without(self.site.carried.iter().flatten().copied())
    }

    fn targets(&self, boxes: &[Boxed]) -> Layout {
        boxes[self.to].without((0..self.site.carried.len()).filter(|&axis| self.site.carried[axis].is_some()))
    }
}

/// Solves all that a search which is still spreading has met, if the plan wants that and it can. Gives whether it has.
pub fn solve(machine: &mut Machine, search: &Exploration) -> Result<bool> {
    let Some(routes) = routes_of(machine, search)? else { return Ok(false) };
    let boxed = |Numbering { table, met, .. }: &Numbering| {
        Ok(Boxed { table: *table, axes: met.axes(), layout: met.bounds::<u32>(&[], &machine.stop)? })
    };
    let mut boxes = search.numbering.iter().map(boxed).collect::<Result<Vec<_>>>()?;
    let (most, mark) = ((SPARSEST * u64::from(search.nodes)).min(u64::from(AGAIN / 2)), machine.listing.mark());
    let product = machine.attempt(MOST_WIDENINGS as u64 * most, |machine| {
        let Some(families) = close(machine, &routes, &mut boxes, most)? else { return Ok(None) };
        let (ends, stalemate) = (ends_in(machine, &boxes, search.fold)?, fold::stalemate(search.fold));
        let extents = |it: &Boxed| it.layout.extent[..it.axes].iter().map(|&extent| extent as u32).collect();
        Ok(Some(Product { boxes: boxes.iter().map(extents).collect(), families, ends, stalemate }))
    });
    machine.listing.return_to(mark);
    let Some(product) = product?.flatten() else { return Ok(false) };
    let (outcomes, mut first) = (product.outcomes(&machine.stop)?, 0);
    for boxed in boxes {
        let table = &mut machine.tables[boxed.table];
        table.caches.get::<Analysed>();
        table.cells.set_box::<u8>(&boxed.layout, &machine.stop, |index| u8::encode(outcomes[first + index] as Word))?;
        first += boxed.cells() as usize;
    }
    machine.note(Method::Product);
    Ok(true)
}

fn routes_of(machine: &mut Machine, search: &Exploration) -> Result<Option<Vec<Route>>> {
    let suits = |Numbering { table, met, .. }: &Numbering| {
        let table = &machine.tables[*table];
        (2..=MOST_AXES).contains(&met.axes())
            && !machine.game_of(table.id).leaves(false).any(Type::is_counted)
            && table.plan.theorem.is_none()
            && table.cells.count() < 2 * met.count()
    };
    let is_wanted =
        |machine: &Machine, facts| plan::chooses(Method::Product, Question::Cycles, facts, &machine.strategy);
    if !is_wanted(machine, Facts::all())
        || !search.is_spreading()
        || search.numbering.len() > MOST_TABLES
        || !search.numbering.iter().all(suits)
    {
        return Ok(None);
    }
    let (mut routes, mut facts) = (Vec::new(), Facts::BOUNDED_BODY | Facts::CARRIED_WORDS);
    for (from, &Numbering { table, .. }) in search.numbering.iter().enumerate() {
        if !machine.body(table, Mode::List { labels: false })?.is_bounded() {
            facts.remove(Facts::BOUNDED_BODY);
        }
        let Some(sites) = passes::sites_of(&machine.program, machine.tables[table].game) else { return Ok(None) };
        for (number, site) in (0..).zip(sites) {
            let target = if let Target::Linked(link) = site.target { machine.tables[table].links[link] } else { table };
            let Some(to) = search.index_of(target) else { return Ok(None) };
            if site.carried.iter().all(Option::is_none) {
                facts.remove(Facts::CARRIED_WORDS);
            }
            routes.push(Route { site, number, from, to });
        }
    }
    Ok(is_wanted(machine, facts).then_some(routes))
}

/// The moves of all routes, once the boxes hold all that they lead to. `None` if they would need more than `most` cells.
fn close(machine: &mut Machine, routes: &[Route], boxes: &mut [Boxed], most: u64) -> Result<Option<Vec<Family>>> {
    for _ in 0..MOST_WIDENINGS {
        while routes.iter().fold(false, |has_grown, route| align(route, boxes) | has_grown) {}
        let cells = boxes.iter().fold(0, |sum: u64, it| sum.saturating_add(it.cells()));
        let listed = || routes.iter().map(|route| route.sources(boxes).cell_count(boxes[route.from].axes)).sum::<u64>();
        if cells > most || LEAST_SHARING * listed() > cells || machine.stop.reserve::<[u32; 3]>(cells as usize).is_err()
        {
            return Ok(None);
        }
        let (mut families, mut outside) = (Vec::new(), Vec::new());
        for route in routes {
            families.push(list(machine, route, boxes, &mut outside)?);
        }
        if outside.is_empty() {
            let edges: usize = families.iter().map(|family| family.edges.len()).sum();
            return Ok((edges < AGAIN as usize).then_some(families));
        }
        for (to, key) in outside {
            key.into_iter().enumerate().for_each(|(axis, word)| _ = boxes[to].include(axis, word));
        }
    }
    Ok(None)
}

/// Gives the axes that a route carries the same range in both of its boxes, and says whether either has grown.
fn align(route: &Route, boxes: &mut [Boxed]) -> bool {
    let mut has_grown = false;
    for (to, from) in route.site.carried.iter().enumerate().filter_map(|(to, from)| Some((to, (*from)?))) {
        for [(one, axis), (other, its_axis)] in
            [[(route.from, from), (route.to, to)], [(route.to, to), (route.from, from)]]
        {
            let Layout { origin, extent, .. } = boxes[one].layout;
            for word in [origin[axis], origin[axis].saturating_add_unsigned(extent[axis] - 1)] {
                has_grown |= boxes[other].include(its_axis, word);
            }
        }
    }
    has_grown
}

/// The moves of a route. Those that leave their box go to `outside`, with its number.
fn list(machine: &mut Machine, route: &Route, boxes: &[Boxed], outside: &mut Vec<(usize, Key)>) -> Result<Family> {
    let (sources, targets, own) = (route.sources(boxes), route.targets(boxes), &boxes[route.from]);
    let (mut key, mark) = (Key::from_slice(&sources.origin[..own.axes]), machine.listing.mark());
    let (mut starts, mut edges) = (vec![0], Vec::new());
    for _ in 0..sources.cell_count(own.axes) {
        listing::append(machine, own.table, &key, Mode::Projection(Some(route.number)))?;
        for listed in &machine.listing.moves[mark.moves..] {
            let Destination::Key(_, start, length) = listed.destination else {
                unreachable!("a site moves to one key")
            };
            let target = machine.listing.key(start, length);
            match targets.index(&target) {
                Some(place) => edges.push(place as u32),
                None => outside.push((route.to, target)),
            }
        }
        machine.listing.return_to(mark);
        starts.push(edges.len() as u32);
        sources.advance(&mut key);
    }
    let Site { again, ref carried, .. } = route.site;
    Ok(Family { from: route.from, to: route.to, again, carried: carried.clone(), starts, edges })
}

/// The positions at which the game has ended, with their outcomes.
fn ends_in(machine: &mut Machine, boxes: &[Boxed], fold: Fold) -> Result<Vec<(u32, Outcome)>> {
    let (mut ends, mut first) = (Vec::new(), 0);
    for boxed in boxes {
        let (rules, cells) = (&machine.program.functions[machine.game_of(boxed.table).body.0], boxed.cells() as u32);
        if ir::any(&rules.body, &|op| matches!(op, Op::End(..))) {
            let body = machine.body(boxed.table, Mode::Projection(None))?;
            let key = &mut Key::from_slice(&boxed.layout.origin[..boxed.axes])[..];
            for node in first..first + cells {
                machine.count_position()?;
                if let Err(end) = machine.run_body(&body, key)? {
                    ends.push((node, fold::outcome_of(end, fold == Fold::Misere)));
                }
                boxed.layout.advance(key);
            }
        }
        first += cells;
    }
    Ok(ends)
}

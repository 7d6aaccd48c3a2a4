//! Edmonds' blossom algorithm, with Gabow's labels and a disjoint-set forest for the blossoms.
//!
//! One alternating tree is grown from each unmatched vertex, in time nearly linear in the edges that it touches. A tree
//! that finds no augmenting path can never be on one, so it keeps its labels and later searches pass it by. At the end
//! those trees are a complete alternating forest. Nothing recurses.

use crate::limits::{Stop, Stopped};

/// A matching, and the alternating trees grown from the vertices that it misses.
pub(super) struct Forest<'a> {
    adjacency: &'a [Vec<u32>],
    stop: &'a Stop,
    mates: Vec<Option<u32>>,
    labels: Vec<Label>,
    /// The parents of the disjoint sets. The representative of a blossom is its base.
    blossoms: Vec<u32>,
    /// The last walk towards the root that passed each base.
    last_walk: Vec<u64>,
    walks: u64,
    /// The even vertices of the current tree, in the order in which they are scanned.
    queue: Vec<u32>,
}

/// How a vertex was reached. The last three are even: an alternating path of even length leads to the root.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Unreached,
    Odd,
    Root,
    /// Its mate was reached from this even vertex.
    Below(u32),
    /// It was odd until this edge closed a blossom round it.
    Bridge(u32, u32),
}

impl<'a> Forest<'a> {
    /// Finds a maximum matching.
    pub fn grow(adjacency: &'a [Vec<u32>], stop: &'a Stop) -> Result<Self, Stopped> {
        stop.reserve::<(Option<u32>, Label, u64, [u32; 3])>(adjacency.len())?;
        Self::grow_from(adjacency, greedy_matching(adjacency, stop)?, stop)
    }

    /// Enlarges any matching to a maximum one.
    pub fn grow_from(adjacency: &'a [Vec<u32>], mates: Vec<Option<u32>>, stop: &'a Stop) -> Result<Self, Stopped> {
        let count = adjacency.len();
        let mut forest = Forest {
            adjacency,
            stop,
            mates,
            labels: vec![Label::Unreached; count],
            blossoms: (0..count as u32).collect(),
            last_walk: vec![0; count],
            walks: 0,
            queue: Vec::new(),
        };
        for root in 0..count {
            if forest.mates[root].is_none() {
                forest.search(root as u32)?;
            }
        }
        Ok(forest)
    }

    pub fn into_mates(self) -> Vec<Option<u32>> {
        self.mates
    }

    pub fn is_even(&self, vertex: u32) -> bool {
        !matches!(self.labels[vertex as usize], Label::Unreached | Label::Odd)
    }

    /// Grows the tree of an unmatched vertex, and augments the matching if it meets another.
    fn search(&mut self, root: u32) -> Result<(), Stopped> {
        self.queue.clear();
        self.make_even(root, Label::Root);
        let mut scanned = 0;
        while let Some(&vertex) = self.queue.get(scanned) {
            self.stop.check()?;
            scanned += 1;
            for &next in &self.adjacency[vertex as usize] {
                match (self.labels[next as usize], self.mates[next as usize]) {
                    (Label::Odd, _) => {}
                    (Label::Unreached, Some(mate)) => {
                        self.labels[next as usize] = Label::Odd;
                        self.make_even(mate, Label::Below(vertex));
                    }
                    (Label::Unreached, None) => {
                        self.augment(vertex, next);
                        self.clear_tree();
                        return Ok(());
                    }
                    // An earlier tree's even vertices have no neighbours but odd ones outside it, so this is our own.
                    _ => self.shrink_blossom(vertex, next),
                }
            }
        }
        Ok(())
    }

    fn make_even(&mut self, vertex: u32, label: Label) {
        self.labels[vertex as usize] = label;
        self.queue.push(vertex);
    }

    /// Merges the odd cycle that an edge between two even vertices closes, unless they share a blossom already.
    fn shrink_blossom(&mut self, u: u32, v: u32) {
        let ends = [self.base(u), self.base(v)];
        if ends[0] == ends[1] {
            return;
        }
        let top = self.common_ancestor(ends);
        for mut base in ends {
            while base != top {
                let (Some(odd), Some(above)) = (self.mates[base as usize], self.base_above(base)) else { break };
                self.make_even(odd, Label::Bridge(u, v));
                self.blossoms[base as usize] = top;
                self.blossoms[odd as usize] = top;
                base = above;
            }
        }
    }

    /// The two walks take turns, so that their length is in proportion to the new blossom and not to the tree's depth.
    fn common_ancestor(&mut self, [mut walker, waiting]: [u32; 2]) -> u32 {
        self.walks += 1;
        let mut waiting = Some(waiting);
        while self.last_walk[walker as usize] != self.walks {
            self.last_walk[walker as usize] = self.walks;
            let above = self.base_above(walker);
            (walker, waiting) = match waiting {
                Some(other) => (other, above),
                None => (above.expect("the walks meet at the root at the latest"), None),
            };
        }
        walker
    }

    fn base_above(&mut self, base: u32) -> Option<u32> {
        match self.labels[base as usize] {
            Label::Below(vertex) => Some(self.base(vertex)),
            _ => None,
        }
    }

    fn base(&mut self, mut vertex: u32) -> u32 {
        while self.blossoms[vertex as usize] != vertex {
            let grandparent = self.blossoms[self.blossoms[vertex as usize] as usize];
            self.blossoms[vertex as usize] = grandparent;
            vertex = grandparent;
        }
        vertex
    }

    /// Matches an even vertex to an unmatched one, and exchanges the edges along its path to the root.
    fn augment(&mut self, even: u32, unmatched: u32) {
        self.mates[unmatched as usize] = Some(even);
        let mut pending = vec![(even, unmatched)];
        while let Some((vertex, mate)) = pending.pop() {
            let former = self.mates[vertex as usize].replace(mate);
            // A path ends at the root, or where it meets the part that has been exchanged.
            let Some(former) = former.filter(|&former| self.mates[former as usize] == Some(vertex)) else { continue };
            match self.labels[vertex as usize] {
                Label::Below(above) => {
                    self.mates[former as usize] = Some(above);
                    pending.push((above, former));
                }
                Label::Bridge(u, v) => pending.extend([(u, v), (v, u)]),
                Label::Unreached | Label::Odd | Label::Root => unreachable!("only matched even vertices come here"),
            }
        }
    }

    /// Removes the labels of the current tree. Before and after augmenting, each odd vertex has an even mate.
    fn clear_tree(&mut self) {
        for &even in &self.queue {
            for vertex in [Some(even), self.mates[even as usize]].into_iter().flatten() {
                self.labels[vertex as usize] = Label::Unreached;
                self.blossoms[vertex as usize] = vertex;
            }
        }
    }
}

/// The Karp-Sipser heuristic: a vertex with one free neighbour goes first, which is never a mistake. It leaves no
/// augmenting path in a forest, and few in a sparse graph.
fn greedy_matching(adjacency: &[Vec<u32>], stop: &Stop) -> Result<Vec<Option<u32>>, Stopped> {
    let neighbours = |vertex: usize| adjacency[vertex].iter().map(|&next| next as usize).filter(move |&v| v != vertex);
    let mut mates = vec![None; adjacency.len()];
    let mut degrees: Vec<usize> = (0..adjacency.len()).map(|vertex| neighbours(vertex).count()).collect();
    let mut leaves: Vec<usize> = (0..adjacency.len()).filter(|&vertex| degrees[vertex] == 1).collect();
    let mut others = 0..adjacency.len();
    while let Some(vertex) = leaves.pop().or_else(|| others.next()) {
        stop.check()?;
        if mates[vertex].is_some() {
            continue;
        }
        let free = neighbours(vertex).filter(|&next| mates[next].is_none());
        let Some(mate) = free.min_by_key(|&next| degrees[next]) else { continue };
        (mates[vertex], mates[mate]) = (Some(mate as u32), Some(vertex as u32));
        for next in neighbours(vertex).chain(neighbours(mate)) {
            degrees[next] = degrees[next].saturating_sub(1);
            if degrees[next] == 1 {
                leaves.push(next);
            }
        }
    }
    Ok(mates)
}

//! Games whose positions are found by following their moves, and the two ways of going through all of them.
//!
//! [`explore`] lists a game as an explicit [`Graph`], cycles and all. [`solve`] works out a [`Recurrence`] over a game
//! that ends, options first. Neither recurses, so a game may be of any depth.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::loopy::{AGAIN, Graph};
use crate::data::Outcome;
use crate::limits::Stopped;

pub trait GameGraph {
    type Node: Copy + Eq + Hash;
    type Error: From<Stopped>;

    /// Adds each option of a node, with whether the same player moves again. For a node that is left without any, it
    /// may give the outcome.
    fn options(
        &mut self,
        node: Self::Node,
        options: &mut Vec<(Self::Node, bool)>,
    ) -> Result<Option<Outcome>, Self::Error>;
}

/// The graph of all that `root` reaches, and its nodes by their numbers. They are opened in that order, `root` first.
pub fn explore<G: GameGraph>(game: &mut G, root: G::Node) -> Result<(Graph, Vec<G::Node>), G::Error> {
    let (mut graph, mut options) = (Graph { starts: vec![0], ..Graph::default() }, Vec::new());
    let (mut nodes, mut numbers) = (vec![root], HashMap::<G::Node, u32>::from_iter([(root, 0)]));
    while let Some(&node) = nodes.get(graph.ends.len()) {
        let end = game.options(node, &mut options)?;
        for (option, again) in options.drain(..) {
            let number = *numbers.entry(option).or_insert_with(|| {
                nodes.push(option);
                nodes.len() as u32 - 1
            });
            graph.edges.push(if again { number | AGAIN } else { number });
        }
        graph.close_node(end, 0)?;
    }
    Ok((graph, nodes))
}

/// What is kept of a node until its answer is combined, and the nodes whose answers that needs.
pub type Expansion<Kept, Node> = (Kept, Vec<Node>);

/// An answer for each node that follows from the answers for other nodes.
pub trait Recurrence {
    type Node: Copy + Eq + Hash;
    type Answer: Copy;
    /// What is kept of a node while its children are solved.
    type Kept;
    type Error;

    /// The answers so far, which `expand` and `combine` may add to.
    fn answers(&mut self) -> &mut HashMap<Self::Node, Self::Answer>;
    fn expand(&mut self, node: Self::Node) -> Result<Expansion<Self::Kept, Self::Node>, Self::Error>;
    fn combine(
        &mut self,
        node: Self::Node,
        kept: Self::Kept,
        answers: &[Self::Answer],
    ) -> Result<Self::Answer, Self::Error>;
}

/// Why a recurrence has no answer.
#[derive(Debug, PartialEq)]
pub enum Unsolved<Node, Error> {
    /// These nodes lead each to the next, and the last is the first.
    Cycle(Vec<Node>),
    /// The error came at the last of these nodes, which lead there from the root.
    Failed(Error, Vec<Node>),
}

struct Visit<R: Recurrence> {
    node: R::Node,
    kept: R::Kept,
    children: Vec<R::Node>,
    answers: Vec<R::Answer>,
}

pub fn solve<R: Recurrence>(rule: &mut R, root: R::Node) -> Result<R::Answer, Unsolved<R::Node, R::Error>> {
    let (mut path, mut open, mut next) = (Vec::<Visit<R>>::new(), HashSet::new(), root);
    let line = |path: &[Visit<R>], last| path.iter().map(|visit| visit.node).chain([last]).collect::<Vec<_>>();
    loop {
        let mut answer = rule.answers().get(&next).copied();
        if answer.is_none() {
            if !open.insert(next) {
                let start = path.iter().position(|visit| visit.node == next).unwrap_or(0);
                return Err(Unsolved::Cycle(line(&path[start..], next)));
            }
            let (kept, children) = rule.expand(next).map_err(|error| Unsolved::Failed(error, line(&path, next)))?;
            path.push(Visit { node: next, kept, answers: Vec::with_capacity(children.len()), children });
        }
        next = loop {
            let Some(visit) = path.last_mut() else { return Ok(rule.answers()[&root]) };
            visit.answers.extend(answer);
            let known = rule.answers();
            let waiting = visit.children[visit.answers.len()..].iter();
            visit.answers.extend(waiting.map_while(|child| known.get(child).copied()));
            if let Some(&child) = visit.children.get(visit.answers.len()) {
                break child;
            }
            let Some(Visit { node, kept, answers, .. }) = path.pop() else { continue };
            let found =
                rule.combine(node, kept, &answers).map_err(|error| Unsolved::Failed(error, line(&path, node)))?;
            rule.answers().insert(node, found);
            open.remove(&node);
            answer = Some(found);
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The options of each node, and the length of the longest play from it.
    struct Longest(Vec<Vec<usize>>, HashMap<usize, usize>);

    impl GameGraph for Longest {
        type Node = usize;
        type Error = Stopped;

        fn options(&mut self, node: usize, options: &mut Vec<(usize, bool)>) -> Result<Option<Outcome>, Stopped> {
            options.extend(self.0[node].iter().map(|&option| (option, option == node)));
            Ok(options.is_empty().then_some(Outcome::Draw))
        }
    }

    impl Recurrence for Longest {
        type Node = usize;
        type Answer = usize;
        type Kept = ();
        type Error = ();

        fn answers(&mut self) -> &mut HashMap<usize, usize> {
            &mut self.1
        }

        fn expand(&mut self, node: usize) -> Result<((), Vec<usize>), ()> {
            Ok(((), self.0.get(node).ok_or(())?.clone()))
        }

        fn combine(&mut self, _: usize, (): (), answers: &[usize]) -> Result<usize, ()> {
            Ok(answers.iter().map(|length| length + 1).max().unwrap_or(0))
        }
    }

    fn game(options: &[&[usize]]) -> Longest {
        Longest(options.iter().map(|options| options.to_vec()).collect(), HashMap::new())
    }

    #[test]
    fn a_graph_has_what_the_root_reaches() {
        let (graph, nodes) = explore(&mut game(&[&[1], &[], &[2, 3], &[2, 1]]), 2).unwrap();
        assert_eq!((nodes, graph.starts, graph.edges), (vec![2, 3, 1], vec![0, 2, 4, 4], vec![AGAIN, 1, 0, 2]));
        assert_eq!(graph.ends, [None, None, Some(Outcome::Draw)]);
    }

    #[test]
    fn a_recurrence_gives_an_answer_a_cycle_or_the_way_to_an_error() {
        assert_eq!(solve(&mut game(&[&[1, 2, 1], &[3], &[1, 3], &[]]), 0), Ok(3));
        assert_eq!(solve(&mut game(&[&[3, 1], &[2], &[3, 1], &[]]), 0), Err(Unsolved::Cycle(vec![1, 2, 1])));
        assert_eq!(solve(&mut game(&[&[2, 1], &[7], &[]]), 0), Err(Unsolved::Failed((), vec![0, 1, 7])));
        let chain = (0..200_000).map(|node| Vec::from_iter(node.max(1) - 1..node)).collect();
        assert_eq!(solve(&mut Longest(chain, HashMap::new()), 199_999), Ok(199_999));
    }
}

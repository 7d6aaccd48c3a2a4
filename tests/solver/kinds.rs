//! For each kind of game, random rules and positions against the oracle, on both back ends.

use std::collections::HashMap;

use fastrand::Rng;
use sprague::{Data, Outcome, Side};

use crate::Both;
use crate::oracle::{Oracle, Play, State, Step, other};
use crate::rules::{Kind, Move, NODES, Node, Rules, sum_text};

const PLAIN: Kind =
    Kind { splits: true, outright_wins: false, sides: false, cycles: false, solitary: false, scores: false };
const SINGLE: Kind = Kind { splits: false, outright_wins: true, solitary: true, ..PLAIN };

/// `PROPERTY_ROUNDS=20` tries twenty times as many games.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("PROPERTY_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

fn random_sum(random: &mut Rng, most_parts: usize) -> Vec<usize> {
    let mut sum: Vec<usize> =
        (0..random.usize(1..=most_parts)).map(|index| random.usize(..NODES - 2 * index)).collect();
    sum.sort_unstable();
    sum
}

fn texts(list: Data) -> Vec<String> {
    let Data::List(items) = list else { panic!("{list} is not a list") };
    items.iter().map(ToString::to_string).collect()
}

fn sorted(mut texts: Vec<String>) -> Vec<String> {
    texts.sort();
    texts
}

/// Compares every query on random positions. The oracle must meet each of `outcomes`, or the games are too tame.
fn agrees(kind: Kind, play: Play, most_parts: usize, outcomes: usize) {
    let mut seen = std::collections::HashSet::new();
    for seed in rounds(16) {
        let mut random = Rng::with_seed(seed);
        let rules = Rules::random(kind, &mut random);
        let (oracle, mut both) = (Oracle { nodes: &rules.nodes, play }, Both::new(&rules.source));
        for _ in 0..6 {
            let listed = if matches!(play, Play::Anti | Play::Every) { random.usize(..=3) } else { 1 };
            let board = (0..listed).map(|_| random_sum(&mut random, most_parts)).collect();
            let state = (Some(board), if random.bool() { Side::Left } else { Side::Right });
            seen.insert(if kind.scores {
                compare_scored(&oracle, &mut both, &state)
            } else {
                compare(&oracle, &mut both, &state, kind)
            });
        }
    }
    assert!(seen.len() >= outcomes, "only {seen:?} came up");
}

fn compare(oracle: &Oracle, both: &mut Both, state: &State, kind: Kind) -> Outcome {
    let (solved, arguments) = (oracle.solve(state), format!("{}, {}", oracle.text(&state.0), state.1));
    let (outcome, remoteness) = solved[state];
    both.expect(&format!("outcome({arguments})"), outcome);
    let is_best = |state: &State, step: &Step| Oracle::outcome_of(step, &solved) == solved[state].0;
    compare_moves(oracle, both, state, &is_best);
    if outcome == Outcome::Draw {
        both.refuses(&format!("line({arguments})"), "is a draw");
        return outcome;
    }
    let length = compare_line(oracle, both, state, &is_best);
    let is_single = !kind.splits
        && matches!(oracle.play, Play::Normal | Play::Misere)
        && state.0.as_ref().is_some_and(|parts| parts[0].len() == 1);
    assert!(!is_single || length == remoteness as usize, "line({arguments}) does not hurry in\n{}", both.source);
    both.expect(&format!("remoteness({arguments})"), remoteness);
    if !kind.cycles {
        both.expect(&format!("suspense({arguments})"), oracle.suspense(state, &solved, &mut HashMap::new()));
    }
    outcome
}

fn compare_scored(oracle: &Oracle, both: &mut Both, state: &State) -> Outcome {
    let (score, arguments) = (oracle.score(state), format!("{}, {}", oracle.text(&state.0), state.1));
    if oracle.play == Play::Normal {
        both.expect(&format!("score({arguments})"), score);
    }
    let outcome = [Outcome::Lose, Outcome::Draw, Outcome::Win][(score.signum() + 1) as usize];
    both.expect(&format!("outcome({arguments})"), outcome);
    let is_best = |state: &State, step: &Step| oracle.score_of(step) == oracle.score(state);
    compare_moves(oracle, both, state, &is_best);
    compare_line(oracle, both, state, &is_best);
    outcome
}

fn compare_moves(oracle: &Oracle, both: &mut Both, state: &State, is_best: &dyn Fn(&State, &Step) -> bool) {
    for query in ["best", "moves"] {
        let text = format!("{query}({}, {})", oracle.text(&state.0), state.1);
        let expected = oracle
            .steps(state)
            .into_iter()
            .filter(|step| query == "moves" || is_best(state, step))
            .map(|step| oracle.text(&step.to.0));
        assert_eq!(sorted(texts(both.one(&text))), sorted(expected.collect()), "{text} in\n{}", both.source);
    }
}

/// A line must be made of best moves and end the game. Returns its number of moves.
fn compare_line(oracle: &Oracle, both: &mut Both, start: &State, is_best: &dyn Fn(&State, &Step) -> bool) -> usize {
    let text = format!("line({}, {})", oracle.text(&start.0), start.1);
    let line = texts(both.one(&text));
    // With extra turns, the positions alone may not tell who is to move.
    let states = line[1..].iter().fold(vec![start.clone()], |states, position| {
        let best =
            states.iter().flat_map(|state| oracle.steps(state).into_iter().filter(move |step| is_best(state, step)));
        best.map(|step| step.to).filter(|state| oracle.text(&state.0) == *position).collect()
    });
    assert!(
        line[0] == oracle.text(&start.0) && states.iter().any(|state| oracle.steps(state).is_empty()),
        "{text} is {line:?} in\n{}",
        both.source
    );
    line.len() - 1
}

#[test]
fn impartial_sums() {
    agrees(PLAIN, Play::Normal, 3, 2);
    agrees(Kind { outright_wins: true, ..PLAIN }, Play::Normal, 3, 2);
}

#[test]
fn misere_play() {
    agrees(PLAIN, Play::Misere, 3, 2);
    agrees(Kind { outright_wins: true, ..PLAIN }, Play::Misere, 2, 2);
    agrees(Kind { sides: true, ..PLAIN }, Play::Misere, 2, 2);
    agrees(Kind { cycles: true, ..PLAIN }, Play::Misere, 2, 3);
    agrees(Kind { sides: true, cycles: true, ..SINGLE }, Play::Misere, 1, 3);
}

#[test]
fn anti_sums() {
    agrees(PLAIN, Play::Anti, 1, 2);
}

#[test]
fn moves_in_every_part() {
    agrees(PLAIN, Play::Every, 1, 2);
    agrees(Kind { sides: true, splits: false, ..PLAIN }, Play::Every, 1, 2);
    agrees(Kind { cycles: true, splits: false, ..PLAIN }, Play::Every, 1, 3);
}

#[test]
fn sides() {
    agrees(Kind { sides: true, ..PLAIN }, Play::Normal, 3, 2);
    agrees(Kind { sides: true, ..SINGLE }, Play::Normal, 1, 3);
    agrees(SINGLE, Play::Normal, 1, 3);
}

#[test]
fn scoring() {
    let scored = Kind { scores: true, outright_wins: false, ..SINGLE };
    agrees(scored, Play::Normal, 1, 3);
    agrees(Kind { sides: true, ..scored }, Play::Normal, 1, 3);
    agrees(Kind { sides: true, ..scored }, Play::Misere, 1, 3);
}

#[test]
fn cycles() {
    agrees(Kind { cycles: true, ..SINGLE }, Play::Normal, 1, 3);
    agrees(Kind { cycles: true, sides: true, ..SINGLE }, Play::Normal, 1, 3);
}

#[test]
fn sums_with_cycles() {
    agrees(Kind { cycles: true, splits: false, ..PLAIN }, Play::Normal, 4, 3);
    agrees(Kind { cycles: true, outright_wins: true, ..PLAIN }, Play::Normal, 2, 3);
    agrees(Kind { cycles: true, sides: true, ..PLAIN }, Play::Normal, 2, 3);
}

/// The Grundy value is the size of the Nim heap beside which the position is lost.
#[test]
fn grundy_values() {
    let mut largest = 0;
    for seed in rounds(30) {
        let rules = Rules::random(Kind { outright_wins: seed % 2 == 0, ..PLAIN }, &mut Rng::with_seed(seed));
        let take = |to| Move { side: None, parts: Some(vec![NODES + to]), gain: 0, again: false };
        let heaps = (0..5).map(|size| Node { ending: None, moves: (0..size).map(take).collect() });
        let nodes: Vec<Node> = rules.nodes.iter().cloned().chain(heaps).collect();
        let (oracle, mut both) = (Oracle { nodes: &nodes, play: Play::Normal }, Both::new(&rules.source));
        for node in (0..NODES).rev() {
            match (0..5).find(|size| oracle.is_lost(&[node, NODES + size])) {
                Some(size) => {
                    both.expect(&format!("sg(g({node}))"), size);
                    largest = largest.max(size);
                }
                None => both.refuses(&format!("sg(g({node}))"), "has no Grundy value"),
            }
        }
    }
    assert!(largest >= 3);
}

/// `P <= Q` exactly when Left, moving first, loses `P - Q`.
#[test]
fn values_by_the_difference_game() {
    let mut orders = std::collections::HashSet::new();
    for seed in rounds(25) {
        let mut random = Rng::with_seed(seed);
        let rules = Rules::random(Kind { sides: true, ..PLAIN }, &mut random);
        let mirror = |option: &Move| Move {
            side: option.side.map(other),
            parts: option.parts.as_ref().map(|parts| parts.iter().map(|part| part + NODES).collect()),
            ..*option
        };
        let negatives = rules.nodes.iter().map(|node| Node { moves: node.moves.iter().map(mirror).collect(), ..*node });
        let nodes: Vec<Node> = rules.nodes.iter().cloned().chain(negatives).collect();
        let (oracle, mut both) = (Oracle { nodes: &nodes, play: Play::Normal }, Both::new(&rules.source));
        for _ in 0..6 {
            let (p, q) = (random_sum(&mut random, 2), random.usize(..NODES));
            let difference = Some(vec![[p.as_slice(), &[q + NODES]].concat()]);
            let [at_most, at_least] = [Side::Left, Side::Right]
                .map(|side| (difference.clone(), side))
                .map(|it| oracle.solve(&it)[&it].0 == Outcome::Lose);
            let (p, q) = (format!("sum(value(part) for part in parts({}))", sum_text(&p)), format!("value(g({q}))"));
            both.expect(
                &format!("({p} <= {q}, {p} - {q} >= 0, {p} == {q})"),
                format!("({at_most}, {at_least}, {})", at_most && at_least),
            );
            both.expect(&format!("value(str({p} + -{q})) + {q} == {p}"), true);
            orders.insert((at_most, at_least));
        }
    }
    assert_eq!(orders.len(), 4);
}

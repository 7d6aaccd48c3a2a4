//! Random games, as tables of moves that can be written out in the language.

use std::fmt::Write;

use fastrand::Rng;
use sprague::Side;

/// Which constructs a random game may have.
#[derive(Clone, Copy, Default)]
pub struct Kind {
    pub splits: bool,
    pub outright_wins: bool,
    pub sides: bool,
    pub cycles: bool,
    /// `draw`, `again` and, with sides, `winner`.
    pub solitary: bool,
    pub scores: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Lose,
    Win,
    Draw,
    Winner(Side),
    Score(i64, Option<Side>),
}

#[derive(Clone)]
pub struct Move {
    pub side: Option<Side>,
    /// `None` is `victory`.
    pub parts: Option<Vec<usize>>,
    pub gain: i64,
    pub again: bool,
}

#[derive(Clone)]
pub struct Node {
    pub ending: Option<Ending>,
    pub moves: Vec<Move>,
}

pub struct Rules {
    pub nodes: Vec<Node>,
    pub source: String,
}

pub const NODES: usize = 9;
/// Cycles stay within groups of this many nodes, and splits leave the group, so that play has finitely many states.
const GROUP: usize = 3;

impl Rules {
    pub fn random(kind: Kind, random: &mut Rng) -> Rules {
        let nodes: Vec<Node> = (0..NODES).map(|node| random_node(kind, node, random)).collect();
        let mut source = String::from("game g(n) {\n");
        for (index, node) in nodes.iter().enumerate() {
            let mut lines: Vec<String> = node.moves.iter().map(|option| move_text(kind, option, random)).collect();
            if let Some(ending) = node.ending {
                lines.insert(random.usize(..=lines.len()), ending_text(ending));
            }
            writeln!(source, "  if n == {index} {{ {} }}", lines.join("; ")).unwrap();
        }
        // The kind of a game is read from its text, so each construct appears at least once.
        source += if kind.scores { "  score 0 if n < 0\n" } else { "" };
        source += if kind.sides { "  left move g(0) if n < 0\n}\n" } else { "}\n" };
        Rules { nodes, source }
    }
}

fn random_side(random: &mut Rng) -> Side {
    if random.bool() { Side::Left } else { Side::Right }
}

fn random_node(kind: Kind, node: usize, random: &mut Rng) -> Node {
    let ending = match random.u8(..14) {
        0 => Some(Ending::Lose),
        1 if kind.outright_wins => Some(Ending::Win),
        2 if kind.solitary && !kind.scores => Some(Ending::Draw),
        3 if kind.solitary && kind.sides && !kind.scores => Some(Ending::Winner(random_side(random))),
        4 | 5 if kind.scores => {
            Some(Ending::Score(random.i64(-5..6), (kind.sides && random.bool()).then(|| random_side(random))))
        }
        _ => None,
    };
    let (below, reach) = if kind.cycles { (node / GROUP * GROUP, (node / GROUP + 1) * GROUP) } else { (node, node) };
    let count = if reach == 0 { 0 } else { random.usize(..=3 + usize::from(kind.sides)) };
    let moves = (0..count).map(|_| Move {
        side: (kind.sides && random.u8(..4) > 0).then(|| random_side(random)),
        parts: match random.u8(..16) {
            0 if kind.outright_wins => None,
            1 if kind.splits => Some(vec![]),
            2..=5 if kind.splits && below > 0 => Some(vec![random.usize(..below), random.usize(..below.div_ceil(2))]),
            6 | 7 if kind.splits && below > 0 => Some(vec![random.usize(..below.min(GROUP + 1)); 2]),
            _ => Some(vec![random.usize(reach.saturating_sub(5)..reach)]),
        },
        gain: if kind.scores { random.i64(-3..8) } else { 0 },
        again: kind.solitary && random.u8(..5) == 0,
    });
    Node { ending, moves: moves.collect() }
}

/// A move is spelt in one of the ways that take different paths through the compiler.
fn move_text(kind: Kind, option: &Move, random: &mut Rng) -> String {
    let target = match (option.parts.as_deref(), random.u8(..5)) {
        (None, _) => "victory".into(),
        (Some([only]), 0) => format!("with n = {only}"),
        (Some(parts), 1) => format!("[{}][0]", sum_text(parts)),
        (Some(parts), 2) if kind.splits => format!("sum(g(part) for part in {parts:?})"),
        (Some(parts), _) => sum_text(parts),
    };
    let side = option.side.map_or_else(String::new, |side| format!("{side} "));
    let gain = if option.gain == 0 { String::new() } else { format!(" gain {}", option.gain) };
    format!("{side}move {target}{gain}{}", if option.again { " again" } else { "" })
}

pub fn sum_text(parts: &[usize]) -> String {
    if parts.is_empty() {
        "nothing".into()
    } else {
        parts.iter().map(|part| format!("g({part})")).collect::<Vec<_>>().join(" + ")
    }
}

fn ending_text(ending: Ending) -> String {
    match ending {
        Ending::Lose => "lose".into(),
        Ending::Win => "win".into(),
        Ending::Draw => "draw".into(),
        Ending::Winner(side) => format!("winner {side}"),
        Ending::Score(points, None) => format!("score {points}"),
        Ending::Score(points, Some(side)) => format!("score {points} to {side}"),
    }
}

//! Random rules on boards of strings and of numbers, against the evaluator with no shortcuts. They are spelt so as to
//! trip up the slices of a body that a search runs, and what native code remembers of the edits of rows.

use std::collections::HashSet;

use fastrand::Rng;
use sprague::{Options, Session};

use crate::{Sessions, eager, plain, rounds};

const FUNCTIONS: &str = "
    fn put(var b: [ROW], r, c, mark: CELL) { b[r] = replace(b[r], c, mark) }
    fn at(b: [ROW], r, c) = if 0 <= r < len(b) and 0 <= c < len(b[r]) { b[r][c] } else { WALL }
    fn pairs(b: [ROW], r, c) = count(at(b, r + dr, c + dc) == b[r][c] for (dr, dc) in [(0, 1), (1, 0), (0, -1), (-1, 0)])";

/// Each fills or removes the empty cell at `r` and `c`, so play ends, and leaves the board in `next`.
const EDITS: [&str; 12] = [
    "var y = r; let next = replace(b, y, replace(b[r], c, own)); y = 0; seen += len(next[y]) + int(next[r][c] == own)",
    "last = b; let next = replace(last, r, replace(b[r], c, own)); last[0] = b[r]; seen += len(next[0])",
    "let half = replace(b, r, replace(b[r], c, own)); let next = replace(half, 0, half[0]); seen += len(next[1])",
    "let next = replace(b, r, replace(b[r], c, own))",
    "var next = b; next[r] = replace(next[r], c, own); next[0] = replace(next[0], 0, own) if len(next[0]) > 0",
    "var next = b; put(var next, r, c, own)",
    "let next = replace(b, r, b[r][..c] + b[r][c + 1..])",
    "let next = replace(b, r, remove(b[r], c) + ONE(own))",
    "var next = b; var kept = []; while len(next) > r { kept.push(next.pop()) }; next.push(replace(kept.pop(), c, own)); next += kept",
    "let row = replace(b[r], c, own); let (next, both) = (replace(b, r, row), [row, row]); seen += len(both[1])",
    "let next = [if y == r { replace(row, c, if seen % 2 == 0 { own } else { WALL }) } else { row } for (y, row) in enumerate(b)]",
    "last = replace(last, r, replace(b[r], c, own)); let next = replace(b, r, last[r])",
];

const BEFORE: [&str; 7] = [
    "",
    "seen += 1",
    "continue if at(b, r + 1, c) == EMPTY",
    "break if at(b, r, c - 1) == own and c == 2",
    "if at(b, r - 1, c) == own { seen += 3; continue if c == 0; seen += 1; break }",
    "var k = c; while k > 0 and b[r][k - 1] == own { k -= 1 }; continue if c - k == 2",
    "own = if own == WALL { FIRST } else { WALL } if r == 1 and c == 1",
];

const MOVES: [&str; 6] = [
    "move g(next, turn + 1 & 1)GAIN",
    "if pairs(next, 0, 0) > 1 and r == 0 { VICTORY } else { move g(next, 1 - turn)GAIN }",
    "if at(b, r, c + 1) == own and at(b, r, c - 1) == own { VICTORY } else { move g(next, 1 - turn)GAIN }",
    "move g(next, k)GAIN for k in [0, 1] if k != turn or c == 0",
    "if r == c { move g(next, turn)GAIN again } else { move g(reversed(next), 1 - turn)GAIN }",
    "move g(next, seen % 2)GAIN; break if seen > 2",
];

/// The type of a row and of a cell, then an empty cell, a wall and two marks, and the first board.
const BOARDS: [[&str; 7]; 3] = [
    ["str", "str", "\".\"", "\"#\"", "\"x\"", "\"o\"", "[\"x..\", \"...\", \".#\"]"],
    ["str", "str", "\"·\"", "\"#\"", "\"●\"", "\"o\"", "[\"●··\", \"···\", \"·#\"]"],
    ["[int]", "int", "0", "70_000", "1", "-1", "[[1, 0, 0], [0, 0, 0], [0, 70_000]]"],
];

fn random_game(has_scores: bool, random: &mut Rng) -> String {
    let mut pick = |texts: &[&'static str]| texts[random.usize(..texts.len())];
    let ending = match has_scores {
        true => "score seen % 3 if not any(EMPTY in row for row in b)",
        false => pick(&["", "draw if not any(EMPTY in row for row in b)", "win if seen == 7"]),
    };
    let (before, edit, moves) = (pick(&BEFORE), pick(&EDITS), pick(&MOVES));
    let text = format!(
        "{FUNCTIONS}
         game g(b: [ROW], turn) {{
           var (own, seen, last) = (if turn == 0 {{ FIRST }} else {{ SECOND }}, 0, b)
           for r in 0..len(b) {{
             for c in 0..len(b[r]) {{
               continue if b[r][c] != EMPTY
               {before}
               {edit}
               {moves}
             }}
           }}
           {ending}
         }}
         let start = START"
    );
    let board = BOARDS[random.usize(..BOARDS.len())];
    let words = ["ROW", "CELL", "EMPTY", "WALL", "FIRST", "SECOND", "START"].into_iter().zip(board).chain([
        ("pairs(next, 0, 0) > 1", "len(next[0]) > 0 and pairs(next, 0, 0) > 1"),
        ("ONE(own)", if board[0] == "str" { "own" } else { "[own]" }),
        ("GAIN", if has_scores { " gain c - r + len(next[0])" } else { "" }),
        ("VICTORY", if has_scores { "move g(next, turn) gain 4" } else { "move victory" }),
    ]);
    words.fold(text, |text, (word, meaning)| text.replace(word, meaning))
}

#[test]
fn random_rules_on_boards() {
    let mut taken = HashSet::new();
    for seed in rounds(60) {
        let (mut random, has_scores) = (Rng::with_seed(seed), seed % 3 == 0);
        let options = [eager().jit(seed % 4 != 1), Options::new(), plain()];
        let mut all = Sessions::with(options, &random_game(has_scores, &mut random));
        let questions: &[&str] = match has_scores {
            true => &["outcome(g(start, 1))", "score(g(start, 0))", "best(g(start, 1))"],
            false => &[
                "outcome(g(start, 0))",
                "outcome(misere(g(start, 1)))",
                "best(g(start, 1))",
                "[line(p) for p in [g(start, 0)] if outcome(p) != draw]",
            ],
        };
        questions.iter().for_each(|question| drop(all.all(question)));
        taken.extend(all.sessions.first().map(Session::shortcuts).into_iter().flatten());
    }
    assert!(["deferring", "playouts", "overlays"].iter().all(|name| taken.contains(&(name, true))), "{taken:?}");
}

/// A string and a list of numbers may be one row in the store, and the same numbers then mean other edits.
#[test]
fn edits_of_rows_are_told_apart() {
    let mut sessions = Sessions::against_plain(
        "game text(b: [str]) {
           lose if b[0] == \"\"
           move text(replace(b, 0, edited)) for edited in [b[0][1..], b[0][..1], replace(b[0], 0, \"b\")] if b[0] > edited
         }
         game numbers(b: [[int]]) {
           for item in [98, 99, -8_192, -8_094, 8_192, 98 - 16_384] {
             move numbers(replace(b, 0, replace(b[0], 0, item))) if item < b[0][0]
           }
         }",
    );
    for _ in 0..2 {
        sessions.all("sg(text([\"cdab\"])); sg(numbers([[99, 100, 97, 98]])); moves(numbers([[99, 100, 97, 98]]))");
        sessions.all("sg(numbers([[9_000, 100]])); sorted(moves(text([\"cdab\", \"\"])))");
    }
}

/// Here the order of the moves matters, though many lead to known positions, so the search must not give way.
#[test]
fn a_board_with_many_transpositions_stays_with_the_search() {
    let mut session = Session::new();
    let text = "game g(b: [[int]]) {
          let (dr, dc) = if mover == left { (1, 0) } else { (0, 1) }
          for r in 0..6 - dr for c in 0..6 - dc if b[r][c] == 0 and b[r + dr][c + dc] == 0 {
            var next = b
            (next[r][c], next[r + dr][c + dc]) = (1, 1)
            move g(next)
          }
        }
        outcome(g([[0; 6]; 6]), left)";
    // The first player wins 6 x 6 Domineering (Berlekamp, 1988).
    assert_eq!(session.eval(text).unwrap()[0].to_string(), "win");
    assert!(session.shortcuts().contains(&("alpha-beta", true)));
}

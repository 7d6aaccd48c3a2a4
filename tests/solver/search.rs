//! The searches that keep bounds, against the solver with no shortcuts. The games are larger than those of `kinds`, so
//! that windows, transpositions and full tables all come up, and each is asked many questions in a random order.

use std::collections::HashSet;

use fastrand::Rng;
use sprague::{Options, Session};

use crate::{Sessions, eager, plain, rounds};

const NODES: usize = 40;
/// The two copies of a node are the same game below this one, and differ a little from it on.
const SYMMETRIC: usize = 28;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Draws,
    Cycles,
    Scores,
    Sums,
}

fn random_move(kind: Kind, node: usize, random: &mut Rng) -> String {
    let end = if kind == Kind::Cycles && random.u8(..12) == 0 { node + 1 } else { node };
    let mut part = |end: usize| format!("g({}, {})", random.usize(end.saturating_sub(9)..end), ["c", "1 - c"][end % 2]);
    let (first, second) = (part(end), part(end.div_ceil(3)));
    let side = ["", "", "left ", "right "][random.usize(..4)];
    let again = if random.u8(..6) == 0 { " again" } else { "" };
    match (kind, random.u8(..24)) {
        (Kind::Sums, 0..6) => format!("{side}move {second} + {}", if node < 20 { &first } else { &second }),
        (Kind::Sums, 6) => format!("{side}move {first} + nim(2)"),
        (Kind::Sums, _) => format!("{side}move {first}"),
        (Kind::Scores, size) => {
            let most = if size == 0 { 300 } else { 6 };
            format!("{side}move {first} gain {}{again}", random.i64(-most / 2..most))
        }
        (_, 0) => format!("{side}move victory"),
        _ => format!("{side}move {first}{again}"),
    }
}

fn random_game(kind: Kind, random: &mut Rng) -> String {
    let mut source = format!("game g(n, c) {{\n  solve_as(g(n, 0)) if n < {SYMMETRIC}\n");
    for node in 1..NODES {
        let mut lines: Vec<String> = (0..random.usize(2..6)).map(|_| random_move(kind, node, random)).collect();
        if node >= SYMMETRIC {
            lines.push(format!("if c == 1 {{ {} }}", random_move(kind, node, random)));
        }
        let ending = match kind {
            Kind::Sums => "lose".into(),
            Kind::Scores => format!("score {}", random.i64(-9..9)),
            _ => ["draw", "draw", "win", "winner right"][random.usize(..4)].into(),
        };
        lines.extend((random.usize(..node) < 2).then_some(ending));
        source += &format!("  if n == {node} {{ {} }}\n", lines.join("; "));
    }
    source + "}"
}

fn random_question(kind: Kind, random: &mut Rng) -> String {
    let mut position = format!("g({}, {})", random.usize(NODES / 3..NODES), random.u8(..2));
    let asked = match kind {
        Kind::Sums => {
            position += &format!(" + g({}, 1)", random.usize(..NODES / 4));
            ["outcome(P)", "best(P)"].as_slice()
        }
        Kind::Scores => &["score(P)", "outcome(P)", "outcome([Q][0], S)", "best(P)", "line(P)"],
        Kind::Draws | Kind::Cycles => {
            position = if random.u8(..3) == 0 { format!("misere({position})") } else { position };
            &["outcome(P)", "best(P)", "if outcome(P) != draw { print(remoteness(P), line(P)) }"]
        }
    };
    let side = ["left", "right"][random.usize(..2)];
    asked[random.usize(..asked.len())].replace('P', "Q, S").replace('Q', &position).replace('S', side)
}

/// The names of the shortcuts that were taken.
fn compare(kind: Kind, seed: u64) -> Vec<&'static str> {
    let mut random = Rng::with_seed(seed);
    let off: &[&str] = if seed.is_multiple_of(3) { &["threads", "stand-ins"] } else { &["threads"] };
    let eager = Options::new().strategy(true, off).jit(seed.is_multiple_of(8));
    // A search of a whole sum would take too long, and `kinds` holds the values to that.
    let reference = if kind == Kind::Sums { Options::new().strategy(false, &["parts", "stand-ins"]) } else { plain() };
    let mut all = Sessions::with([eager, reference.jit(false)], &random_game(kind, &mut random));
    for _ in 0..12 {
        let question = random_question(kind, &mut random);
        all.all(&question);
        let outputs: Vec<String> = all.sessions.iter_mut().map(Session::take_output).collect();
        assert_eq!(outputs[0], outputs[1], "{question} in\n{}", all.source);
    }
    all.sessions[0].shortcuts().into_iter().filter(|(_, is_taken)| *is_taken).map(|(name, _)| name).collect()
}

#[test]
fn questions_in_turn_about_random_games() {
    for (kind, method) in
        [(Kind::Draws, "alpha-beta"), (Kind::Cycles, "alpha-beta"), (Kind::Scores, "alpha-beta"), (Kind::Sums, "parts")]
    {
        let taken: HashSet<_> = rounds(40).flat_map(|seed| compare(kind, seed)).collect();
        assert!(taken.contains(method) && taken.contains("stand-ins"), "{taken:?}");
    }
}

/// A few cells count double, so most boards are only nearly symmetric.
#[test]
fn boards_with_and_without_their_symmetries() {
    let rules = "import boards
        game g(free, double, board, width) {
          let (a, b, c, columns) = least_shape(free, double, board, width, 8)
          solve_as(g(a, b, c, columns))
          for cell in singles(free) {
            let points = popcount(neighbours(cell, width) & board & ~free) << popcount(cell & double)
            move with free = free ^ cell gain points
          }
        }";
    let mut all = Sessions::with([Options::new(), eager(), plain()], rules);
    for seed in rounds(12) {
        let mut random = Rng::with_seed(seed);
        let (width, cells) = [(3, 9), (4, 8), (2, 8)][seed as usize % 3];
        let (board, double) = ((1 << cells) - 1, 1 << random.u8(..cells) | 1 << random.u8(..cells));
        let position = format!("g({}, {double}, {board}, {width})", board ^ 1 << random.u8(..cells));
        all.all(&format!("(best({position}), score({position}))"));
    }
}

#[test]
fn a_stand_in_changes_no_move_that_is_shown() {
    let mut all = Sessions::new("import chomp");
    all.expect("moves(chomp(3, 1))", "[chomp_bar([1, 0, 0]), chomp_bar([1, 1, 0])]");
    all.expect("line(chomp(2, 1))", "[chomp_bar([1, 1]), chomp_bar([1, 0])]");
    let question = "[(sg(p), wins(p), wins(misere(p))) for rows in lists(4, 0..5) let p = chomp_bar(rows)]";
    Sessions::with([Options::new(), plain()], "import chomp").all(question);
}

#[test]
fn a_stand_in_that_cannot_be_one_is_refused() {
    let refusals = [
        ("game g(a, b) { solve_as(g(b, a)); move g(a - 1, b) if a > 0 }", "without end"),
        ("game g(a, b) { solve_as(nim(a) + nim(b)) }", "names a sum"),
        ("game h(n) { draw }; game g(a, b) { solve_as(h(a)) }", "another kind"),
        ("game g(a, b) { solve_as(g(a / (b - 2), b)) }", "zero"),
        ("fn g(a, b) -> position { solve_as(nim(a)); nim(b) }", "belongs in a game's body"),
        ("game g(a, b) { move g(least_shape(a, 65, 8).0, b) }", "1 to 64 cells wide"),
        ("game g(a, b) { move g(least_shape(a, b, 3).0, b) }", "1, 2, 4 or 8 images"),
        ("game g(a, b) { move g(least_shape(-1, 10, 8).0, b) }", "more than 64"),
        ("game g(a, b) { move g(len(least_partition([-a])), b) }", "negative"),
    ];
    for (rules, message) in refusals {
        Sessions::new("").refuses(&format!("{rules}\nwins(g(1, 2))"), message);
    }
}

/// The fold wins at once after a long first move. The search would try the second move first, and meet the trap.
#[test]
fn a_position_that_the_fold_skips_cannot_fail_a_query() {
    for trap in ["fail(\"skipped\")", "move g(k, 0) for k in 0..1e18 if k < 0", "move g(k, 0) for k in 0..9_000"] {
        let rules = format!(
            "game g(set, level) {{
               if level == 2 {{ move g(0x111111111111111 * 8, 0); move g(0, 1) }}
               if level == 1 {{ {trap} }}
               move g(set ^ 1 << i, 0) for i in 4..60 if bit(set, i) == 1
             }}"
        );
        Sessions::with([Options::new(), eager()], &rules).expect("outcome(g(0, 2))", "win");
    }
}

/// Every position of this game is needed, each under many windows, so the fold must take over.
#[test]
fn a_recurrence_with_a_list_for_its_key_stays_polynomial() {
    let mut session = Session::new();
    let text = "game g(row: [int]) { if len(row) > 0 { move g(row[1..]) gain row[0]; move g(row[..len(row) - 1]) gain row[len(row) - 1] } }
        game h(row: [int], i, j) { if i < j { move with i = i + 1 gain row[i]; move with j = j - 1 gain row[j - 1] } }
        let row = [k * k * 7919 % 10_007 for k in 0..120]
        score(g(row)) == score(h(row, 0, 120))";
    assert_eq!(session.eval(text).unwrap()[0].to_string(), "true");
}

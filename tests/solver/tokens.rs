//! Games with cycles in which tokens move on a graph, against the analysis of each position by itself.

use fastrand::Rng;

use crate::{Sessions, pick, rounds};

#[test]
fn moves_that_carry_the_other_tokens() {
    let endings =
        ["", "win if a == b", "lose if a == b", "draw if a + b == 7; lose if a == 0", "win if adj[a] == adj[b]"];
    let moves = [
        "move NEXT(v, b, t) for v in adj[a]",
        "move NEXT(a, v, t) for v in adj[b]",
        "move NEXT(b, v, 1 - t) for v in adj[a]",
        "move NEXT(a, b, t)",
        "move NEXT(v, b, t) again for v in adj[a] if v % 3 == 0",
        "move NEXT(a, v, 0) for v in adj[b] if t == 1",
        "move NEXT(v, b, 1) for v in adj[a] if t == 0",
        "move NEXT((a + 1) % N, b, t) if a != 2",
        "move NEXT(v, b, t) for v in adj[a] if v != b",
        "move NEXT(a, a, t) if a == 4",
        "for v in adj[a] { lose if v == b and t == 1; move NEXT(v, b, t) }",
        "for v in adj[a] { break if v == b; move NEXT(v, b, t) }",
        "move NEXT(a - 1, b, t) if a > 0; move NEXT(a, b, 0) if t == 1",
    ];
    let mut taken = 0;
    for seed in rounds(120) {
        let mut random = Rng::with_seed(seed);
        let n = random.usize(9..15);
        let adj: Vec<Vec<usize>> = (0..n).map(|_| (0..random.u8(..5)).map(|_| random.usize(..n)).collect()).collect();
        let mut body = |own: &str, other: &str| {
            let sides = if seed % 5 == 0 { ["left", "right"] } else { ["", ""] };
            let lines = sides.map(|side| {
                let choices = if seed % 2 == 0 { &moves[..8] } else { &moves };
                let line = pick(&mut random, choices).replace("NEXT", if random.u8(..4) == 0 { own } else { other });
                if side.is_empty() { line } else { format!("if mover == {side} {{ {line} }}") }
            });
            format!("game {own}(a, b, t) {{\n{}\n{}\n}}", pick(&mut random, &endings), lines.join("\n"))
        };
        let rules = format!("let adj = {adj:?}\n{}\n{}", body("g", "h"), body("h", "g")).replace('N', &n.to_string());
        let mut sessions = Sessions::against_plain(&rules);
        let position = if seed % 4 == 3 { "misere(p)" } else { "p" };
        sessions.agree_or_fail(&format!(
            "[outcome({position}, left) for a in 0..{n} for b in 0..{n} for t in 0..2 for p in [g(a, b, t), h(a, b, t)]]"
        ));
        taken += u32::from(sessions.has_taken("products"));
    }
    assert!(taken > 15, "{taken}");
}

/// A position has more moves than a byte can count.
#[test]
fn a_token_with_many_moves() {
    let mut sessions = Sessions::against_plain(
        "let adj = [[v * k % 17 for k in 0..if v == 3 { 300 } else { v % 4 }] for v in 0..17]
         game g(a, b) { win if a == b; move g(b, v) for v in adj[a]; move g(b, (a + 1) % 17) if a % 5 == 0 }",
    );
    sessions.all("[outcome(g(a, b)) for a in 0..17 for b in 0..17]");
    assert!(sessions.has_taken("products"));
}

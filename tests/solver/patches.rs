//! Copies of a list that get a few assignments and become keys, against the evaluator, which makes each copy.

use fastrand::Rng;

use crate::{Sessions, pick, rounds};

/// A move is listed with the list that it leads to, and compared with a position that is made from a list with no key.
#[test]
fn random_assignments_to_a_copy() {
    let kinds = [
        ("[int]", "j * 9", "[k * k % WEIGHT for k in 0..n]"),
        ("[int]", "1 - j", "[k * k % WEIGHT - 1 for k in 0..n]"),
        ("[int]", "WEIGHT / (j + 2)", "[int(k == 2) * WEIGHT for k in 0..n]"),
        ("[bool]", "j > 1", "[k * k % WEIGHT > 1 for k in 0..n]"),
        ("[(int, int)]", "(j, WEIGHT)", "[(k % 3, k * k % WEIGHT) for k in 0..n]"),
        ("[[int]]", "[j]", "[[k % WEIGHT; k % 3] for k in 0..n]"),
    ];
    let lines = [
        "ys[i] = ITEM",
        "ys[j] = ys[i]",
        "ys[j] = ys[(i + 1) % len(ys)]",
        "(ys[i], ys[j]) = (ys[j], ys[i])",
        "if ys[0] == ys[j] { ys[2] = ITEM } else { ys[1] = ys[2] }",
        "if i % 2 == 0 { ys[0] = ys[j]; move h(ys) }",
        "continue if ys[i] == xs[j] and j == 1",
        "move h(ys)",
        "zs[j] = ITEM",
        "if j == 2 { var copy = ys; copy[i] = ITEM; move h(copy) }",
        "ys[k] = ys[k + 1] for k in 0..j",
        "if j == 0 { zs = ys }",
    ];
    let (seeds, mut taken, mut failed) = (rounds(90), 0, 0);
    for seed in seeds.clone() {
        let (mut random, (ty, item, start)) = (Rng::with_seed(seed), kinds[seed as usize % kinds.len()]);
        let body = [(); 3].map(|()| pick(&mut random, &lines)).join("\n");
        let rules = format!(
            "game h(xs: {ty}) {{ lose }}
             game g(xs: {ty}, i) {{
               var zs = xs
               for j in 0..4 {{ var ys = zs\n{body}\nmove h(ys) }}
               move h(zs)
             }}
             fn is_plain(p: position) {{ let h(ys) = p; p == h([y for y in ys]) }}
             fn both(n, i) {{ let listed = moves(g({start}, i)); (listed, all(is_plain(p) for p in listed)) }}"
        );
        let weight = pick(&mut random, &["2", "7", "37", "1000"]);
        let mut sessions = Sessions::against_plain(&rules.replace("ITEM", item).replace("WEIGHT", weight));
        for n in [4, 8, 14, 56, 70, 257] {
            failed += u64::from(!sessions.agree_or_fail(&format!("both({n}, {})", random.i64(-1..=n))));
        }
        taken += u64::from(sessions.has_taken("patches"));
    }
    assert!(3 * taken > seeds.end && (1..2 * seeds.end).contains(&failed), "{taken} {failed}");
}

/// The largest item grows and shrinks, so the keys change their packing as the game is solved.
#[test]
fn stones_that_move_down_a_staircase() {
    let mut sessions = Sessions::against_plain(
        "game g(xs: [int]) {
           for i in 0..len(xs) { for k in 1..=xs[i] {
             var ys = xs
             ys[i] -= k
             if i > 0 { ys[i - 1] += k }
             move g(ys)
           } }
         }",
    );
    sessions.all("check sg(g(xs)) == xs[0] ^ xs[2] for xs in lists(4, 0..4) + [[20, 17, 1, 0], [31, 0, 2, 1]]");
    assert!(sessions.has_taken("patches"));
}

/// The assignment must last when the loop is left.
#[test]
fn a_copy_that_outlives_its_round_is_made() {
    let mut sessions = Sessions::against_plain(
        "game g(xs: [int]) {
           var ys = xs
           for i in 0..len(xs) if xs[i] > 0 { ys = xs; ys[i] -= 1; break if i == 1; move g(ys) }
           move g(ys[1..]) if len(ys) > 0
         }",
    );
    sessions.all("moves(g([2, 3, 4])); sg(g([2, 3, 4]))");
    assert!(!sessions.has_taken("patches"));
}

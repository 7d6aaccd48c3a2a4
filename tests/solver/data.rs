//! Games on lists, strings and boards, and sweeps over instances, against the evaluator without their shortcuts.

use fastrand::Rng;

use crate::{Sessions, rounds};

/// Each body makes its list shorter or lighter, so play ends. `WEIGHT` decides how its keys are packed.
#[test]
fn lists_whose_keys_outgrow_their_packing() {
    let lines = [
        "move g(sorted(replace(xs, i, xs[i] / 9))) if abs(xs[i]) > 9",
        "move g(remove(xs, i)) if i < 2",
        "move g(sorted(remove(remove(xs, i), 0) + [xs[i] + xs[0]])) if 0 < i < 3",
        "move g(xs[..i]) + g(xs[i + 1..]) if i % 9 == 2",
        "move g(insert(xs[2..], i, xs[0] * xs[1] % WEIGHT - 3)) if i < 2 and len(xs) > 3",
        "if i == 1 { let ys = xs[1..]; move g(sorted(ys)); move g(ys[1..] + ys[..1]) }",
        "if i == 2 { var ys = xs[..2] + xs[3..]; ys[0] = WEIGHT; move g(ys); ys[1] = -1; move g(replace(ys, 0, 1)) }",
        "move sum(g(piece) for piece in [xs[..i], xs[i + 1..]]) if i == 1",
    ];
    for seed in rounds(24) {
        let mut random = Rng::with_seed(seed);
        let body: Vec<&str> = (0..2).map(|_| lines[random.usize(..lines.len())]).collect();
        let weight = ["7", "200", "70_000", "2e9"][seed as usize % 4];
        let rules = format!("game g(xs: [int]) {{ for i in 0..len(xs) {{ {} }} }}", body.join("; "));
        let mut sessions = Sessions::against_plain(&rules.replace("WEIGHT", weight));
        let start: Vec<i64> = (0..7).map(|_| random.i64(0..[4, 60][seed as usize / 4 % 2])).collect();
        sessions.all(&format!("let p = g({start:?}); sg(p); wins(p); moves(p)"));
    }
}

#[test]
fn strings_boards_and_pairs() {
    let games = [
        (
            "game g(s: str) { for i in 0..len(s) - 1 { move g(s[..i]) + g(s[i] + s[i + 2..]) if s[i] != s[i + 1] } }",
            "[g(join([chars(alphabet)[i * i % 11 % len(alphabet)] for i in 0..n], \"\")) for n in [0, 9, 30, 62]
               for alphabet in [\"xo\", \"abcdefg\", \"石子.\"]]",
        ),
        (
            "game g(s: str) { move g(replace(s[1..], 0, \"\")) if len(s) > 1; move g(insert(s[3..], 1, \"yz\")) if len(s) > 4 }",
            "[g(join([\"q\"; n], \"\")) for n in [5, 55, 57, 255, 258]]",
        ),
        (
            "game g(b: [str]) { for r in 0..len(b) { for c in 0..len(b[r]) - 1 {
               move g(sorted(replace(b, r, replace(replace(b[r], c, \"#\"), c + 1, \"#\")))) if b[r][c..c + 2] == \"..\" } } }",
            "[g([\"....\", \".#..\", \"\", \".....\"]), g([\"...\"] + [\"#\"; 70]), g([])]",
        ),
        (
            "game g(ps: [(int, [int])]) { for (i, (k, xs)) in enumerate(ps) {
               move g(sorted(replace(ps, i, (k - 1, xs[1..])))) if len(xs) > 0; move g(remove(ps, i)) if k < 0 } }",
            "[g([(1, [3, 4, 5]), (0, []), (900, [7, 7]), (0, [1])])]",
        ),
        (
            "game g(ps: [(int, int)]) { move g(sorted(replace(ps, i, (b / 2, a - 1)))) for (i, (a, b)) in enumerate(ps) if a > 0 }",
            "[g([(3, 9), (3, 2), (5, -4), (1, 300)])]",
        ),
    ];
    for (rules, positions) in games {
        let mut sessions = Sessions::against_plain(rules);
        sessions.all(&format!("[(p, sg(p), wins(p), sorted(moves(p))) for p in {positions}]"));
    }
}

/// Tables are dropped between the questions, asked about again, and linked to tables that have gone.
#[test]
fn sweeps_over_instances() {
    let mut sessions = Sessions::against_plain(
        "game one(adj: [[int]], alive) {
           move two(adj, alive & ~(1 << v) & ~sum(1 << u for u in adj[v])) for v in 0..len(adj) if bit(alive, v) == 1
         }
         game two(adj: [[int]], alive) { move one(adj, alive & alive - 1) if alive > 0; move take(3, alive) if alive < 9 }
         game take(most, n) { move take(most, n - k) for k in 1..=most if k <= n }
         game pick(xs: [int], i, j) { score 0 if i > j; move with i = i + 1 gain xs[i]; move with j = j - 1 gain xs[j] }
         memo fn paths(adj: [[int]], v) -> int = 1 + sum(paths(adj, u) for u in adj[v] if u > v)
         let all = [adjacency(5, edges) for edges in trees(5)]",
    );
    for _ in 0..2 {
        sessions.all("[(sg(one(adj, 31)), wins(two(adj, 30)), paths(adj, 0)) for adj in all]");
        sessions.all("[sg(two(adj, n) + take(len(adj[0]), 9)) for n in 28..32 for adj in all]");
    }
    sessions.all("[score(pick([n % 5, 3, n % 7, n], 0, 3)) for n in 0..200]");
    sessions.all("[sg(take(most, n)) for n in [5, 90, 300] for most in 1..100]");
}

/// Native code finds the first few fixed lists in its table, and the rest by their handles.
#[test]
fn many_fixed_lists() {
    let mut sessions = Sessions::against_plain(
        "game g(a: [int], k, b: str, c: [(int, int)], d: [int], e: [int], n) {
           score k if n == 0
           move with n = n - 1 gain a[n % len(a)] + count(x == \"x\" for x in b) * d[n % len(d)]
           move with n = n / 2 gain e[n % len(e)] + x * y for (x, y) in c
         }",
    );
    sessions.all(
        "[score(g([k; k % 3 + 1], k, join([\"x\"; k % 5], \"o\"), [(k, 2); k % 4], 0..k, [-k, 7], 9)) for k in 1..600]",
    );
}

/// Each sweep has a way in which one instance could leak into the next: remembered loops, bounds, positions, a table
/// for another fold, an error, or a list that the program goes on to change.
#[test]
fn sweeps_in_one_table() {
    let rules = "game nodes(adj: [[int]], alive) {
          move with alive = alive & ~(1 << v) & ~sum(1 << u for u in adj[v]) for v in 0..len(adj) if bit(alive, v) == 1
        }
        game pick(xs: [int], taken: [int]) { move pick(xs, sorted(taken + [i])) gain xs[i] for i in 0..len(xs) if i not in taken }
        game take(ks: [int], n) { move take(ks, n - k) for k in ks if k <= n }
        game cut(k, s: str, n) { move cut(k, s, a) + cut(k, s, n - a - k) for a in len(s)..=n - k }
        game walk(arcs: [[int]], at) { move walk(arcs, to) for to in arcs[at] }
        game ratio(by: [int: int], n) { move ratio(by, n / by[0]) if n > 0 }
        memo fn total(xs: [int], n) -> int = if n == 0 { 0 } else { xs[n - 1] + total(xs, n - 1) }";
    let sweeps = [
        "[sg(nodes(adjacency(6, edges), 63)) for edges in trees(6)]",
        "[score(pick(xs, [])) for xs in lists(4, [1, 2, 5, 9, 30])]",
        "[if sum(ks) % 2 == 0 { sg(take(ks, 300)) } else { int(wins(take(ks, 300))) } for ks in combinations(1..16, 3)]",
        "[wins(cut(k, join([\"x\"; m], \"\"), 26)) for k in 1..20 for m in 0..15]",
        "[outcome(walk(successors(3, zip([0, 0, 1, 1, 2], to)), 0)) for to in lists(5, 0..3)]",
        "var xs = [0, 0, 0]; var all = []; for k in 0..900 { xs[k % 3] += k; all.push(total(xs, 3)) }; all",
        "[sg(ratio([0: k], 9_000)) for k in 2..400]",
    ];
    for sweep in sweeps {
        let mut sessions = Sessions::against_plain(rules);
        sessions.all(sweep);
        assert!(sessions.has_taken("sweeps"), "{sweep}");
        sessions.all(sweep);
        sessions.refuses("[sg(ratio([0: 700 - k], k / 700)) for k in 0..=700]", "ratio([0: 0], 1)");
        sessions.all("[(sg(p), moves(p)) for p in [take([1, 2, 15], 40), nodes([[1], [0]], 3), cut(3, \"x\", 9)]]");
    }
}

/// Small heaps stop the analysis of each instance's rules, and a huge one still gets its period.
#[test]
fn a_period_after_a_sweep_of_small_heaps() {
    let mut sessions = Sessions::new("game take(k, n) { move take(k, n - k) if k <= n }");
    sessions.all("check sg(take(k, 300)) == 300 / k % 2 for k in 1..40");
    sessions.all("check sg(take(k, 1e18)) == 1e18 / k % 2 and wins(take(k + 1, 1e18)) == (1e18 / (k + 1) % 2 == 1) for k in 50..54");
}

/// What is needed follows from the set, but for each target differently: as a sum, not as one, and as one for a while.
#[test]
fn keys_that_a_set_nearly_settles() {
    let variants = [
        ("needed - k * k * 3 - 1", "turn", "totals"),
        ("needed - k * k * 3 - 1", "1 - turn", "totals"),
        ("needed ^ k * k + 1", "turn", "layers"),
        ("needed - k * k * 3 - int(needed < 30)", "turn * turn", "totals"),
    ];
    for (needed, turn, shortcut) in variants {
        let mut sessions = Sessions::against_plain(&format!(
            "game g(used, needed, turn) {{
               lose if needed <= 0
               move g(used | 1 << k, {needed}, {turn}) for k in 0..14 if bit(used, k) == 0
             }}"
        ));
        sessions.all("[(sg(g(0, target, 0)), wins(g(0, target, 0))) for target in [1800, 1801]]");
        assert!(sessions.sessions[0].shortcuts().contains(&(shortcut, true)), "{needed}, {turn}");
        sessions
            .all("[sg(g(15, target, 1)) for target in [250, 1302, 1303, 1304, 1305, 1306, 1307, -1e6, 1309, 1800]]");
    }
}

#[test]
fn grundy_values_that_outgrow_a_word() {
    let mut sessions =
        Sessions::against_plain("game g(most, xs: [int]) { move g(most, [k]) for k in 0..xs[0] if k < most }");
    sessions.expect("[sg(g(most, [200])) for most in [5, 62, 63, 64, 150, 7]]", "[5, 62, 63, 64, 150, 7]");
}

#[test]
fn numbers_in_and_out_of_order() {
    let mut sessions = Sessions::against_plain("fn slow(n) = [d for d in 1..=n if n % d == 0]");
    sessions.all("check divisors(n) == slow(n) for n in step(reversed(1..3000), 7)");
    sessions.all("[sum(k * d for (k, d) in enumerate(divisors(n) + factors(n))) + int(is_prime(n)) for n in 1..9000]");
}

//! The rewrites of a body that have conditions, against the evaluator without them, on shapes, near misses and errors.

use fastrand::Rng;

use crate::{Sessions, pick, rounds};

#[test]
fn loops_over_bits() {
    let tests = [
        "bit(set, k) == 1",
        "bit(set, k) != 1",
        "bit(set, k - 1) == 0",
        "set >> k & 1 == 1",
        "(set >> k + 2) % 2 == 0",
        "set & 1 << k != 0",
        "1 << k & set == 0 and k % 3 > 0",
        "bit(set, k) == 1 or k == 5",
        "bit(set, k) != bit(low, k)",
        "bit(set, k) == 1 and bit(set, k + 1) == 1",
        "set >> k & 3 == 1",
        "set & 2 << k != 0",
        "bit(total, k) == 1",
        "9 / (k - 3) < 9 and bit(set, k) == 1",
    ];
    let bodies = [
        "if TEST { total = total * 3 % 1009 + k % 100 }",
        "continue if not (TEST); total += k % 100; break if total > 400",
        "if TEST { total += 1 } else { last = k % 100 }",
        "last = k % 100; total += last if TEST",
        "let is = TEST; total ^= k if is",
        "break if TEST; total += 1",
        "total += j for j in k + 1..k + 9 if TEST if bit(set, j) == 1",
    ];
    let (mut taken, mut failed) = (0, 0);
    for seed in rounds(150) {
        let mut random = Rng::with_seed(seed);
        let body = pick(&mut random, &bodies).replace("TEST", pick(&mut random, &tests));
        let range = pick(&mut random, &["low..high", "low..=high", "0..high", "1..=61"]);
        let mut sessions = Sessions::against_plain(&format!(
            "fn f(set, low, high) {{ var (total, last) = (5, 0); for k in {range} {{ {body} }}; (total, last) }}"
        ));
        for _ in 0..12 {
            let ends = [-9_000_000_000_000_000_000i64, -3, -1, 0, 0, 1, 1, 4, 9, 30, 61, 62, 63, 64, 65, 66, i64::MAX];
            let [low, high] = [..10, ..ends.len()].map(|choices| ends[random.usize(choices)]);
            let (low, set) = (
                if random.u8(..9) == 0 { high } else { low },
                [0, -1, random.i64(-i64::MAX..)][random.usize(..5).min(2)],
            );
            failed += u32::from(!sessions.agree_or_fail(&format!("f({set}, {low}, {high})")));
        }
        taken += u32::from(sessions.has_taken("bits"));
    }
    assert!(taken > 20 && failed > 200, "{taken} {failed}");
}

#[test]
fn slices_that_are_only_compared() {
    let subjects = [
        (r#""abba石ab""#, [r#""ab""#, r#""b""#, r#""""#, r#""a石a""#]),
        ("[1, -1, 1, 1, 0, 1, -1]", ["[1, -1]", "[1]", "[1; 17]", "[1, 1, 0]"]),
        ("[(1, 2), (2, 1), (1, 2), (1, 1), (2, 1)]", ["[(1, 2), (2, 1)]", "[(2, 1)]", "[(2, 2)]", "[(1, 2), (1, 1)]"]),
        ("[[1], [2], [1], [], [2]]", ["[[1], [2]]", "[[2]]", "[[], [2]]", "[[1]]"]),
    ];
    let bodies = [
        "xs[i..j] == A",
        "B != xs[i..]",
        "xs[i..j] in [A, B]",
        "xs[..j] not in [B, kept, A]",
        "xs[i..j] == kept or xs[j..j + 1] == A",
        "xs[i..][..j - i] == A",
        "xs[i..j] == xs[..j - i]",
        "(xs + A)[i..j + 2] == B",
        "xs[i..j] == changing",
        "var ys = xs; let part = ys[i..j]; ys = B; part == A",
        "let part = xs[i..j]; part == A or len(part) == 1",
        "let part = xs[i..j]; count(part == A for _ in 0..j) > 2",
    ];
    let (mut taken, mut failed) = (0, 0);
    for seed in rounds(96) {
        let mut random = Rng::with_seed(seed);
        let (subject, constants) = subjects[seed as usize % 4];
        let [a, b, c] = [(); 3].map(|()| pick(&mut random, &constants));
        let body = bodies[seed as usize / 4 % bodies.len()].replace('A', a).replace('B', b);
        let mut sessions = Sessions::against_plain(&format!(
            "let kept = {c}; var changing = {c}; let whole = {subject}
             fn f(skipped, i, j) -> bool {{ let xs = whole[skipped..]; {body} }}"
        ));
        for change in [a, b] {
            for (i, j) in [(0, 2), (1, 2), (2, 2), (2, 4), (3, 1), (-1, 1), (4, 9)] {
                failed += u32::from(!sessions.agree_or_fail(&format!("[f(skipped, {i}, {j}) for skipped in 0..2]")));
            }
            sessions.all(&format!("changing = {change}"));
        }
        taken += u32::from(sessions.has_taken("matching"));
    }
    assert!(taken > 30 && failed > 200, "{taken} {failed}");
}

#[test]
fn loops_that_depend_on_little() {
    let numbers = [
        "sum(adj[v])",
        "max(len(row) for row in adj)",
        "sum(u * n for u in adj[v])",
        "count(u > n for row in adj for u in row)",
        "count(u > n * 50 - 200 for u in adj[1] + [0, 100])",
        "sum(sum(adj[u]) for u in adj[v])",
        "int(v in adj[n % len(adj)])",
        "int(n in adj[0])",
        "depth(adj, v)",
        "sum(len(adj[u + v]) for u in adj[v] if u == 2)",
        "sum(xs)",
        "max(u for u in adj[v] if u != 3)",
        "sum(x for x in [n, v])",
        "if true { var t = carried; t += u for u in adj[v]; carried = t % 5; t } else { 0 }",
        "if true { carried += u for u in adj[v]; carried } else { 0 }",
        "if true { var (a, b) = (0, 1); (a, b) = (b, a + u) for u in adj[v]; a * n + b } else { 0 }",
        "if true { var ys = []; ys.push(u) for u in adj[v]; len(ys) + n } else { 0 }",
        "if true { var best = adj[0]; best = adj[u] for u in adj[v]; len(best) } else { 0 }",
    ];
    let mut taken = 0;
    for seed in rounds(40) {
        let mut random = Rng::with_seed(seed);
        let [a, b] = [numbers[seed as usize % numbers.len()], pick(&mut random, &numbers)];
        let mut sessions = Sessions::against_plain(&format!(
            "fn depth(adj: [[int]], v) -> int = 1 + sum(depth(adj, u) for u in adj[v] if u > v)
             game g(adj: [[int]], n, xs: [int]) {{
               var carried = 0
               for v in 0..len(adj) {{ let (a, b) = ({a}, {b}); move g(adj, n - 1 - a % 3, [b % 4]) gain b if n > v }}
             }}"
        ));
        sessions.agree_or_fail("[score(g(adjacency(4, edges), n, [])) for n in [9, 4] for edges in trees(4)]");
        taken += u32::from(sessions.has_taken("hoisting"));
    }
    assert!(taken > 20, "{taken}");
}

#[test]
fn inputs_on_both_sides_of_those_that_are_remembered() {
    let mut sessions = Sessions::against_plain(
        "game g(xs: [int], n) { move g(xs, n - k) gain sum(x * n % 7 for x in xs) - k for k in 1..=3 if n > -140 }",
    );
    for first in 0..3 {
        let scores = (-139..=270).fold([0i64; 3], |later, n: i64| {
            let gain: i64 = [first, 3, 5].iter().map(|x| (x * n).rem_euclid(7)).sum();
            let best = (1..).zip(later).map(|(k, rest)| gain - k - rest).max().expect("there are three moves");
            [best, later[0], later[1]]
        });
        sessions.expect(&format!("score(g([{first}, 3, 5], 270))"), scores[0]);
    }
    assert!(sessions.has_taken("hoisting"));
}

/// An edit of lists that are named `xs` and `ys`, whose items are like `ITEM`.
fn edit(random: &mut Rng, depth: u32) -> String {
    let forms = [
        "L[I..]",
        "L[..I]",
        "L[I..=I + 1]",
        "L[..-1]",
        "(L + L)",
        "(L + ONE)",
        "(ONE + L)",
        "remove(L, I)",
        "insert(L, I, ITEM)",
        "replace(L, I, ITEM)",
        "replace(L, I, xs[I])",
        "sorted(L)",
    ];
    let mut text = pick(random, if depth == 0 { &["xs", "xs", "ys"] } else { &forms }).replace("ITEM", "?");
    while text.contains(['L', 'I']) {
        text = text.replacen('I', pick(random, &["i", "j", "0", "1", "len(xs) - 1"]), 1);
        let depth = random.u32(..depth);
        text = text.replacen('L', &edit(random, depth), 1);
    }
    text
}

/// The copy is read at the new item and beside it, and then escapes, changes or outlasts its original.
#[test]
fn lists_with_one_new_item() {
    let kinds = [
        ("[int]", "xs[i] / 3", "[700, 40, 9, 2]", "ITEM"),
        ("[str]", "xs[i][1..]", "[\"abc\", \"de\", \"f\", \"gh\"]", "len(ITEM)"),
    ];
    let uses = [
        ("move g(ys) if W(ys[0]) != W(ys[i]) + 1", true),
        ("var k = i; k = (k + 1) % len(ys); move g(ys) gain W(ys[k]) - W(ys[i])", true),
        ("for k in 0..len(ys) { if k == 2 { move g(ys) gain W(ys[k]) }; continue if W(ys[k]) == 1; move g(ys) }", true),
        ("move g(ys) gain W(ys[i + 1])", true),
        ("let old = ys[0]; zs[0] = ys[1]; move g(ys) gain W(old) + W(ys[0])", false),
        ("let old = ys[i]; zs = ys; move g(ys) gain W(old)", false),
        ("var ws = ys; ws[0] = ys[i]; move g(ys) gain W(ws[0])", false),
        ("move g(ys) gain W(ys[i]) + W(sorted(ys)[0])", false),
    ];
    for ((ty, item, start, weight), (then, is_taken)) in kinds.into_iter().flat_map(|kind| uses.map(|it| (kind, it))) {
        let mut sessions = Sessions::against_plain(&format!(
            "fn W(x: {}) = {}
             game g(xs: {ty}) {{
               for i in 0..len(xs) if W(xs[i]) > 0 {{ var zs = xs; let ys = replace(zs, i, {item}); {then}; break if len(zs) < 0 }}
             }}",
            &ty[1..ty.len() - 1],
            weight.replace("ITEM", "x"),
        ));
        let is_right = sessions.agree_or_fail(&format!("score(g({start})); moves(g({start}))"));
        assert_eq!((is_right, sessions.has_taken("overlays")), (!then.contains("i + 1])"), is_taken), "{then} on {ty}");
    }
}

#[test]
fn edits_that_only_become_keys() {
    let kinds = [
        ("[int]", "i + j", "[j]", "[k * k % WEIGHT for k in 0..n]"),
        ("[int]", "1 - j", "[i * 30, 0]", "[k * k % WEIGHT - 1 for k in 0..n]"),
        ("str", "\"b\"", "xs[j]", "join([chars(\"abc .石\")[k * k % WEIGHT % 6] for k in 0..n], \"\")"),
        ("str", "ys[..j]", "\"ab\"", "join([chars(\"xo\")[k * k % WEIGHT % 2] for k in 0..n], \"\")"),
        ("[(int, int)]", "(j, i)", "[(i, 40)]", "[(k, k * k % WEIGHT) for k in 0..n]"),
        ("[[int]]", "[i] + ys[0]", "[[j]]", "[[k % WEIGHT; k % 3] for k in 0..n]"),
    ];
    let (mut taken, mut failed) = (0, 0);
    for seed in rounds(120) {
        let (mut random, (ty, item, one, start)) = (Rng::with_seed(seed), kinds[seed as usize % kinds.len()]);
        let edited = edit(&mut random, 3).replace('?', item).replace("ONE", one);
        let mut sessions = Sessions::against_plain(&format!(
            "game h(xs: {ty}) {{ lose }}
             game g(xs: {ty}, ys: {ty}, i, j) {{ move h({edited}) }}
             fn start(n) = {}
             fn built(xs: {ty}, ys: {ty}, i, j) {{ let edited = {edited}; [h(edited); int(len(edited) >= 0)] }}
             fn both(n, i, j) {{
               let (xs, ys) = (start(n), start(5)[1..])
               let listed = moves(g(xs, ys, i, j))
               (listed, listed == built(xs, ys, i, j))
             }}",
            start.replace("WEIGHT", pick(&mut random, &["2", "7", "37", "1000"]))
        ));
        for n in [3, 8, 14, 33, 70, 257] {
            failed +=
                u32::from(!sessions.agree_or_fail(&format!("both({n}, {}, {})", random.i64(-1..=n), random.i64(0..4))));
        }
        taken += u32::from(sessions.has_taken("splicing"));
    }
    assert!(taken > 80 && (30..3 * taken).contains(&failed), "{taken} {failed}");
}

//! The shortcuts of tables against the evaluator without them, on shapes and near misses of them.

use std::collections::HashMap;

use fastrand::Rng;
use sprague::{Options, Session};

use crate::{Sessions, pick, rounds};

const LISTS: &str = "let rising = [k * k / 9 + 2 for k in 0..40]\nlet mixed = [k * 37 % 101 + 1 for k in 0..30]";

/// A loop of splits of `t`, with one of many bounds and guards.
fn splits(random: &mut Rng) -> String {
    let (take, least) = (random.i64(0..4), random.i64(1..4) - i64::from(random.u8(..4) == 0));
    let total = format!("(n - {})", if least == 0 { take + 1 } else { take });
    let ranges = [
        "L..T",
        "L..=T - L",
        "L..=T / 2",
        "L..(T + 1) / 2",
        "L..T / 2",
        "reversed(L..=T - L)",
        "T / 2 + 1..=T - L",
        "L..=T >> 1",
        "L..T / 3",
        "step(L..T, 2)",
        "L..min(T, 40)",
        "L..min(T, 300)",
    ];
    let guards = [
        "",
        "",
        "",
        "",
        "",
        "if a != T - a",
        "if 2 * a < T",
        "if a <= T - a",
        "if not (a > T - a)",
        "if a != 7",
        "if a == T - a",
        "if L <= a < T - 1",
        "if a % 3 != 0",
        "if a < 3 or a > 9",
        "if n % 2 == 0",
        "if n != 280",
        "if n < 330",
        "if n > 300 and a > 2",
        "if 3 * a > T",
    ];
    let (range, guard) = (pick(random, &ranges), pick(random, &guards));
    let text = match random.u8(..21) {
        0 => format!("move g(b) + g(a) for a in {range} let b = T - a {guard}"),
        1 if !guard.is_empty() => {
            format!("for a in {range} {{ continue if not ({}); move g(a) + g(rest(T, a)) }}", &guard[3..])
        }
        3 if !guard.is_empty() => {
            format!("for a in {range} {{ break if not ({}); move g(a) + g(T - a) }}", &guard[3..])
        }
        2 => format!("move g(a) + g(T - a) + g(L) for a in {range} if n > 9 {guard}"),
        6 => format!("if n > 0 {{ var a = L; while a <= T - L {{ move g(a) + g(T - a) {guard}; a += 1 }} }}"),
        7 => format!(
            "if n > 0 {{ var (a, b) = (L, T - L); while a < b {{ move g(a) + g(b) {guard}; a += 1; b -= 1 }} }}"
        ),
        8 => format!("move g(max(a - 2, 0)) + g(max(L, T - a - 3)) for a in {range} if n > 5 {guard}"),
        9 => format!(
            "move g(if a < 3 {{ 0 }} else {{ a - 3 }}) + g(min(T - a, n - 4)) for a in {range} if n > 5 {guard}"
        ),
        10 => format!("move both(a, T - a) for a in {range} {guard}"),
        11 => format!("for a in {range} {{ let p = g(a); move p + g(T - a) {guard}; move sum([p, p]) if a == 5 }}"),
        12 => format!("move sum([g(a), g(T - a - t)]) for a in {range} for t in 0..=2 if a + t <= T {guard}"),
        13 => format!(
            "for a in {range} {{ for t in takes {{ break if a + t > T; continue if a == t; move g(a) + g(T - a - t) {guard} }} }}"
        ),
        14 => format!("move g(a) + g(b) for a in {range} for b in 1..n - 3 if a + b == T {guard}"),
        15 => format!("move g(b) + g(a) for (a, b) in [(a, T - a) for a in {range} {guard}]"),
        16 => format!(
            "if true {{ let ps = [(a, T - a) for a in {range}]; move g(a) + g(b) for (a, b) in ps {guard}; move g(0) if len(ps) == 9 }}"
        ),
        17 => format!("move g(min(a, b)) + g(max(a, b)) for a in {range} let b = T - a {guard}"),
        18 => format!("for (i, a) in enumerate([a for a in {range} {guard}]) {{ move g(a) + g(T - a) if i != 3 }}"),
        _ => format!("move g(a) + g(T - a) for a in {range} {guard}"),
    };
    text.replace('T', &total).replace('L', &least.to_string())
}

fn other_line(random: &mut Rng) -> String {
    let (small, late) = (random.i64(1..6), random.i64(200..380));
    let lines = [
        "move g(n - S) if n >= S",
        "move g(n - S) if n > S",
        "move g(n - k) for k in [S, 7] if k <= n",
        "move g(n - k) for k in S..=min(n, 30)",
        "move with n = n - k for k in takes if k <= n",
        "move nothing if n == S",
        "move nothing if n > S",
        "move g(S) if n > X",
        "move g(0) if n == X",
        "lose if n == X",
        "win if n == S - 1",
        "move victory if n == X",
        "move g(n - S) if n >= S and n % 2 == 1",
        "move g(n / 2) if n > 0",
        "move g(n - S) if X <= n < X + 9",
        "move g(k) for k in n / 2..n - 1",
        "move g(n - k * k) for k in 1..=isqrt(n)",
        "move g(n - k * (k + 1) / 2 - S) for k in 0..isqrt(n) if n > 9",
        "move g(k * k % 7 + k) for k in 0..n - 7",
        "move g(S) + g(n - 7) if n > 7",
        "move g(n - k) for k in rising if k <= n",
        "move g(n - k) for k in mixed if k < n",
        "move g(k) for k in mixed if n - k > S",
        "for k in rising { break if k > n; move g(n - k) }",
        "for k in mixed { break if n - k < 0; move g(n - k) }",
        "move g(n - k) for k in 1..=n if k * k <= n",
        "if n > 0 { var k = S; while k * k <= n { move g(n - k * k); k += 1 } }",
        "if n > 0 { var k = 0; while k < min(n, S) { k += 1; move g(n - k) } }",
        "if n > 0 { var k = n - 1; while true { break if 2 * k < n; move g(k); k -= S } }",
        "if n > 0 { var k = 1; while k < n { move g(n - k); k += k } }",
        "if n > 9 { var k = 1; while k < 4 { move g(n - k); k += 1 }; move g(n - 2 * k) }",
    ];
    pick(random, &lines).replace('S', &small.to_string()).replace('X', &late.to_string())
}

#[test]
fn take_and_break_games() {
    let mut proved = 0;
    for seed in rounds(100) {
        let mut random = Rng::with_seed(seed);
        let (splitting, others) = (random.usize(..3), random.usize(..3));
        let mut lines: Vec<String> = (0..splitting).map(|_| splits(&mut random)).collect();
        lines.extend((0..others.max(usize::from(splitting == 0))).map(|_| other_line(&mut random)));
        random.shuffle(&mut lines);
        let mut sessions = Sessions::against_plain(&format!(
            "{LISTS}\nlet takes = [2, 5, 7]\nfn rest(t, a) = t - a\nfn both(a, b) = g(a) + g(b)\ngame g(n) {{\n  {}\n}}",
            lines.join("\n  ")
        ));
        // Half of the games are first asked from the top. A heap that wins at once has no value, and shows as -1.
        sessions.all(if seed % 2 == 0 { "wins(g(520))" } else { "wins(g(0))" });
        sessions.all("[if wins(g(n)) and not any(not wins(g(n) + nim(k)) for k in 1..130) { -1 } else { sg(g(n)) } for n in 0..=520]");
        if seed % 4 == 0 && !lines.iter().any(|line| line.contains("win") || line.contains("victory")) {
            proved += usize::from(proof_holds(&mut sessions));
        }
    }
    assert!(proved >= 2, "only {proved} periods were proved");
}

/// Whether `guess` claims a proof, which must then hold on the plain evaluator beyond the cases that it saw.
fn proof_holds(sessions: &mut Sessions) -> bool {
    sessions.sessions[0].eval("guess sg(g(n)) for n in 0..30").unwrap();
    let report = sessions.sessions[0].take_output();
    if report.starts_with("# proved") {
        sessions.all(&format!("{report}\ncheck guessed(n) == sg(g(n)) for n in 0..=700"));
    }
    report.starts_with("# proved")
}

#[test]
fn loops_of_moves_on_two_heaps() {
    let lines = [
        "move with a = a - k for k in 1..=a",
        "move with b = k for k in 0..b",
        "move g(a - k, b - k) for k in 1..=min(a, b)",
        "move g(a - 2 * k, b + k - 1) for k in 1..=a / 2 if k < 2",
        "move g(a - k, b - 2 * k) for k in 1..=a if 2 * k <= b",
        "move g(k, b) + g(a - k, b) for k in 1..a",
        "move g(a, k) + g(a, b - 1 - k) for k in 0..b if k != a",
        "move g(k, b) + nim(k) for k in 0..a",
        "move g(k, k) for k in 0..min(a, b) if k + k != a",
        "win if a == 1 and b > 3",
        "move g(a, b - (k ^ 1) - 1) for k in 0..b - 1 if k < 30",
        "move g(a - k * k, b) for k in 1..=isqrt(a)",
        "move h(k) + g(a, b - k) for k in 1..=b",
        "move g(x, y + s - t) for x in a / 2..a for y in 1..b / 4 for s in 0..2 for t in 0..2",
        "move g(k, b) for k in a / 2..a",
        "move g(a, b - k) for k in 1..=min(b, 5 + a % 7)",
        "move g(k, b / 2) for k in a * a % 7..a",
        "move g(floor(a - k), b) + g(a - 1, floor(k - 9)) for k in 1..=min(a, b)",
    ];
    for seed in rounds(30) {
        let mut random = Rng::with_seed(seed);
        let body: Vec<&str> = (0..3).map(|_| pick(&mut random, &lines)).collect();
        let mut sessions = Sessions::against_plain(&format!(
            "fn floor(x) {{ let y = max(x, 0); return y }}\ngame h(n) {{ move h(k) for k in n / 2..n }}\ngame g(a, b) {{\n  {}\n}}",
            body.join("\n  ")
        ));
        sessions.all("sg(g(37, 41)); [sg(g(a, b)) for a in 2..45 for b in 0..45]");
    }
}

/// A search for a winning move stops at the same one, so it meets the same errors, and no others.
#[test]
fn long_loops_of_moves_for_outcomes() {
    let lines = [
        "move with a = a - k for k in 1..=a",
        "move with b = k for k in 0..b",
        "move with b = b - k for k in 1..=b if k > 11",
        "move g(a - k, b - 2 * k) for k in 1..=a if 2 * k <= b",
        "move g(a - k, min(2 * k, 90)) for k in 1..=min(a, b)",
        "move g(a, b - k * k) for k in 1..=b if k * k <= b",
        "move g(a, b - k) for k in many if k <= b",
        "move g(k, b) again for k in 0..a / 2",
        "move g(b, k) for k in a / 2..a if b < 70",
        "for k in 1..a { move g(a - k, b); move g(k, b / 2) }",
        "if a > 0 { var k = b; while k > 20 { move g(a - 1, k); k -= 3 } }",
        "draw if a == 5 and b % 7 == 0",
        "lose if (a + 3 * b) % 41 == 0",
        "left move g(a, k) for k in b / 2..b",
    ];
    for seed in rounds(24) {
        let mut random = Rng::with_seed(seed);
        let body: Vec<&str> = (0..3).map(|_| pick(&mut random, &lines)).collect();
        let many = "let many = [k * 37 % 311 + 1 for k in 0..300]";
        let mut sessions = Sessions::against_plain(&format!("{many}\ngame g(a, b) {{\n  {}\n}}", body.join("\n  ")));
        for position in ["g(a, b)", "misere(g(a, b))"] {
            sessions.all(&format!("[outcome({position}, left) for a in reversed(0..50) for b in reversed(0..90)]"));
        }
    }
    let trap = "game g(a, b) { lose if a == 30; lose if 1 / (a - 29) == 7; move g(a - k, b) for k in 1..=a }";
    let mut sessions = Sessions::against_plain(trap);
    sessions.expect("wins(g(500, 0))", true);
    sessions.refuses("wins(g(29, 0))", "division by zero");
}

/// Loops along lines, and loops that nearly are, under endings and guards that leave gaps in them.
#[test]
fn wins_marked_forwards() {
    let loops = [
        "move g(a - k, b) for k in 1..=a GUARD",
        "move g(a, k) for k in 0..b GUARD",
        "move g(a - k, b - k) for k in 1..=min(a, b, 20) GUARD",
        "move g(a - 2 * k, b + k - 1) for k in 1..=a / 2 if b < 9 GUARD",
        "move g(a - 1, b - 3 * k) for k in 0..=b / 3 if a > 0 GUARD",
        "move g(k, b) for k in max(0, a - 9, a / 2)..a GUARD",
        "move g(a + b - k, k) for k in b + 1..=a + b if k < 30 GUARD",
        "move g(a - k, b) again for k in 1..=a GUARD",
        "move g(a - k, b / 2) for k in 1..=a GUARD",
        "for k in 1..=b { break if k == a; move g(a, b - k) GUARD }",
        "for k in 1..=b { continue if k == a; move g(a, b - k) GUARD }",
        "if a > 2 { var c = a; for k in 1..=b { move g(c, b - k) GUARD; c = a - 1 } }",
    ];
    let guards = ["", "", "if k != 4", "if 2 * k < a or b == 3", "if not (k > b / 2)", "if k % 3 > 0", "if a == b"];
    let endings = [
        "",
        "",
        "lose if a == 7",
        "lose if a + b == 20 or a == 2 * b",
        "draw if b == 5 and a > 3",
        "lose if a * b == 12",
    ];
    let mut marked = 0;
    for seed in rounds(80) {
        let mut random = Rng::with_seed(seed);
        let line = |_| pick(&mut random, &loops).replace("GUARD", pick(&mut random, &guards));
        let mut lines: Vec<String> = (0..2).map(line).collect();
        lines.insert(random.usize(..=2), pick(&mut random, &endings).into());
        let mut sessions = Sessions::against_plain(&format!("game g(a, b) {{\n{}\n}}", lines.join("\n")));
        sessions.all("[(outcome(g(a, b)), outcome(misere(g(a, b)))) for a in 0..26 for b in 0..26]");
        marked += usize::from(sessions.sessions[1].shortcuts().contains(&("forward", true)));
    }
    assert!(marked >= 25, "only {marked} games were marked forwards");
}

/// Gains that follow the round in the ways that are scanned, and in some that are not.
#[test]
fn loops_of_moves_for_scores() {
    let lines = [
        "var t = 0; for k in 1..=min(2 * b + 1, 40 - a) { t += xs[a + k - 1]; move g(xs, a + k, max(b, k)) gain t }",
        "var t = b; for k in 1..=b { t -= xs[b - k]; move g(xs, a, b - k) gain t - 3 * k GUARD }",
        "var t = 5; for k in 0..99 { break if a + k >= 40; t = xs[a + k] + t; move g(xs, a + k + 1, b) gain 7 - t GUARD }",
        "var t = 0; for k in 1..=b { move g(xs, a, b - k) gain t GUARD; t += xs[k] }",
        "var t = 0; for k in 1..=b { continue if k == 2; t += xs[k]; move g(xs, a, b - k) gain t }",
        "var t = 0; for j in 0..2 { for k in 1..=b { t += xs[k]; move g(xs, a, b - k) gain t } }",
        "var t = 0; for k in 1..=b { t += xs[k]; move g(xs, a, b - k) gain t }; move g(xs, a, 0) gain t if b > 0",
        "var t = 0; for k in 1..=b / 2 { t += xs[2 * k]; move g(xs, a, b - k) gain t }",
        "move g(xs, a + k, b) gain xs[a + k] - xs[a] for k in 1..99 if a + k <= 40 GUARD",
        "move g(xs, k, b) gain xs[b] - ys[80 - 2 * k] for k in a + 1..=40 GUARD",
        "move g(xs, a + k, b - k) gain k for k in 1..=min(40 - a, b) GUARD",
        "move g(xs, a, k) for k in b / 2..b GUARD",
        "move g(xs, a, k) gain k * k % 7 for k in 0..b",
        "move g(xs, a, k) gain xs[k] again for k in 0..b",
        "move g(xs, a + 1, 0) gain xs[k] for k in 0..b if a < 40",
        "score 4e18 if a == 33 and b == 3",
    ];
    let (guards, mut scanned) = (["", "", "if k != 4", "if 2 * k < a", "if k % 3 > 0", "if k > 2"], 0);
    for seed in rounds(64) {
        let mut random = Rng::with_seed(seed);
        let chosen = [lines[seed as usize % lines.len()], pick(&mut random, &lines)];
        let body = chosen.map(|line| format!("if true {{ {} }}", line.replace("GUARD", pick(&mut random, &guards))));
        let rules =
            format!("game g(xs: [int], a, b) {{ score 0 if a > 40; {}; move g(xs, 41, 0) if a < 0 }}", body.join("; "));
        let mut sessions = Sessions::against_plain(&format!("let ys = [k * k * 31 % 57 - 20 for k in 0..81]\n{rules}"));
        sessions
            .all("score(g(ys[9..50], 0, 30)); [score(g(ys[9..50], a, b)) for a in reversed(0..=40) for b in 0..=30]");
        scanned += usize::from(sessions.sessions[1].shortcuts().contains(&("scans", true)));
    }
    assert!(scanned >= 32, "only {scanned} games were scanned");
    // The scores, the items, their sums and the rise of a gain each outgrow 32 bits, or nearly, while a table fills.
    for (item, gain) in
        [("9e6", "t"), ("1e7 * k", "xs[k]"), ("1", "xs[k] + 7e6 * n"), ("1", "9e6 * k"), ("-5e8", "xs[k]")]
    {
        let mut sessions = Sessions::against_plain(&format!(
            "let xs = [k * k % 11 + {item} for k in 0..=400]
             game g(n) {{ score n * 5e8 if n < 2; var t = 0; for k in 1..=n / 2 {{ t += xs[k]; move g(n - k) gain {gain} }} }}"
        ));
        sessions.all("[score(g(n)) for n in 0..=400]");
    }
    let mut sessions = Sessions::against_plain("let xs = 0..90\ngame g(n) { move g(n - k) gain xs[k] for k in 1..=n }");
    sessions.expect("score(g(89))", 89);
    sessions.refuses("score(g(90))", "the index 90 is out of range");
    let mut sessions = Sessions::against_plain(
        "game g(n) { score -9223372036854775800 if n == 0; move g(n - k) gain k for k in 1..=n }",
    );
    sessions.refuses("score(g(60))", "overflow");
}

/// A fixed parameter serves as a step or as a list of takes, as a constant does.
#[test]
fn fixed_parameters_as_steps() {
    let mut sessions = Sessions::against_plain(
        "game g(s, n) { move g(s, n - s * k) for k in 1..=n / s }
         game h(takes: [int], n) { move h(takes, n - k) for k in takes if k <= n }",
    );
    sessions.expect("all(sg(g(s, n)) == n / s for s in 1..4 for n in 0..300)", true);
    sessions.all("[sg(h([k * k + s for k in 0..30], n)) for s in 1..4 for n in 0..300]");
    Sessions::new("game g(s, n) { move g(s, n - s * k) for k in 1..=3 if s * k <= n }")
        .expect("sg(g(5, 1e18 + 12))", 2);
}

/// Each spelling gets the proof that makes a huge heap immediate. The values are Guy and Smith's.
#[test]
fn spellings_of_octal_games() {
    let (kayles, dawson) = ("[4, 1, 2, 8, 1, 4, 7, 2, 1, 8, 2, 7][n % 12]", "sg(octal(\"0.137\", n))");
    let games = [
        ("for t in 1..=2 { var a = 0; while a <= n - t { move g(a) + g(n - t - a); a += 1 } }", kayles),
        ("for t in 1..=2 { var a = 0; var b = n - t; while a <= b { move g(a) + g(b); a += 1; b -= 1 } }", kayles),
        ("move sum([g(i), g(n - i - t)]) for i in 0..n for t in 1..=2 if i + t <= n", kayles),
        ("for t in 1..=2 { for a in 0..=n - t { let rest = g(a) + g(n - t - a); move rest } }", kayles),
        ("move g(a) + g(b) for t in 1..=2 for a in 0..n for b in 0..n if a + b + t == n", kayles),
        ("for t in 1..=2 { move g(a) + g(b) for a in 0..=n for b in a..=n if n - t == a + b }", kayles),
        ("for t in 1..=2 { move g(a) + g(b) for (a, b) in [(k, n - t - k) for k in 0..=n - t] }", kayles),
        (
            "for t in 1..=2 { let pairs = [(k, n - t - k) for k in 0..=n - t]; move g(p.0) + g(p.1) for p in pairs }",
            kayles,
        ),
        ("for t in 1..=2 { move sum(g(x) for x in [a, n - t - a]) for a in 0..=n - t }", kayles),
        ("for t in 1..=2 { move g(min(a, b)) + g(max(a, b)) for a in 0..=n - t let b = n - t - a }", kayles),
        ("move g(max(0, i - 1)) + g(max(0, n - i - 2)) for i in 0..n", dawson),
        ("move g(if i > 0 { i - 1 } else { 0 }) + g(n - min(n, i + 2)) for i in 0..n", dawson),
    ];
    for (body, value) in games {
        let check = format!("check sg(g(n)) == {value} for n in 1e18..1e18 + 40");
        Sessions::new(&format!("game g(n) {{ {body} }}")).all(&check);
    }
}

#[test]
fn loops_become_runs() {
    let bodies =
        ["move g(n - k) for k in squares if k <= n", "var k = 1; while k * k <= n { move g(n - k * k); k += 1 }"];
    for (body, query) in bodies.into_iter().flat_map(|body| [(body, "sg"), (body, "wins")]) {
        let text = format!("let squares = [k * k for k in 1..300]; game g(n) {{ {body} }}; {query}(g(200))");
        assert!(Sessions::new(&text).sessions.iter().all(|it| it.shortcuts().contains(&("scans", true))), "{text}");
    }
}

/// The quick copy of this loop has a last round, which large heaps go past. It must not pass for a finite set of takes.
#[test]
fn a_while_loop_that_grows_with_the_heap_has_no_period() {
    let body = "let most = n * 262_144; var k = 1; while k * k * k <= most { move g(n - k) if k <= n; k += 1 }";
    Sessions::new(&format!("game g(n) {{ {body} }}")).refuses("sg(g(1e18))", "overflow");
}

/// Rows and columns that are long enough for vectors and for the transposed copy, with small values and with large.
#[test]
fn long_rows_and_columns() {
    let cuts = "move g(a, h) + g(w - a, h) for a in 1..w; move g(w, h - b) + g(w, b) for b in 1..=h / 2";
    for extra in ["win if w == 1 or h == 1", "lose if w + h == 77", "move g(k, h) for k in 1..w"] {
        let mut sessions = Sessions::against_plain(&format!("game g(w, h) {{ {extra}; {cuts} }}"));
        sessions.all("sg(g(110, 20)); [sg(g(w, h)) for w in 2..150 for h in 2..45]");
    }
}

/// Loopy games that fill much of a box, where the rest of it is harmless, an error, or a way out.
#[test]
fn boxes_of_positions_with_cycles() {
    for rest in
        ["", "lose if (a + b) % 2 == 1 and 1 / (a - 77) > 5", "move g(a + 1000, b) if (a + b) % 2 == 1 and a > 200"]
    {
        let jump = "move g((a * 7 + 2) % 300, (b * 11 + 4) % 300); move g((b + 2) % 300, a); move g((a + 1) % 300, (b + 1) % 300) if a % 3 > 0";
        let mut sessions = Sessions::against_plain(
            &format!("game g(a, b) {{ lose if a * b % 11 == 3; {rest}; {jump} }}").replace("; ;", ";"),
        );
        sessions.all("[outcome(g(a, b)) for a in 0..300 for b in step(a % 2..300, 2)]");
    }
}

/// The same with several tables, sides, extra turns, dead ends, moves to compounds, and nodes with very many edges.
#[test]
fn boxes_of_several_tables() {
    let cat = "move dog((a * 7 + 2) % 150, (b * 11 + 4) % 150) if a > 0; move cat((b + 2) % 150, a) if a > 0";
    let dog = "win if a * b % 13 == 3; move cat((a + 1) % 150, b * b % 150); move dog(b, (a + b) % 150)";
    let extras = [
        "move cat(a, (b + 7) % 150) again if a % 5 == 1",
        "left move dog((a + 3) % 150, b) if a > 0",
        "move nothing if a + b == 77",
        "draw if a == 9",
        "move dog(a + b, a) if a * b > 21_000",
        "if a == 140 and b > 146 { move dog(k % 150, k / 150) for k in many[a - 140] }",
    ];
    for extra in extras {
        let source = format!("let many = [0..5_000]\ngame cat(a, b) {{ {cat}; {extra} }}\ngame dog(a, b) {{ {dog} }}");
        let queries = ["cat(a, b)", "dog(a, b)", "misere(cat(a, b))"];
        let mut sessions = Sessions::against_plain(&source);
        for position in queries {
            sessions.all(&format!("[outcome({position}, left) for a in 0..150 for b in 0..150]"));
        }
    }
}

/// Deep descents, up and down, whose far ends are endings, errors, gaps and cycles.
#[test]
fn bottom_up_fills() {
    let games = [
        ("move g(n - k) for k in [1, 1 + popcount(n), 7] if k <= n", "sg(g(30_000)); sum(sg(g(n)) for n in 0..30_000)"),
        ("lose if n >= 30_000; move g(n + 1 + n % 3); move g(n + 4)", "sg(g(0)); [wins(g(n)) for n in -9..9]"),
        ("lose if n <= 9_000; move g(n - 1 - bit(n, 3) + 0 * (1 / (n - 5_000)))", "wins(g(30_000)); sg(g(30_000))"),
        (
            "lose if 20_000 <= n < 20_003; move g(n - 1 + 0 * (1 / (n - 15_000))); move g(n - 2) if n % 5 == 0",
            "sg(g(30_000))",
        ),
        (
            "move g(n - 1) if n > 0; move g(n + 3) if n % 4_001 == 7; move g(n - 3) if n > 2 and bit(n, 2) == 1",
            "outcome(g(20_000)); count(wins(g(n)) for n in 0..20_000)",
        ),
        (
            "score 3 if n <= 0; move g(n - 1) gain n % 7; move g(n - 2) gain n % 5 again",
            "score(g(30_000)); outcome(misere(g(99)))",
        ),
    ];
    for (body, queries) in games {
        Sessions::against_plain(&format!("game g(n) {{ {body} }}")).all(queries);
    }
    // Moves that add constants lead off each side of the box, and are not always made.
    let shifts = ["(0, 1)", "(1, 0)", "(1, 1)", "(1, -1)", "(0, 2)", "(3, -40)", "(0, 150)", "(2, 5)"];
    for seed in rounds(16) {
        let mut random = Rng::with_seed(seed);
        let line = |index| {
            let shift = if index == 0 { shifts[seed as usize % 4] } else { pick(&mut random, &shifts) };
            let guard = pick(&mut random, &["", "and b % 7 > 0", "and a > 2"]);
            format!(
                "if true {{ let (x, y) = {shift}; move g(a - x, b - y) gain a * b % 13 if a >= x and y <= b < 400 + y {guard} }}"
            )
        };
        let rules = format!("game g(a, b) {{ {} }}", (0..3).map(line).collect::<Vec<_>>().join("; "));
        let (rules, ask) = if seed % 2 == 0 { (rules, "score") } else { (rules.replace("gain a * b % 13", ""), "sg") };
        Sessions::against_plain(&rules)
            .all(&format!("{ask}(g(40, 300)); [{ask}(g(a, b)) for a in 0..42 for b in 0..400]"));
    }
    let coins = "game g(row: [int], i, j) { score 0 if i > j; move with i = i + 1 gain row[i]; move with j = j - 1 gain row[j] }";
    Sessions::against_plain(coins).all("score(g([i * i % 101 for i in 0..500], 0, 499))");
}

/// A fill leaves out the checks of what is added to a key, which must still overflow at either end of the integers.
#[test]
fn fills_near_the_ends_of_the_integers() {
    for (sign, end) in [("+", "9_223_372_036_854_775_807"), ("-", "-9_223_372_036_854_775_807")] {
        for (start, jump) in [(end, "16_000"), ("0", "9_223_372_036_854_775_000"), ("0", "2_305_843_009_213_693_952")] {
            let (back, reached) = if sign == "+" { ("-", "<=") } else { ("+", ">=") };
            let first = if start == "0" { start.to_string() } else { format!("({start} {back} 30_000)") };
            let mut sessions = Sessions::against_plain(&format!(
                "game g(n) {{
                   score 0 if n {reached} {first}
                   move g(n {back} 1) gain if n == {first} {sign} 15_000 {{ (n {sign} {jump}) % 7 }} else {{ 1 }}
                 }}"
            ));
            let has_answer = sessions.agree_or_fail(&format!("score(g({first} {sign} 29_500))"));
            assert_eq!(has_answer, jump.starts_with('2'), "{start} {sign} {jump}");
            assert!(sessions.has_taken("fills"), "{start} {sign} {jump}");
        }
    }
}

fn component(neighbours: &[u64], set: u64) -> u64 {
    let mut found = set & set.wrapping_neg();
    loop {
        let grown = (0..neighbours.len())
            .filter(|vertex| found >> vertex & 1 == 1)
            .fold(found, |all, vertex| all | neighbours[vertex] & set);
        if grown == std::mem::replace(&mut found, grown) {
            return found;
        }
    }
}

/// The Grundy value of Node Kayles, by the plain mex.
fn node_kayles(neighbours: &[u64], set: u64, memo: &mut HashMap<u64, u32>) -> u32 {
    let part = component(neighbours, set);
    if set == 0 || part != set {
        return if set == 0 {
            0
        } else {
            node_kayles(neighbours, part, memo) ^ node_kayles(neighbours, set ^ part, memo)
        };
    }
    if !memo.contains_key(&set) {
        let options = (0..neighbours.len()).filter(|vertex| set >> vertex & 1 == 1);
        let seen = options.fold(0u64, |seen, vertex| {
            seen | 1 << node_kayles(neighbours, set & !neighbours[vertex] & !(1 << vertex), memo)
        });
        memo.insert(set, seen.trailing_ones());
    }
    memo[&set]
}

/// The graphs are large enough for the pruned search to get its turn.
#[test]
fn pruned_search() {
    const RULES: &str = "
        fn components(adj: [int], set) {
          var (found, rest) = ([], set)
          while rest != 0 {
            var (part, fringe) = (0, rest & -rest)
            while fringe != 0 { part |= fringe & -fringe; fringe = (fringe | adj[trailing_zeros(fringe)] & rest) & ~part }
            found.push(part)
            rest ^= part
          }
          found
        }
        game g(adj: [int], set) {
          move sum(g(adj, part) for part in components(adj, set & ~adj[v] & ~(1 << v))) for v in 0..len(adj) if bit(set, v) == 1
        }";
    let mut large = 0;
    for seed in rounds(3) {
        let (mut random, mut neighbours) = (Rng::with_seed(seed), vec![0u64; 30]);
        for vertex in 0..45 {
            let (a, b) = (vertex % 30, if vertex < 30 { (vertex + 1) % 30 } else { random.usize(..30) });
            neighbours[a] |= 1 << b;
            neighbours[b] |= 1 << a;
        }
        let (mut session, mut memo, all) = (Session::new(), HashMap::new(), (1 << 30) - 1);
        let expected = node_kayles(&neighbours, all, &mut memo);
        large += usize::from(memo.len() > 10_000);
        let results = session.eval(&format!("{RULES}\nlet adj = {neighbours:?}\nsg(g(adj, {all}))")).unwrap();
        assert_eq!(results[0].to_string(), expected.to_string(), "{neighbours:?}");
        // What the pruned search has left in the tables must be right too.
        let mut sample: Vec<(u64, u32)> = memo.into_iter().filter(|(set, _)| set % 23 == 0).collect();
        sample.sort_unstable();
        session.eval(&format!("check sg(g(adj, set)) == value for (set, value) in {sample:?}")).unwrap();
    }
    assert!(large >= 3, "only {large} graphs had enough positions for the pruned search to take a turn");
}

/// The heaps are asked for in order, with gaps, again from another row, and with offsets that lead forwards.
#[test]
fn distant_moves_of_consecutive_heaps() {
    let bodies = [
        "move g(row, n - k * k) for k in 1..=isqrt(n)",
        "win if n == 37; move g(row, n - k * (k + 1) / 2) for k in 1..=isqrt(n); move g(0, n / 2) if row > 0",
        "move g(row, n - k) for k in rising if k <= n; move g(row, n - k) for k in mixed if k < n",
        "move g(row, n - k * k) for k in 1..isqrt(n); move g(row, k) for k in 0..n if row > 0",
        "move g(row, n - k * k) for k in 1..=isqrt(n) - n % 5; move g(row - 1, n + k * k) for k in 0..9 if row > 0",
    ];
    for body in bodies {
        let mut sessions = Sessions::against_plain(&format!("{LISTS}\ngame g(row, n) {{ {body} }}"));
        for heaps in ["38..500", "step(500..700, 3)", "reversed(600..900)"] {
            sessions.all(&format!("[sg(g(row, n)) for row in 0..2 for n in {heaps}]"));
        }
        assert!(sessions.has_taken("lookahead"), "{body}");
    }
}

/// The far ends of the lines lie straight, bent and in steps, and some keys beyond them are errors or lead back.
#[test]
fn strips_of_lines() {
    let bodies = [
        "if a <= b { move with b = b - 1 gain row[b]; move with a = a + 1 gain row[a] }",
        "if b > 0 { move with b = b - 1 gain row[a + b - 1]; move with a = a + 1, b = b - 1 gain row[a] }",
        "move with b = b + 1 gain 1 if b < 190; move with a = a + 2 gain row[a] if a < 190 - b / 2",
        "move with b = b - 1 gain 2 if b > 0; move with a = a + 1 gain row[a] if a < 20 + min(b, 60)",
        "move with b = b - 1 if b > 0; move with a = a + 1 gain 9 / (30 + b * b / 90 - a) if a < 20 + b * b / 90",
        "move with b = b - 1 if b > 0; move with a = a + 1 again if a < 50 + b % 7; move with a = a + 3, b = b + 9 gain 4 if a < 30 and a % 5 == 1",
        "move with b = b - 1 if b > 0; move with a = a + 1 if a < 90; move with a = a - 9 if a == 50 and b % 9 == 4",
    ];
    let mut taken = [0; 2];
    for (body, along_rows) in bodies.into_iter().flat_map(|body| [(body, false), (body, true)]) {
        // With the parameters exchanged, the lines go along the rows of the table.
        let parameters = if along_rows { "b, a" } else { "a, b" };
        let rules = format!(
            "let row = [i * i % 101 for i in 0..=400]\nfn at(a, b) = g({parameters})\ngame g({parameters}) {{ {body} }}"
        );
        let mut sessions = Sessions::against_plain(&rules);
        let ask = if body.contains("gain") { "score" } else { "outcome" };
        sessions.all(&format!("{ask}(at(0, 120)); [{ask}(at(a, b)) for a in 0..20 for b in a..120]"));
        // Whether an uneven strip is given up depends on the size of the solver's frames.
        taken[usize::from(along_rows)] +=
            u32::from(sessions.sessions.iter().any(|session| session.shortcuts().contains(&("strips", true))));
    }
    // Fewer are strips with the parameters exchanged, since a diagonal beside a column is none.
    assert!(taken[0] >= 5 && taken[1] >= 3, "{taken:?}");
}

/// Each line of a triangle is longer than the one before, so the first that is too deep is so only at its last key.
#[test]
fn a_triangle_of_any_size_is_a_strip() {
    for size in (500..1200).step_by(100) {
        let rules = "game g(a, b) { if a <= b { move g(a, b - 1) gain 1; move g(a + 1, b) gain 1 } }";
        let mut sessions = Sessions::with([Options::new()], rules);
        // Every line of play has one move more than the size.
        sessions.expect(&format!("score(g(0, {size}))"), 1);
        assert!(sessions.sessions[0].shortcuts().contains(&("strips", true)), "{size}");
    }
}

#[test]
fn a_triangle_is_a_strip_either_way_round() {
    for (parameters, start) in [("a, b", "0, 900"), ("b, a", "900, 0")] {
        let mut sessions = Sessions::against_plain(&format!(
            "let row = [i * i % 101 for i in 0..=900]
             game g({parameters}) {{ if a <= b {{ move with b = b - 1 gain row[b]; move with a = a + 1 gain row[a] }} }}"
        ));
        sessions.all(&format!("score(g({start}))"));
        assert!(sessions.sessions[0].shortcuts().contains(&("strips", true)), "{parameters}");
    }
}

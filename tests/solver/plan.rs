//! Each shortcut runs where it should, can be switched off, and is reported under one name.

use sprague::{Options, Session};

use crate::{Sessions, eager};

const HEAP: &str = "game g(n) { move g(a) + g(n - a) for a in 1..(n + 1) / 2 }";
const TAKE: &str = "game g(n) { move g(n - k) for k in 1..=2 if k <= n }";

/// A program that takes a shortcut under the usual thresholds.
fn program_for(shortcut: &str) -> String {
    let (rules, question) = match shortcut {
        "rewrites" => (TAKE, "sg(g(9))"),
        "packing" | "splicing" => ("game g(s: str) { move g(s[1..]) if s != \"\" }", "sg(g(\"abc\"))"),
        "matching" => ("game g(s: str) { move g(s[..i] + s[i + 2..]) for i in 0..len(s) - 1 if s[i..i + 2] == \"ab\" }", "sg(g(\"aababb\"))"),
        "overlays" => ("game g(xs: [int]) { for i in 0..3 if xs[i] > 0 { let ys = replace(xs, i, xs[i] - 1); move g(ys) if ys[0] != ys[1] } }", "sg(g([4, 2, 3]))"),
        "patches" => ("game g(xs: [int]) { for i in 1..3 if xs[i] > 0 { var ys = xs; ys[i] -= 1; ys[0] += 1; move g(ys) } }", "sg(g([4, 2, 3]))"),
        "repeats" => ("game g(xs: [int]) { move g(remove(xs, i)) for i in 0..len(xs) }", "sg(g([1, 1, 2]))"),
        "hoisting" => ("game g(xs: [int], n) { move g(xs, n - 1) if n > max(xs) }", "sg(g([3, 1], 9))"),
        "instances" => ("game g(s, n) { move g(s, n / s) if n > 0 }", "sum(sg(g(3, n)) for n in 0..5_000)"),
        "recycling" => ("game g(s, n) { move g(s, n - s) if n >= s }", "sum(sg(g(s, 99)) for s in 1..200)"),
        "sweeps" => ("game g(s: [int], n) { move g(s, n - k) for k in s if k <= n }", "sum(sg(g(s, 20)) for s in lists(3, 1..9))"),
        "sieve" => ("", "sum(len(divisors(n)) for n in 1..100)"),
        "windows" => ("game g(a, b) { move g(k, b) for k in 0..a; move g(a, k) for k in b / 2..b }", "sg(g(60, 99))"),
        "forward" => (
            "game g(a, b) { move g(k, b) for k in 0..a; move g(a, b - k) for k in 1..=b }",
            "count(wins(g(a, b)) for a in 0..60 for b in 0..60)",
        ),
        "layers" => ("game g(set, n) { move g(set | 1 << k, n ^ k ** 3) for k in 0..14 if bit(set, k) == 0 }", "sg(g(0, 0))"),
        "totals" | "bits" => ("game g(set, n) { move g(set | 1 << k, n + k ** 3) for k in 0..14 if bit(set, k) == 0 }", "sg(g(0, 0))"),
        "buckets" => ("game g(xs: [int]) { move g(replace(xs, i, x - 1)) for (i, x) in enumerate(xs) if x > 0 }", "sg(g([7, 7, 7, 7, 7, 1]))"),
        "batches" => ("game g(set) { move g(set ^ 1 << 3 * i) for i in 0..19 if bit(set, 3 * i) == 1 }", "sg(g((1 << 57) / 7))"),
        "lookahead" => ("game g(n) { move g(n - k * k) for k in 1..=isqrt(n) }", "sg(g(5_000))"),
        "scans" => ("game g(n) { move g(n - k * k) for k in 1..=isqrt(n) }", "sg(g(900))"),
        "splits" => ("game g(n) { move g(a) + g(n - a) for a in 1..n if 2 * a < n; move g(n / 3) if n > 0 }", "sg(g(600))"),
        "columns" => ("game g(a, b) { move g(k, b) + g(a - 1 - k, b) for k in 0..a; move g(a, b - 1) if b > 0 }", "sum(sg(g(a, 9)) for a in 0..150)"),
        "fills" => ("game g(n) { move g(n - k) for k in [1, 1 + popcount(n)] if k <= n }", "sg(g(20_000))"),
        "strips" => ("game g(a, b) { move g(a, b - 1) if b > 0; move g(a - 1, b) if a > 0 }", "sg(g(2_000, 90))"),
        "boxes" => (
            "game g(a, b) { lose if a * b % 11 == 3; move g((a * 7 + 2) % 200, (b * 11 + 4) % 200); move g((b + 2) % 200, a)
               move g((a + 1) % 200, (b + 1) % 200) if a % 3 > 0 }",
            "count(wins(g(a, b)) for a in 0..200 for b in 0..200)",
        ),
        "products" => (
            "game g(a, b) { lose if a == b; move g(b, (a * k + 1) % 199) for k in [2, 3, 5] }",
            "count(wins(g(a, b)) for a in 0..199 for b in 0..199)",
        ),
        "periods" => (TAKE, "sg(g(1000))"),
        "pruning" | "seeking" => ("game g(set) { move g(set ^ 1 << 4 * i) + nothing + nim(0) for i in 0..14 if bit(set, 4 * i) == 1 }", "sg(g(0x11111111111111))"),
        "alpha-beta" => ("import dots_and_boxes", "score(dots_and_boxes(2, 3))"),
        "deferring" | "playouts" => (
            "game g(b: [int], turn) {
               draw if 0 not in b
               for i in 0..len(b) if b[i] == 0 {
                 if 1 < i and b[i - 1] == turn and b[i - 2] == turn { move victory } else { move g(replace(b, i, turn), -turn) }
               }
             }",
            "outcome(g([0; 13], 1))",
        ),
        "parts" => ("import domineering", "wins(domineering(4, 6), left)"),
        "stand-ins" => ("import chomp", "sg(chomp(3, 4))"),
        "nim" => ("", "sg(nim(40)); wins(misere(nim(3) + nim(2)))"),
        "xor" => (HEAP, "wins(g(7) + g(9))"),
        "smith" => ("game g(n) { move g((n + 1) % 3); move nim(1) if n == 1 }", "outcome(g(0) + g(1))"),
        "values" => ("game g(n) { left move g(n - 1) if n > 0; right move g(n - 2) if n > 1 }", "wins(g(5) + g(4), right)"),
        "misere" => (HEAP, "wins(misere(g(13) + g(9)))"),
        "quotients" => ("", "wins(misere(octal(\"0.75\", 24) + octal(\"0.75\", 23)))"),
        "jia" => (HEAP, "wins(anti([g(5), g(8)]))"),
        "suspense" => (TAKE, "wins(every([g(3), g(4)]))"),
        "trees" => ("game g(n) { move g(n - k) gain k for k in [2, 3] if k <= n }", "score(g(9) + g(12))"),
        "threads" => ("fn slow(n) = sum(n * k % 7 for k in 0..100_000)", "check slow(n) >= 0 for n in 0..4_000"),
        other => panic!("the shortcut `{other}` has no test"),
    };
    format!("{rules}\n{question}")
}

#[test]
fn each_shortcut_runs_unless_it_is_switched_off() {
    for (name, _) in Session::new().shortcuts() {
        for jit in if ["threads", "batches"].contains(&name) { &[true][..] } else { &[true, false] } {
            let [on, off] = [&[][..], &[name]].map(|off| Options::new().jit(*jit).threads(2).strategy(false, off));
            let all = Sessions::with([on, off], &program_for(name));
            let is_taken = all.sessions.iter().map(|session| session.shortcuts().contains(&(name, true)));
            assert_eq!(is_taken.collect::<Vec<_>>(), [true, false], "`{name}`, with jit {jit}");
        }
    }
}

/// With a large option beside it, the pruned search gets a turn at the sum of two endless games.
#[test]
fn equal_parts_with_cycles_do_not_cancel() {
    let mut sessions = Sessions::new(
        "game g(set) {
           move g(-1) if set == -1
           if set == -2 { move g(0x111111111111111); move g(-1) + g(-1) }
           move g(set ^ 1 << 4 * i) for i in 0..15 if set > 0 and bit(set, 4 * i) == 1
         }",
    );
    sessions.expect("outcome(g(-2))", "draw");
    sessions.expect("best(g(-2))", "[g(-1) + g(-1)]");
}

fn report(options: Options, text: &str) -> String {
    let mut session = Session::with_options(options);
    session.eval(text).unwrap();
    session.take_output()
}

#[test]
fn explain_names_the_method_that_answered() {
    let cases = [
        (TAKE, "g(1e18)", "period proved"),
        (TAKE, "g(20)", "memoized search"),
        (HEAP, "g(20)", "Grundy values, by the mex"),
        (HEAP, "g(2000)", "rules recognised"),
        (HEAP, "g(20) + g(7)", "the Sprague-Grundy theorem"),
        ("", "octal(\"0.77\", 5000)", "period proved"),
        ("", "nim(7)", "Bouton's rule for Nim"),
        ("", "misere(nim(7))", "Bouton's rule for misère Nim"),
        ("", "misere(octal(\"0.75\", 1e18))", "misère quotient"),
        (TAKE, "misere(g(1e18))", "period proved"),
        ("game g(n) { move g((n + 1) % 3) }", "g(0)", "retrograde analysis"),
    ];
    for (rules, position, method) in cases {
        let text = report(Options::new(), &format!("{rules}\nexplain {position}"));
        assert!(text.contains(&format!("Method: {method}")), "{text}");
    }
    assert!(report(eager(), &format!("{HEAP}\nexplain g(9)")).contains("Method: pruned search"));
}

#[test]
fn a_period_is_proved_only_for_the_heap() {
    let rules = "game g(p, n) { move g(p, n - p) if n >= p; move g(p, n - 1) if n >= 1 }";
    let is_proved = |guess: &str| report(Options::new(), &format!("{rules}\n{guess}")).starts_with("# proved");
    assert!(is_proved("guess sg(g(6, n)) for n in 6..7"));
    assert!(!is_proved("guess sg(g(p, 6)) for p in 6..7"));
    assert!(!is_proved("guess sg(g(n, n)) for n in 6..7"));
    assert!(!is_proved("guess sg(g(6, min(n, 50))) for n in 0..30"));
    assert!(!is_proved("var p = 2\nfn next() { p += 1; true }\nguess sg(g(p, n)) for n in 0..30 if next()"));
}

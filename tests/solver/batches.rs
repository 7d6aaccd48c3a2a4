//! Options that are looked up together, against the evaluator, which looks each up as it comes.

use fastrand::Rng;

use crate::{Sessions, pick, rounds};

/// The keys are far apart, so that the table is hashed. A `MORE` stands for the further words of a key.
#[test]
fn random_moves_of_keys_of_any_length() {
    let lines = [
        "move g(far(n - k)MORE) for k in 1..=min(n, 3)",
        "move g(far(k)MORE) for k in 0..n if (k * k + n) % 7 > 2",
        "move g(far(k)MORE) + g(far(n - 2 - k)MORE) for k in 0..n - 1 if k % 3 != 1",
        "move g(far(n / 2)MORE) + g(far(n / 3)MORE) + g(far(n / 5)MORE) if n > 0",
        "move sum(g(far(k)MORE) for k in 0..n % 4)",
        "move g(far(n - 1)MORE) + other(n % 5) if n > 0",
        "move other(sg(g(far(n / 2)MORE)) % 4) if n > 0",
        "move nothing if n % 5 == 1",
    ];
    let (seeds, mut batched) = (rounds(40), 0);
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        let more = seed as usize % 5;
        let parameters: String = (0..more).map(|index| format!(", w{index}")).collect();
        let ending = pick(&mut random, &["", "", "lose if n % 11 == 4"]);
        let body = [lines[random.usize(..4)], pick(&mut random, &lines), pick(&mut random, &lines)].join("\n");
        let rules = format!(
            "fn far(n) = n << 40 | n
             game other(n) {{ move other(k) for k in 0..n }}
             game g(key{parameters}) {{ let n = key >> 40\n{ending}\n{body} }}"
        );
        let mut sessions = Sessions::against_plain(&rules.replace("MORE", &", n % 2".repeat(more)));
        sessions.all(&format!("[sg(g(far(n){})) for n in [5, 9, 20, 60, 45]]", ", 0".repeat(more)));
        batched += u64::from(sessions.has_taken("batches"));
    }
    assert!(2 * batched > seeds.end, "{batched}");
}

#[test]
fn values_that_outgrow_a_word() {
    let mut sessions = Sessions::against_plain("game g(s: [int]) { move g([k; k % 3 + 1]) for k in 0..s[0] }");
    sessions.all("check sg(g([n])) == n for n in 0..150");
    assert!(sessions.has_taken("batches"));
}

#[test]
fn options_that_win_at_once() {
    let mut sessions = Sessions::against_plain(
        "game g(s: str) {
           win if s == \"aba\"
           move g(s[..i] + s[i + 1..]) for i in 0..len(s) if s[i] != \"c\"
           move g(s[..i]) + g(s[i + 1..]) for i in 0..len(s) if s[i] == \"c\"
         }",
    );
    for text in ["ccccc", "abcab", "ababab", "aabcaba", "abacbabcab", "bbaabaacb"] {
        sessions.agree_or_fail(&format!("sg(g({text:?}))"));
        sessions.all(&format!("wins(g({text:?}) + g(\"cb\"))"));
    }
    assert!(sessions.has_taken("batches"));
}

/// After a failure the same table must go on giving right answers.
#[test]
fn errors_and_cycles_behind_an_option() {
    let rules = "game g(xs: [int]) {
          move g(replace(xs, i, x - 1)) for (i, x) in enumerate(xs) if x > 0
          move g(xs[1..] + [6 / (xs[0] - 7)]) if xs[0] == 7
          move g(reversed(xs)) if xs[1] == 8 or xs[0] == 1 and xs[1] == 9
        }";
    let mut sessions = Sessions::against_plain(rules);
    sessions.all("sg(g([3, 4, 5]))");
    assert!(sessions.has_taken("batches"));
    sessions.refuses("sg(g([8, 1, 2]))", "by zero");
    sessions.refuses("sg(g([2, 8, 2]))", "cycle");
    sessions.all("sg(g([6, 5, 6])); outcome(g([2, 8, 2]) + g([1, 1, 1]))");
}

#[test]
fn a_move_to_victory_keeps_a_body_out_of_batches() {
    let mut sessions = Sessions::against_plain(
        "game g(s: str) { move g(s[..i] + s[i + 1..]) for i in 0..len(s); move victory if s == \"b\" }",
    );
    sessions.all("[wins(g(s) + g(\"aa\")) for s in strings(5, \"ab\")]");
    assert!(!sessions.has_taken("batches"));
}

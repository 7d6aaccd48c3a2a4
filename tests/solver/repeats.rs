//! Loops that skip a round whose item equals the one before, against the evaluator that runs every round.

use fastrand::Rng;

use crate::{Sessions, pick, rounds};

/// The moves that are left tell the order of the items apart, and so does the score.
fn game(body: &str) -> String {
    format!(
        "let weights = [3, 3, 1, 4, 4, 0, 2, 2, 5]
         let few = [2, 2, 2]
         fn lowered(xs: [int], at) = sorted(replace(xs, at, xs[at] - 1))
         game g(xs: [int], fuel) {{
           score sum(x * (k + 1) for (k, x) in enumerate(xs)) % 7 if fuel == 0
           {body}
         }}"
    )
}

const QUESTION: &str = "[score(g(xs, fuel)) for xs in lists(4, 0..3) for fuel in 1..=2]";

#[test]
fn rounds_that_repeat_are_skipped() {
    for body in [
        "move g(remove(xs, i), fuel - 1) gain xs[i] for i in 0..len(xs)",
        "move g(remove(xs, i), fuel - 1) gain x * weights[i] for (i, x) in enumerate(xs)",
        "move g(lowered(xs, i), fuel - 1) for i in 1..len(xs) if xs[i] > 0",
        "for i in 0..len(xs) { var ys = xs; ys[i] += 1; move g(sorted(ys), fuel - 1) gain ys[i] }",
        "move g(sorted(replace(xs, i, k) + [k]), fuel - 1) for i in 0..len(xs) for k in 0..xs[i]",
        "move g(sorted([x for x in replace(xs, i, xs[i] - 1) if x > 0]), fuel - 1) for i in 0..len(xs)",
        "move g(remove(remove(xs, i), j) + [xs[i] + xs[j]], fuel - 1) for i in 0..len(xs) for j in 0..i",
        "move g(remove(remove(xs, i), j), fuel - 1) for i in 0..len(xs) for j in 0..len(xs) - 1",
        "for i in 0..len(xs) { break if xs[i] == 2; continue if xs[i] == 0; move g(remove(xs, i), fuel - 1) }",
    ] {
        let mut sessions = Sessions::against_plain(&game(body));
        sessions.all(QUESTION);
        assert!(sessions.has_taken("repeats"), "{body}");
    }
}

#[test]
fn rounds_that_nearly_repeat_are_run() {
    for body in [
        "move g(remove(xs, i), fuel - 1) gain i for i in 0..len(xs)",
        "move g(replace(xs, i, 0), fuel - 1) for i in 0..len(xs)",
        "move g(remove(xs, i), fuel - 1) gain xs[i - 1] for i in 1..len(xs)",
        "move g(sorted(replace(xs, i, 9)[1..]), fuel - 1) for i in 0..len(xs)",
        "move g([x + 1 for x in replace(xs, i, 0)], fuel - 1) for i in 0..len(xs)",
        "move g(sorted([x * k for (k, x) in enumerate(replace(xs, i, 5))]), fuel - 1) for i in 0..len(xs)",
        "for i in 0..len(xs) { let ys = replace(xs, i, 7); move g(sorted(ys), fuel - 1) gain ys[1] }",
        "var seen = 0; for i in 0..len(xs) { seen += 1; move g(remove(xs, i), fuel - 1) gain seen }",
        "var ys = xs; for i in 0..len(xs) { move g(remove(ys, i), fuel - 1); ys[0] += 1 }",
        "for i in 0..len(xs) { var ys = xs; for _ in 0..2 { move g(ys, fuel - 1); ys = replace(xs, i, 6) } }",
        "for i in 0..len(xs) { var ys = xs; ys[i] += 1; move g(ys, fuel - 1) }",
        "for i in 0..len(xs) { var ys = xs; ys[0] = 5; ys[i] += 1; move g(sorted(ys), fuel - 1) }",
        "for i in 0..len(xs) { var ys = xs; ys[0] = 5; move g(remove(ys, i), fuel - 1) }",
        "let last = len(xs) - 1; for i in 0..last { var ys = remove(xs, last); ys[0] = 5; move g(remove(ys, i), fuel - 1) }",
        "move g(remove(reversed(xs), i), fuel - 1) for i in 0..len(xs)",
    ] {
        let mut sessions = Sessions::against_plain(&game(body));
        sessions.all(QUESTION);
        assert!(!sessions.has_taken("repeats"), "{body}");
    }
}

#[test]
fn a_round_past_the_end_of_a_list_still_fails() {
    for body in [
        "move g(remove(xs, i), fuel - 1) for i in 0..=len(xs)",
        "move g(remove(remove(xs, 3), i), fuel - 1) for i in 0..len(xs)",
        "move g(remove(xs, i), fuel - 1) gain few[i] for i in 0..len(xs)",
        "let ys = xs[1..]; move g(remove(xs, i), fuel - 1) gain ys[i] for i in 0..len(xs)",
    ] {
        let mut sessions = Sessions::against_plain(&game(body));
        sessions.refuses("score(g([1, 1, 1, 1], 1))", "out of range");
        assert!(sessions.has_taken("repeats"), "{body}");
    }
}

#[test]
fn equal_characters_and_rows_repeat() {
    for (ty, weight, starts) in [
        ("str", "count(c == \"a\" for c in xs[i])", "[\"aabba\", \"abbb\"]"),
        ("[str]", "len(xs[i])", "[[\"a\", \"a\", \"bc\", \"bc\", \"de\"]]"),
    ] {
        let mut sessions = Sessions::against_plain(&format!(
            "game g(xs: {ty}) {{ for i in 0..len(xs) {{ move g(remove(xs, i)) if ({weight} + len(xs)) % 3 != 0 }} }}"
        ));
        sessions.all(&format!("[(sg(g(xs)), wins(misere(g(xs))), len(moves(g(xs)))) for xs in {starts}]"));
        assert!(sessions.has_taken("repeats"), "{ty}");
    }
}

fn random_list(random: &mut Rng, depth: u32) -> String {
    let forms = [
        "remove(L, I)",
        "remove(xs, I)",
        "replace(xs, I, ITEM)",
        "sorted(replace(L, I, ITEM))",
        "sorted(L)",
        "sorted(L)",
        "(L + [ITEM])",
        "[x % 2 + ITEM for x in L if x != 1]",
    ];
    let form = if depth == 0 { "xs" } else { pick(random, &forms) };
    let form = form.replace("ITEM", pick(random, &["0", "xs[i]", "xs[j] + 1"])).replace('I', pick(random, &["i", "j"]));
    if depth == 0 { form } else { form.replace('L', &random_list(random, depth - 1)) }
}

#[test]
fn random_edits_in_two_loops() {
    let mut taken = 0;
    for seed in rounds(60) {
        let mut random = Rng::with_seed(seed);
        let (list, inner) =
            (random_list(&mut random, 1 + seed as u32 % 3), pick(&mut random, &["0..i", "0..2", "0..3", "i + 1..3"]));
        let mut sessions =
            Sessions::against_plain(&game(&format!("move g({list}, fuel - 1) for i in 0..3 for j in {inner}")));
        let is_answered = sessions.agree_or_fail("[score(g(xs, 1)) for xs in lists(5, 0..3)]");
        taken += u32::from(is_answered && sessions.has_taken("repeats"));
    }
    assert!(taken >= 15, "{taken}");
}

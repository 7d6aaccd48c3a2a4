//! Formulas are found on a small range and then held against brute force on five times that range.

mod games;

use games::{GRIDS, SEQUENCES};

use super::*;

struct Samples {
    names: Vec<String>,
    kind: Kind,
    points: Vec<Case>,
}

const KINDS: [Kind; 3] = [Kind::Int, Kind::Bool, Kind::Outcome];

/// Grundy values as they are, or as whether the mover wins.
fn seen_as(kind: Kind, value: i64) -> i64 {
    match kind {
        Kind::Int => value,
        Kind::Bool => i64::from(value != 0),
        Kind::Outcome => 2 * i64::from(value != 0),
    }
}

fn sequence(kind: Kind, places: impl Iterator<Item = i64>, value: impl Fn(i64) -> i64) -> Samples {
    Samples { names: vec!["n".into()], kind, points: places.map(|n| ([n, 0], value(n))).collect() }
}

fn heaps(kind: Kind, values: &[i64], first: usize, last: usize) -> Samples {
    sequence(kind, first as i64..=last as i64, |n| seen_as(kind, values[n as usize]))
}

fn grid(kind: Kind, values: &[Vec<i64>], first: usize, last: usize) -> Samples {
    let pairs = (first..=last).flat_map(|a| (first..=last).map(move |b| (a, b)));
    let points = pairs.map(|(a, b)| ([a as i64, b as i64], seen_as(kind, values[a][b]))).collect();
    Samples { names: vec!["a".into(), "b".into()], kind, points }
}

fn formula_for(samples: &Samples) -> Option<Expr> {
    let cases = Cases::new(samples.names.clone(), samples.kind, samples.points.clone());
    find(&cases, &Stop::default()).unwrap().map(|formula| formula.body)
}

#[track_caller]
fn assert_gives(name: &str, body: &Expr, samples: &Samples) {
    let wrong = samples.points.iter().find(|&&(point, value)| body.at_given(point, &|_| None) != Some(value));
    assert_eq!(wrong, None, "{name}: {}", printing::text(body, &samples.names));
}

#[track_caller]
fn assert_extends(name: &str, shown: &Samples, larger: &Samples) {
    assert_gives(name, &formula_for(shown).unwrap_or_else(|| panic!("{name}: nothing as {:?}", shown.kind)), larger);
}

/// The formula with its description, or what was noticed.
fn printed(samples: &Samples) -> String {
    let (cases, stop) = (Cases::new(samples.names.clone(), samples.kind, samples.points.clone()), Stop::default());
    match find(&cases, &stop).unwrap() {
        Some(found) => format!("{} # {}", printing::text(&found.body, &samples.names), found.description),
        None => notice(&cases, &stop).unwrap().join("; "),
    }
}

#[test]
fn formulas_for_heaps_hold_on_five_times_the_range() {
    for &(name, first, last, solve) in SEQUENCES {
        let values = solve(5 * last);
        for kind in KINDS {
            assert_extends(name, &heaps(kind, &values, first, last), &heaps(kind, &values, first, 5 * last));
        }
    }
}

#[test]
fn formulas_for_pairs_hold_on_five_times_the_range() {
    for &(name, first, last, solve) in GRIDS {
        let values = solve(5 * last);
        for kind in [Kind::Int, Kind::Outcome] {
            assert_extends(name, &grid(kind, &values, first, last), &grid(kind, &values, first, 5 * last));
        }
    }
}

#[test]
fn lost_pairs_are_found_on_squares_and_triangles() {
    let games = [(games::wythoff(60, 1), 12), (games::wythoff(100, 2), 20), (games::euclid(100, 0), 20)];
    for (values, last) in games {
        let (mut shown, mut larger) = (grid(Kind::Bool, &values, 0, last), grid(Kind::Bool, &values, 0, 5 * last));
        assert_extends("square", &shown, &larger);
        shown.points.retain(|([a, b], _)| b <= a);
        larger.points.retain(|([a, b], _)| b <= a);
        assert_extends("triangle", &shown, &larger);
    }
}

#[test]
fn unsolved_games_have_no_formula() {
    for values in [games::grundys_game(8000), games::octal(8000, &[6]), games::subtract_a_square(8000)] {
        for last in [30, 32, 33, 40, 49, 100, 200, 269, 1000, 8000] {
            for kind in [Kind::Int, Kind::Bool] {
                assert_eq!(formula_for(&heaps(kind, &values, 0, last)), None, "to {last} as {kind:?}");
            }
        }
    }
}

#[test]
fn random_data_has_no_formula() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..40 {
        let kind = KINDS[round % 3];
        let values: Vec<Vec<i64>> = (0..12).map(|_| (0..100).map(|_| random.i64(0..4)).collect()).collect();
        let samples =
            if round % 8 == 0 { grid(kind, &values, 0, 11) } else { heaps(kind, &values[0], 0, 20 + 2 * round) };
        assert_eq!(formula_for(&samples), None, "round {round}");
    }
}

#[test]
fn exceptions_that_thin_out_are_not_taken_to_have_ended() {
    let value = |n: i64| n % 5 + i64::from([3, 9, 27, 81].contains(&n));
    assert_eq!(formula_for(&sequence(Kind::Int, 0..=240, value)), None);
}

#[test]
fn ranges_may_start_anywhere_and_have_gaps() {
    let value = |n: i64| n.div_euclid(3) * 2 + n.rem_euclid(3).pow(2);
    let ranges: [fn(i64) -> i64; 5] = [|k| k - 30, |k| 1000 - k, |k| 7 * k, |k| k + k / 4, |k| 10_i64.pow(18) + k];
    for place in ranges {
        let samples = |count| sequence(Kind::Int, (0..count).map(place), value);
        assert_extends("a rise of 2", &samples(60), &samples(300));
    }
}

#[test]
fn recursive_and_listed_formulas_reach_the_largest_heaps() {
    let thirds = formula_for(&heaps(Kind::Int, &games::taking(100, |n, k| k <= n / 3), 0, 100)).unwrap();
    assert!(thirds.at_given([10_i64.pow(18), 0], &|_| None).is_some());
    // The 87th Fibonacci number, from OEIS A000045.
    let fibonacci = 679_891_637_638_612_258;
    let wins = formula_for(&heaps(Kind::Bool, &games::fibonacci_nim(100, 2), 1, 100)).unwrap();
    assert_eq!([wins.at([fibonacci, 0]), wins.at([fibonacci + 1, 0])], [Some(0), Some(1)]);
}

#[test]
fn outcomes_with_draws_are_found() {
    let rules: [fn(i64) -> i64; 2] =
        [|n| [0, 2, 1, 1, 2][n as usize % 5], |n| if n % 3 == 0 { 1 } else { 2 * i64::from(n.count_ones() % 2) }];
    for rule in rules {
        assert_extends("draws", &sequence(Kind::Outcome, 0..200, rule), &sequence(Kind::Outcome, 0..1000, rule));
    }
}

#[test]
fn formulas_print_as_they_are_typed() {
    assert_eq!(
        printed(&heaps(Kind::Int, &games::laskers_nim(40), 0, 40)),
        "if n == 0 { 0 } else { n + [-1, 0, 0, 1][n % 4] } # period 4 with a rise of 4 from n = 1"
    );
    assert_eq!(
        printed(&heaps(Kind::Bool, &games::talent_show(200), 1, 200)),
        "n & 0x5555555555555555 == 0 # a function of the binary digits"
    );
    let (n, names) = (|| Expr::variable(0), ["left".to_owned()]);
    let nested = n() - (n() - 1) / (n() * 2) + n().with(Binary::Xor, n() + 1).with(Binary::BitAnd, -3);
    let body = Expr::choose(!n().among(vec![1, 2]), nested, i64::MIN.into());
    assert_eq!(
        printing::text(&body, &names),
        "if left not in [1, 2] { (left - (left - 1) / (2 * left) + ((left ^ (left + 1)) & -3)) } \
         else { (-9223372036854775807 - 1) }"
    );
}

#[test]
fn arithmetic_is_that_of_the_language() {
    assert_eq!([Binary::Divide.evaluate(-7, 2), Binary::Remainder.evaluate(-7, 2)], [Some(-4), Some(1)]);
    assert_eq!([Binary::Divide.evaluate(7, -2), Binary::Remainder.evaluate(7, -2)], [Some(-4), Some(-1)]);
    assert_eq!([Binary::Divide.evaluate(i64::MIN, -1), Binary::ShiftLeft.evaluate(1, 64)], [None, None]);
    // Turning Corners has the products of nimbers as its Grundy values (Winning Ways, chapter 14).
    let mut products = [[0; 20]; 20];
    for (a, b) in (0..20).flat_map(|a| (0..20).map(move |b| (a, b))) {
        let corners = (0..a).flat_map(|x| (0..b).map(move |y| (x, y)));
        let options: Vec<i64> = corners.map(|(x, y)| products[x][b] ^ products[a][y] ^ products[x][y]).collect();
        products[a][b] = (0..1024).find(|value| !options.contains(value)).unwrap();
        assert_eq!(Binary::NimMultiply.evaluate(a as i64, b as i64), Some(products[a][b]));
    }
}

#[test]
fn proved_periods_are_reduced_to_the_least() {
    // Kayles has period 12 from 71 (OEIS A002186).
    let kayles = games::octal(400, &[7, 7]);
    assert_eq!(periodic_formula("n", Kind::Int, 0, &kayles, 100, 36).1, "period 12 from n = 71");
    let (body, _) = residues::proved("n", Kind::Int, 5, &kayles[5..141], 100);
    assert_gives("Kayles", &body, &heaps(Kind::Int, &kayles, 5, 400));
    let outcomes: Vec<i64> = kayles.iter().map(|&value| seen_as(Kind::Outcome, value)).collect();
    let (formula, description) = periodic_formula("k", Kind::Outcome, 0, &outcomes, 71, 12);
    assert_eq!(formula, "fn guessed(k) = if k != 0 { win } else { lose }");
    assert_eq!(description, "constant from k = 1");
    assert_eq!(periodic_formula("n", Kind::Bool, 1, &[1, 1, 0, 1, 1, 0, 1], 1, 6).0, "fn guessed(n) = n % 3 != 0");
    assert_eq!(periodic_formula("n", Kind::Outcome, 0, &[2], 0, 1).0, "fn guessed(n) = win");
}

#[test]
fn what_is_noticed_is_true() {
    // The values of subtract-a-square first leave their period at 25 (OEIS A014586).
    let noticed = printed(&heaps(Kind::Int, &games::subtract_a_square(29), 0, 29));
    assert!(noticed.contains("the values run from 0 to 5"), "{noticed}");
    assert!(noticed.contains("period 5 holds at first, and fails at n = 25"), "{noticed}");
    assert!(printed(&sequence(Kind::Int, 0..3, |n| n)).contains("too few cases"));
    assert!(printed(&grid(Kind::Int, &games::wythoff(11, 1), 0, 11)).contains("symmetric in a and b"));
}

#[test]
fn extreme_numbers_cause_no_overflow() {
    let mut random = fastrand::Rng::with_seed(3);
    let extremes = [i64::MIN, i64::MIN + 1, -1, 0, 1, i64::MAX - 1, i64::MAX];
    for round in 0..60 {
        let axis = |random: &mut fastrand::Rng, count: i64| -> Vec<i64> {
            let (start, step) =
                [(i64::MIN, 1), (i64::MAX - count, 1), (i64::MIN, u64::MAX / count as u64), (0, 1)][random.usize(..4)];
            (0..=count as u64).map(|k| start.wrapping_add_unsigned(k * step)).collect()
        };
        let (rows, columns) = if round % 4 == 0 {
            (axis(&mut random, 7), axis(&mut random, 7))
        } else {
            (axis(&mut random, 40), vec![0])
        };
        let cycle: Vec<i64> = (0..[1, 2, 3, 64][random.usize(..4)]).map(|_| extremes[random.usize(..7)]).collect();
        let points = rows.iter().flat_map(|&a| columns.iter().map(move |&b| [a, b]));
        let points =
            points.zip(cycle.iter().cycle()).map(|(point, value)| (point, value.wrapping_add(point[0] * (round % 2))));
        let names = ["a", "b"][..columns.len().min(2)].iter().map(|&name| name.into()).collect();
        let samples = Samples { names, kind: Kind::Int, points: points.collect() };
        match formula_for(&samples) {
            Some(body) => assert_gives("extremes", &body, &samples),
            None => assert!(!printed(&samples).is_empty()),
        }
    }
}

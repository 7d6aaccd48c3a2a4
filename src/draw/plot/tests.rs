use super::raster::{Bins, Raster};
use super::scale::LOST;
use super::*;
use crate::data::{Data, Outcome, Side};
use crate::draw::samples::{COLOR, PLAIN, rows, sequence, square, without_color};
use crate::draw::text::width;

fn raster(cases: &Rows, most: usize) -> Raster {
    let Figure::HeatMap(cases) = Plot::new(cases).unwrap().figure else { panic!("two variables give a heat map") };
    Raster::new(&cases, Bins::new(&cases.variables[0], most), Bins::new(&cases.variables[1], most))
}

fn labels(axis: &Axis, count: f64) -> Vec<String> {
    axis.ticks(count, |_| 1.0).into_iter().map(|tick| tick.label).collect()
}

#[test]
fn ticks_are_round_and_exact() {
    assert_eq!(labels(&Axis::covering([-7, 93], 1), 6.0), ["0", "20", "40", "60", "80"]);
    assert_eq!(labels(&Axis::covering([-3, 1], 4), 5.0), ["-3/4", "-1/2", "-1/4", "0", "1/4"]);
    assert_eq!(labels(&Axis::covering([7], 1), 100.0), ["7"]);
    assert_eq!(labels(&Axis::covering([i64::MIN, i64::MAX].map(i128::from), 1), 5.0), ["-5e18", "0", "5e18"]);
    let top = Axis::covering([i64::MAX - 1, i64::MAX].map(i128::from), 1);
    assert_eq!(labels(&top, 5.0), ["9223372036854775806", "9223372036854775807"]);
    assert_eq!(top.place(i64::MAX.into()), 0.75);
}

#[test]
fn the_first_variable_runs_across_and_the_second_up() {
    let mut cases = square(3, |a, b| Data::Bool((a, b) != (2, 0)));
    cases.rows.remove(2);
    let text = Plot::new(&cases).unwrap().terminal(PLAIN);
    assert_eq!(text.lines().skip(2).take(3).collect::<Vec<_>>(), ["2 ┤  ····", "1 ┤······", "0 ┤····██"]);
}

#[test]
fn points_lie_on_the_line_of_their_label() {
    let cases = sequence(0..3, |n| Data::Value(["1/2", "-3/4", "0"][n as usize].into()));
    let text = Plot::new(&cases).unwrap().terminal(PLAIN);
    let braille = |line: &&str| line.contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c));
    let marked: Vec<_> = text.lines().filter(braille).map(|line| line.split_whitespace().next().unwrap()).collect();
    assert_eq!(marked, ["1/2", "0", "-3/4"]);
}

/// By Wythoff's theorem, the lost positions are (floor(k phi), floor(k phi) + k) and their mirror images.
#[test]
fn merging_cells_keeps_every_lost_position_of_wythoff() {
    let lost = |a: i64, b: i64| a.min(b) == ((a - b).abs() as f64 * (1.0 + 5f64.sqrt()) / 2.0) as i64;
    let raster = raster(&square(500, |a, b| Data::Bool(!lost(a, b))), 50);
    for (index, cell) in (0..).zip(&raster.cells) {
        let (a, b) = (index % 50 * 10, (49 - index / 50) * 10);
        assert_eq!(*cell == Some(LOST), (0..100).any(|k| lost(a + k / 10, b + k % 10)));
    }
}

#[test]
fn merging_cells_keeps_the_share_of_common_lost_positions() {
    let raster = raster(&square(200, |a, b| Data::Int((a + b) % 2)), 50);
    let lost = raster.cells.iter().filter(|cell| **cell == Some(LOST)).count();
    assert!((1100..1400).contains(&lost), "{lost} of 2500");
}

#[test]
fn noise_gives_a_small_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let grid = square(500, |_, _| Data::Int(random.i64(..)));
    for cases in [grid, sequence(0..100_000, |_| Data::Int(random.i64(..)))] {
        assert!(Plot::new(&cases).unwrap().svg().len() < 2_500_000);
    }
}

#[test]
fn extreme_cases_fit_the_screen_and_have_finite_coordinates() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..600 {
        let [x, y, z] = [(); 3].map(|()| (random.choice([0, 1, i64::MIN, i64::MAX]).unwrap(), random.u32(..=64)));
        let (kind, variables) = (random.u8(..5), &["a", "b"][..random.usize(1..=2)]);
        let count = random.choice([1, 2, 5, 100]).unwrap();
        let mut near = |(center, shift): (i64, u32)| center ^ random.u64(..).unbounded_shr(shift) as i64;
        let case = |_| {
            let number = near(z);
            let result = match kind {
                0 => Data::Outcome([Outcome::Lose, Outcome::Draw, Outcome::Win][number.rem_euclid(3) as usize]),
                1 => Data::Side(if number % 2 == 0 { Side::Left } else { Side::Right }),
                2 => Data::Value(format!("{number}/{}", 1i64 << number.rem_euclid(63))),
                _ => Data::Int(number),
            };
            [x, y][..variables.len()].iter().map(|&range| Data::Int(near(range))).chain([result]).collect()
        };
        let plot = Plot::new(&rows(variables, &["f"], (0..count).map(case))).unwrap();
        for screen in [PLAIN, COLOR, Screen { width: 0, color: true }, Screen { width: usize::MAX, color: false }] {
            let text = without_color(&plot.terminal(screen));
            assert!(text.ends_with('\n'));
            assert!(screen.width == 0 || kind == 2 || text.lines().all(|line| width(line) <= screen.width), "{text}");
        }
        let svg = plot.svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

#[test]
fn text_stays_text() {
    let hostile = "</text><a b='\"'>&\x1b[2J\0\u{ffff}";
    let plot = Plot::new(&rows(&[hostile], &[hostile], [vec![Data::Int(0), Data::Str(hostile.into())]])).unwrap();
    let svg = plot.svg();
    assert!(svg.contains("&lt;/text&gt;&lt;a b=&apos;&quot;&apos;&gt;&amp;\\u{1b}[2J\\u{0}\u{fffd}"));
    assert!(!svg.contains("<a") && !svg.contains(['\0', '\x1b', '\u{ffff}']));
    assert!(!plot.terminal(PLAIN).contains(['\0', '\x1b']));
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let refused = [
        (sequence(0..0, Data::Int), "no cases"),
        (sequence(0..13, |n| Data::Value(format!("*{n}"))), "such as *0"),
        (rows(&[], &["1"], [vec![Data::Int(1)]]), "one or two `for` variables"),
        (rows(&["n"], &["n", "n"], []), "one expression"),
        (rows(&["s"], &["1"], [vec![Data::Str("a".into()), Data::Int(1)]]), "`s` is \"a\""),
    ];
    for (cases, expected) in refused {
        let message = Plot::new(&cases).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_thermograph_has_positive_values_on_the_left() {
    let left = [(2.0, -1.0), (2.0, 0.0), (0.5, 1.5)];
    let plot = Plot::thermograph("{2|-1}", "1/2", "3/2", &left, &[(-1.0, -1.0), (-1.0, 0.0), (0.5, 1.5)]);
    let Figure::Thermograph(walls) = &plot.figure else { panic!("a thermograph is one") };
    assert!(walls.left[0].0 < walls.mast[0].0 && walls.mast[0].0 < walls.right[0].0);
    assert!(plot.terminal(PLAIN).contains("mean 1/2, temperature 3/2"));
}

#[test]
fn a_thermograph_may_be_only_a_mast() {
    for wall in [&[][..], &[(3.0, -1.0)], &[(9e18, -1.0), (9e18, 9e18)], &[(f64::NAN, f64::INFINITY)]] {
        let plot = Plot::thermograph("3", "3", "-1", wall, wall);
        assert!(!plot.svg().contains("NaN"));
        assert!(plot.terminal(PLAIN).contains(['⡇', '⢸']));
    }
}

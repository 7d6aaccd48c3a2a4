use super::*;
use crate::draw::samples::{COLOR, PLAIN, rows, sequence, square, without_color};

/// The text after the bar on each line that has one, split into words.
fn body(table: &str) -> Vec<Vec<&str>> {
    table.lines().filter_map(|line| Some(line.split_once('│')?.1.split_whitespace().collect())).collect()
}

#[test]
fn columns_align_by_display_width_and_escape_controls() {
    let case = |name: &str, number| vec![Data::Str(name.into()), Data::Int(number), Data::Bool(number > 0)];
    let cases = rows(&["s"], &["n", "p"], [case("尼姆游戏", 5), case("a\n\x1b", -120), case("e\u{301}", 7)]);
    let expected = [
        "s             n  p",
        "─────────  ────  ─────",
        "尼姆游戏      5  true",
        "a\\n\\u{1b}  -120  false",
        "e\u{301}             7  true",
    ];
    assert_eq!(table(&cases, PLAIN).lines().collect::<Vec<_>>(), expected);
    assert_eq!(without_color(&table(&cases, COLOR)), table(&cases, PLAIN));
}

#[test]
fn no_cases_says_so() {
    assert_eq!(table(&square(0, |_, _| Data::Int(0)), PLAIN), "a  b  f(a, b)\n─  ─  ───────\n(no cases)\n");
}

#[test]
fn a_grid_leaves_gaps_and_marks_lost_positions() {
    let mut cases = square(3, |a, b| Data::Int(a ^ b));
    cases.rows.retain(|row| as_int(&row[0]) <= as_int(&row[1]));
    cases.rows.reverse();
    let expected =
        ["f(a, b)", "a \\ b │ 0  1  2", "──────┼─────────", "    0 │[0] 1  2", "    1 │   [0] 3", "    2 │      [0]"];
    assert_eq!(table(&cases, PLAIN).lines().collect::<Vec<_>>(), expected);
    assert_eq!(table(&cases, COLOR).matches("\x1b[1m\x1b[31m0").count(), 3);
}

#[test]
fn a_wide_grid_comes_in_bands_that_hold_every_case() {
    let text = table(&square(60, |a, b| Data::Int(10_000 + 60 * a + b)), PLAIN);
    assert!(text.lines().all(|line| width(line) <= PLAIN.width));
    let mut shown: Vec<i64> = body(&text).concat().iter().flat_map(|word| word.parse()).collect();
    shown.retain(|&number| number >= 10_000);
    shown.sort_unstable();
    assert_eq!(shown, Vec::from_iter(10_000..13_600));
}

#[test]
fn cases_that_a_grid_would_hide_or_dilute_get_columns() {
    let case = |a, b, value| [a, b, value].map(Data::Int).to_vec();
    for cases in [vec![case(1, 1, 5), case(1, 1, 6)], (0..1000).map(|n| case(n, n, n)).collect()] {
        let count = cases.len();
        assert_eq!(table(&rows(&["a", "b"], &["f"], cases), PLAIN).lines().count(), count + 2);
    }
}

#[test]
fn a_wrapped_sequence_shows_its_period() {
    for period in 2..=34 {
        let text = table(&sequence(0..400, |n| Data::Int(if n < 50 { n % 7 } else { (n % period).min(9) })), PLAIN);
        let lines = body(&text);
        assert_eq!(lines[1].len() as i64 % period, 0, "{text}");
        assert!(text.lines().all(|line| width(line) <= PLAIN.width));
    }
}

#[test]
fn a_wrapped_case_is_at_its_row_label_plus_its_column() {
    for first in [i64::MIN, -47, 1, i64::MAX - 99] {
        let value = |n: i64| n.rem_euclid(101);
        let text = table(&sequence(first..=first + 99, |n| Data::Int(value(n))), COLOR);
        let text = without_color(&text);
        let mut count = 0;
        for (label, cells) in text.lines().skip(3).filter_map(|line| line.split_once(" │")) {
            for (column, cell) in cells.as_bytes().chunks(4).enumerate() {
                if let Ok(shown) = str::from_utf8(cell).unwrap().trim().parse::<i64>() {
                    let index = label.trim().parse::<i128>().unwrap() + column as i128;
                    assert_eq!(shown, value(index.try_into().unwrap()), "{text}");
                    count += 1;
                }
            }
        }
        assert_eq!(count, 100, "{text}");
    }
}

#[test]
fn a_sequence_with_uneven_steps_gets_columns() {
    assert_eq!(table(&sequence((0..50).map(|n| n * n), |_| Data::Int(1)), PLAIN).lines().count(), 52);
}

#[test]
fn a_screen_of_any_width_shows_every_case() {
    for width in (0..30).chain([usize::MAX]) {
        for cases in [sequence(-20..29, |_| Data::Str("x".into())), square(7, |_, _| Data::Str("x".into()))] {
            assert_eq!(table(&cases, Screen { width, color: false }).matches('x').count(), 49);
        }
    }
}

//! Tables for people to read: plain columns, a grid for two variables, or a long sequence wrapped in rows.
//!
//! Every case appears and no value is cut short. Cases that do not suit a grid or a sequence get plain columns.

use std::collections::HashMap;

use anstyle::Style;

use super::text::{BOLD, BOLD_RED, DIM, Page, UNSTYLED, printable, width};
use super::{Rows, Screen, as_int, is_lost};
use crate::data::{Data, Outcome};

/// Up to this many cases, a sequence reads well with a line for each.
const SHORT_SEQUENCE: usize = 30;
/// The widest value in a wrapped sequence.
const SHORT_VALUE: usize = 8;
/// The longest row of a wrapped sequence, in columns, however wide the screen.
const LONGEST_LINE: usize = 500;

/// The cases in the layout that suits them.
pub fn table(rows: &Rows, screen: Screen) -> String {
    let compact = match (rows.variables.len(), rows.expressions.len(), rows.rows.len()) {
        (1, 1, cases) if cases > SHORT_SEQUENCE => sequence(rows, screen),
        (2, 1, 1..) => grid(rows, screen),
        _ => None,
    };
    compact.unwrap_or_else(|| columns(rows, screen))
}

fn columns(rows: &Rows, screen: Screen) -> String {
    let names: Vec<String> = rows.names().map(printable).collect();
    let mut widths: Vec<usize> = names.iter().map(|name| width(name)).collect();
    for row in &rows.rows {
        for (widest, data) in widths.iter_mut().zip(row) {
            // A value wider than the screen pushes its own line out, instead of padding all the others.
            *widest = (*widest).max(width(&printable(data)).min(screen.width.max(40)));
        }
    }
    let numeric: Vec<bool> = match rows.rows.first() {
        Some(row) => row.iter().map(|data| matches!(data, Data::Int(_) | Data::Value(_))).collect(),
        None => vec![false; names.len()],
    };

    let mut page = Page::new(screen.color);
    let mut line = |cell: &dyn Fn(usize) -> (String, Style)| {
        for (column, (&columns, &numeric)) in widths.iter().zip(&numeric).enumerate() {
            let (text, style) = cell(column);
            if numeric { page.right(&text, columns, style) } else { page.left(&text, columns, style) }.spaces(2);
        }
        page.end_line();
    };
    line(&|column| (names[column].clone(), BOLD));
    line(&|column| ("─".repeat(widths[column]), DIM));
    for row in &rows.rows {
        line(&|column| {
            (printable(&row[column]), if column < rows.variables.len() { UNSTYLED } else { style(&row[column]) })
        });
    }
    if rows.rows.is_empty() {
        page.styled("(no cases)", DIM).end_line();
    }
    page.finish()
}

/// The first variable runs down and the second across. There is no grid if a pair has two values, or if it would be
/// nearly empty, or if not even one column fits.
fn grid(rows: &Rows, screen: Screen) -> Option<String> {
    let (down, across) = (Keys::new(rows, 0), Keys::new(rows, 1));
    let count = across.labels.len();
    let area = down.labels.len().checked_mul(count).filter(|&area| area <= 8 * rows.rows.len() + 100)?;
    let mut cells = vec![None; area];
    for row in &rows.rows {
        let cell = &mut cells[down.places[&row[0]] * count + across.places[&row[1]]];
        if cell.replace(&row[2]).is_some_and(|earlier| *earlier != row[2]) {
            return None;
        }
    }

    // Letters among dots stand out as they are; among numbers it takes colour or brackets.
    let key = key(rows);
    let brackets = !screen.color && key.is_none() && rows.rows.iter().any(|row| is_lost(&row[2]));
    let corner = printable(format_args!("{} \\ {}", rows.variables[0], rows.variables[1]));
    let margin = down.widest().max(width(&corner));
    let closing = usize::from(brackets);
    let pitch = 1 + widest_symbol(rows).max(across.widest()) + closing;
    let fit = Some(screen.width.saturating_sub(margin + 2) / pitch).filter(|&fit| fit > 0)?;
    let band = count.div_ceil(count.div_ceil(fit));

    let mut page = titled(rows, key, screen);
    for start in (0..count).step_by(band) {
        let end = count.min(start + band);
        if start > 0 {
            page.end_line();
        }
        page.right(&corner, margin, BOLD).styled(" │", DIM);
        for label in &across.labels[start..end] {
            page.right(label, pitch - closing, BOLD).spaces(closing);
        }
        page.end_line();
        rule(&mut page, margin, (end - start) * pitch);
        for (label, line) in down.labels.iter().zip(cells.chunks(count)) {
            if line[start..end].iter().all(Option::is_none) {
                continue;
            }
            page.right(label, margin, BOLD).styled(" │", DIM);
            for cell in &line[start..end] {
                match cell {
                    None => page.spaces(pitch),
                    Some(data) if brackets && is_lost(data) => page.right(&format!("[{data}]"), pitch, UNSTYLED),
                    Some(data) => page.right(&symbol(data), pitch - closing, style(data)).spaces(closing),
                };
            }
            page.end_line();
        }
    }
    Some(page.finish())
}

/// The distinct values of a variable: ints ascending, and anything else in order of appearance.
struct Keys<'a> {
    labels: Vec<String>,
    places: HashMap<&'a Data, usize>,
}

impl<'a> Keys<'a> {
    fn new(rows: &'a Rows, column: usize) -> Keys<'a> {
        let mut places = HashMap::new();
        let mut keys: Vec<&Data> =
            rows.rows.iter().map(|row| &row[column]).filter(|&key| places.insert(key, 0).is_none()).collect();
        keys.sort_by_key(|key| as_int(key));
        places.extend(keys.iter().copied().zip(0..));
        Keys { labels: keys.iter().map(printable).collect(), places }
    }

    fn widest(&self) -> usize {
        self.labels.iter().map(|label| width(label)).max().unwrap_or(0)
    }
}

/// A case's index is the label of its row plus that of its column, so the indices must rise in equal steps.
fn sequence(rows: &Rows, screen: Screen) -> Option<String> {
    let cases = &rows.rows;
    let index = |case: usize| as_int(&cases[case][0]).map(i128::from);
    let (first, last) = (index(0)?, index(cases.len() - 1)?);
    let step = index(1)? - first;
    let widest = widest_symbol(rows);
    if step <= 0 || widest > SHORT_VALUE || (0..cases.len()).any(|k| index(k) != Some(first + k as i128 * step)) {
        return None;
    }

    let name = printable(&rows.variables[0]);
    let lowest_label = if first < 0 { first - screen.width.min(LONGEST_LINE) as i128 } else { first };
    let margin = width(&name).max(lowest_label.to_string().len()).max(last.to_string().len());
    let room = screen.width.saturating_sub(margin + 2).min(LONGEST_LINE);
    let fit = Some(room / (widest + 1)).filter(|&fit| fit > 1)?;
    let offset = |column: usize| format!("+{}", column as i128 * step);
    let roomy_pitch = |count: usize| 1 + widest.max(offset(count - 1).len());
    let roomy = |count: &usize| count * roomy_pitch(*count) <= room;
    let count = match tail_period(cases, fit) {
        Some(period @ 2..) => (1..=24 / period).rev().map(|times| times * period).find(roomy).unwrap_or(period),
        _ => [20, 10, 5, 2].into_iter().find(roomy)?,
    };
    // A long period is worth more than a label on every column.
    let pitch = if roomy(&count) { roomy_pitch(count) } else { widest + 1 };
    let labelled = if roomy(&count) { 1 } else { roomy_pitch(count).div_ceil(pitch).next_multiple_of(5) };

    let mut page = titled(rows, key(rows), screen);
    page.right(&name, margin, BOLD).styled(" │", DIM).right(&offset(0), pitch, BOLD);
    for column in (labelled..count).step_by(labelled) {
        page.right(&offset(column), labelled * pitch, BOLD);
    }
    page.end_line();
    rule(&mut page, margin, count * pitch);
    // With consecutive indices, rows start at multiples of their length, so that a column is a residue class.
    let skipped = if step == 1 { first.rem_euclid(count as i128) as usize } else { 0 };
    for start in (0..skipped + cases.len()).step_by(count) {
        let label = first + (start as i128 - skipped as i128) * step;
        page.right(&label.to_string(), margin, BOLD).styled(" │", DIM);
        for place in start..start + count {
            match place.checked_sub(skipped).and_then(|case| cases.get(case)) {
                Some(case) => page.right(&symbol(&case[1]), pitch, style(&case[1])),
                None => page.spaces(pitch),
            };
        }
        page.end_line();
    }
    Some(page.finish())
}

/// The shift, up to `longest`, under which the longest tail repeats. It only guides the layout and is never reported.
fn tail_period(cases: &[Vec<Data>], longest: usize) -> Option<usize> {
    // A long table shows its period well before this, and the search stays quick.
    let values = || cases.iter().rev().take(10_000).map(|case| &case[1]);
    let repeats = |period| values().zip(values().skip(period)).take_while(|(a, b)| a == b).count();
    let candidates = (1..=longest).rev().map(|period| (repeats(period), period));
    candidates.filter(|&(run, period)| run >= period.max(10)).max_by_key(|&(run, _)| run).map(|(_, period)| period)
}

fn titled(rows: &Rows, key: Option<&str>, screen: Screen) -> Page {
    let mut page = Page::new(screen.color);
    page.styled(&printable(&rows.expressions[0]), BOLD).spaces(3).styled(key.unwrap_or(""), DIM).end_line();
    page
}

fn rule(page: &mut Page, margin: usize, body: usize) {
    page.styled(&format!("{}┼{}", "─".repeat(margin + 1), "─".repeat(body)), DIM).end_line();
}

fn results(rows: &Rows) -> impl Iterator<Item = &Data> {
    rows.rows.iter().filter_map(|row| row.last())
}

/// A value as a grid or a sequence shows it.
fn symbol(data: &Data) -> String {
    match data {
        Data::Bool(true) | Data::Outcome(Outcome::Win) => ".".into(),
        Data::Bool(false) => "F".into(),
        Data::Outcome(Outcome::Lose) => "L".into(),
        Data::Outcome(Outcome::Draw) => "d".into(),
        Data::Str(text) if text.trim().is_empty() => printable(data.quoted()),
        _ => printable(data),
    }
}

/// What the symbols stand for, if they are not the values themselves.
fn key(rows: &Rows) -> Option<&'static str> {
    match results(rows).next()? {
        Data::Bool(_) => Some("(F false, . true)"),
        Data::Outcome(_) if results(rows).any(|data| *data == Data::Outcome(Outcome::Draw)) => {
            Some("(L lose, d draw, . win)")
        }
        Data::Outcome(_) => Some("(L lose, . win)"),
        _ => None,
    }
}

fn widest_symbol(rows: &Rows) -> usize {
    results(rows).map(|data| width(&symbol(data))).max().unwrap_or(0)
}

fn style(data: &Data) -> Style {
    if is_lost(data) { BOLD_RED } else { UNSTYLED }
}

#[cfg(test)]
mod tests;

//! `guess`: a formula that a theorem proves from the rules, or else one that fits every case.

use serde_json::json;

use crate::data::{Data, Outcome};
use crate::diagnostic::Diagnostic;
use crate::ir::{View, Word};
use crate::machine::{Machine, Result, WON};
use crate::solve::heaps::{Periodic, proved_period};
use crate::store::PositionView;
use crate::theory::patterns::{self, Guess, Kind, Samples};
use crate::world::{Collection, Event};

/// A longer period is still proved, but its formula is no line for a person to read.
const LONGEST_PRINTED: usize = 400_000;

pub fn guess(machine: &mut Machine, collection: &Collection, view: Option<(View, usize)>) -> Result<Event> {
    let samples = samples(collection)?;
    if let Some((formula, description)) =
        view.map(|view| prove(machine, collection, &samples, view)).transpose()?.flatten()
    {
        return Ok(report("proved", &description, Some(&formula), &[]));
    }
    Ok(match patterns::guess(&samples, &machine.stop)? {
        Guess::Found { formula, description } => {
            report("fits", &format!("{}: {description}", ranges(&samples)), Some(&formula), &[])
        }
        Guess::NotFound { noticed } => report("no formula found", "", None, &noticed),
    })
}

fn report(status: &str, description: &str, formula: Option<&str>, noticed: &[String]) -> Event {
    let mut lines = vec![format!("# {status} {description}").trim_end().to_string()];
    lines.extend(noticed.iter().map(|observation| format!("# {observation}")).chain(formula.map(String::from)));
    Event::Report(
        lines.join("\n") + "\n",
        json!({ "status": status, "description": description, "formula": formula, "noticed": noticed }),
    )
}

fn samples(collection: &Collection) -> Result<Samples> {
    let word = |data: &Data| match *data {
        Data::Int(number) => number,
        Data::Bool(truth) => truth.into(),
        Data::Outcome(outcome) => outcome as Word,
        _ => 0,
    };
    let (rows, names) = (&collection.rows.rows, collection.rows.variables.clone());
    let kind = match rows.first().and_then(|row| row.last()) {
        None => {
            return Err(Diagnostic::new("there are no cases to guess from")
                .help("check that the ranges are not empty")
                .into());
        }
        Some(Data::Bool(_)) => Kind::Bool,
        Some(Data::Outcome(_)) => Kind::Outcome,
        Some(_) => Kind::Int,
    };
    let point =
        |row: &Vec<Data>| ([word(&row[0]), if names.len() > 1 { word(&row[1]) } else { 0 }], word(&row[names.len()]));
    let mut points: Vec<([Word; 2], Word)> = rows.iter().map(point).collect();
    points.sort_unstable();
    points.dedup();
    if let Some(pair) = points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let case: Vec<String> =
            names.iter().zip(pair[0].0).map(|(name, number)| format!("{name} = {number}")).collect();
        let error = Diagnostic::new(format!("the expression has two values for {}", case.join(", ")));
        return Err(error.help("a formula can depend only on the variables that the `for` clauses name").into());
    }
    Ok(Samples { names, kind, points })
}

fn ranges(samples: &Samples) -> String {
    let range = |(axis, name): (usize, &String)| {
        let coordinates = || samples.points.iter().map(|(point, _)| point[axis]);
        format!("{name} in {}..={}", coordinates().min().unwrap_or(0), coordinates().max().unwrap_or(0))
    };
    samples.names.iter().enumerate().map(range).collect::<Vec<_>>().join(", ")
}

/// The formula and its description, if the rules themselves prove a period.
fn prove(
    machine: &mut Machine,
    collection: &Collection,
    samples: &Samples,
    (view, argument): (View, usize),
) -> Result<Option<(String, String)>> {
    // A `var` may have changed another argument from one case to the next.
    let instance = |&subject| {
        if let PositionView::Single(it, _) = machine.store.positions.view(subject) { Some(it) } else { None }
    };
    let (subject, first) = (collection.subjects[0], samples.points[0].0[0]);
    if collection.subjects.iter().any(|other| instance(other) != instance(&subject)) {
        return Ok(None);
    }
    let Some(Periodic { values, preperiod }) = proved_period(machine, subject, argument, first)? else {
        return Ok(None);
    };
    if values.len() > LONGEST_PRINTED || (view == View::Grundy && values.contains(&WON)) {
        return Ok(None);
    }
    let seen = |&value: &Word| match view {
        View::Grundy => value,
        View::Wins => (value != 0).into(),
        View::Loses => (value == 0).into(),
        View::Outcome => Outcome::win_if(value != 0) as Word,
    };
    let (name, values) = (&samples.names[0], values.iter().map(seen).collect::<Vec<_>>());
    let (formula, description) =
        patterns::periodic_formula(name, samples.kind, first, &values, preperiod, values.len() - preperiod);
    Ok(Some((formula, format!("for all {name} >= {first}, by the Guy-Smith theorem: {description}"))))
}

//! `guess`: a formula that a theorem proves from the rules, or else one that fits every case.

mod answers;
mod question;

use serde_json::json;

use answers::Answers;
use question::Question;

use crate::data::{Data, JsonShape, Outcome};
use crate::diagnostic::Diagnostic;
use crate::draw::Rows;
use crate::ir::{self, View, Word};
use crate::machine::{Machine, Result, WON};
use crate::solve::heaps::{Periodic, proved_period};
use crate::store::{Position, PositionView};
use crate::theory::patterns::{self, Datum, Guess, Oracle, Sample, Samples, Shape, Variable};
use crate::world::{Collection, Event};

/// A longer period is still proved, but its formula is no line for a person to read.
const LONGEST_PRINTED: usize = 400_000;

/// `captured` are the words of the locals that the statement's question uses.
pub fn guess(
    machine: &mut Machine,
    collection: Collection,
    statement: &ir::Guess,
    captured: &[Word],
    seed: u64,
) -> Result<Event> {
    let (samples, mut answers) = samples(collection.rows, &statement.hidden)?;
    if let Some(view) = statement.view
        && let Some((formula, description)) = prove(machine, &collection.subjects, &samples, view)?
    {
        return Ok(report("proved", &description, Some(&formula), &[]));
    }
    let (variables, ranges) = (samples.variables.clone(), ranges(&samples.variables, &samples.cases));
    let (given, stop) = (extents(&samples, &ranges), machine.stop.clone());
    let mut question = statement.question.and_then(|it| Question::new(machine, it, &variables, captured, &mut answers));
    Ok(match patterns::guess(samples, question.as_mut().map(|it| it as &mut dyn Oracle), seed, &stop)? {
        Guess::Found { formula, description, further } => {
            let formula = formula.definitions(&variables, answers.around().each_ref().map(String::as_str));
            let colon = if description.is_empty() { "" } else { ": " };
            let description = format!("{given}{}{colon}{description}", reach(&ranges, &variables, &further));
            report("fits", &description, Some(&formula), &[])
        }
        Guess::NotFound { mut noticed } => {
            noticed.splice(0..0, answers.legend());
            report("no formula found", "", None, &noticed)
        }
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

fn samples(rows: Rows, hidden: &[String]) -> Result<(Samples, Answers)> {
    if rows.rows.is_empty() {
        return Err(Diagnostic::new("there are no cases to guess from")
            .help("check that the ranges are not empty")
            .into());
    }
    let shape = |place: usize| match (&rows.rows[0][place], &rows.shapes[place]) {
        (Data::Bool(_), _) => Shape::Bool,
        (Data::Str(_), _) => Shape::Text,
        (_, JsonShape::Items(item)) if matches!(**item, JsonShape::Fields(_)) => Shape::Edges,
        (Data::List(_), _) => Shape::List,
        _ => Shape::Int,
    };
    let variable = |(place, name): (usize, &String)| Variable { name: name.clone(), shape: shape(place) };
    let variables: Vec<Variable> = rows.variables.iter().enumerate().map(variable).collect();
    let (count, mut answers) = (variables.len(), Answers::of(rows.rows.iter().filter_map(|row| row.last())));
    let case = |row: Vec<Data>| (row[..count].iter().map(datum).collect(), answers.number(&row[count]));
    let mut cases: Vec<Sample> = rows.rows.into_iter().map(case).collect();
    cases.sort_unstable();
    cases.dedup();
    let samples = Samples { variables, kind: answers.kind(), cases, hidden: hidden.to_vec() };
    if let Some(pair) = samples.cases.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let error = Diagnostic::new(format!("the expression has two values for {}", samples.describe(&pair[0].0)));
        return Err(error.help("a formula can depend only on the variables that the `for` clauses name").into());
    }
    Ok((samples, answers))
}

fn datum(data: &Data) -> Datum {
    fn numbers(data: &Data) -> &[Data] {
        if let Data::Tuple(ends) = data { ends } else { std::slice::from_ref(data) }
    }
    match data {
        Data::Int(number) => Datum::Number(*number),
        Data::Str(text) => text.chars().map(|character| u32::from(character).into()).collect(),
        Data::List(items) => items.iter().flat_map(numbers).map(|number| datum(number).number()).collect(),
        other => Datum::Number((*other == Data::Bool(true)).into()),
    }
}

/// A variable, its length or its items, with the least and the greatest value that it has in some cases.
type Range = (String, i64, i64);

fn ranges(variables: &[Variable], cases: &[Sample]) -> Vec<Range> {
    let mut ranges = Vec::new();
    for (place, Variable { name, shape }) in variables.iter().enumerate() {
        let column = || cases.iter().map(|case| &case.0[place]);
        let mut add = |name, values: Vec<i64>| {
            ranges.extend(values.iter().min().zip(values.iter().max()).map(|(&low, &high)| (name, low, high)));
        };
        let lengths = |width: usize| column().map(|datum| (datum.items().len() / width) as i64).collect();
        match shape {
            Shape::Bool => {}
            Shape::Int => add(name.clone(), column().map(Datum::number).collect()),
            _ => add(format!("len({name})"), lengths(1 + usize::from(*shape == Shape::Edges))),
        }
        if *shape == Shape::List {
            add("items".into(), column().flat_map(Datum::items).copied().collect());
        }
    }
    ranges
}

/// The given cases, in a few words.
fn extents(samples: &Samples, ranges: &[Range]) -> String {
    let ranges =
        ranges.iter().map(|(name, low, high)| format!("{name} in {low}..={high}")).collect::<Vec<_>>().join(", ");
    match samples.variables.iter().all(|variable| variable.shape == Shape::Int) {
        true => ranges,
        false if ranges.is_empty() => format!("{} cases", samples.cases.len()),
        false => format!("{} cases with {ranges}", samples.cases.len()),
    }
}

/// The cases that were tried besides. How many fit into the budget varies a little with the back end, so only the order
/// of their number is given, and what in them was larger than in the `given` ranges.
fn reach(given: &[Range], variables: &[Variable], further: &[Sample]) -> String {
    let count = match further.len() {
        0 => return String::new(),
        1..=10 => "a few".into(),
        count => format!("over {}", 10_u64.pow((count - 1).ilog10())),
    };
    let grown = ranges(variables, further).into_iter().zip(given).filter(|(further, given)| further.2 > given.2);
    let grown: Vec<String> = grown.map(|(further, _)| further.0).collect();
    let larger = if grown.is_empty() { String::new() } else { format!(" with larger {}", grown.join(", ")) };
    format!(", and {count} more cases{larger}")
}

/// The formula and its description, if the rules themselves prove a period.
fn prove(
    machine: &mut Machine,
    subjects: &[Position],
    samples: &Samples,
    (view, argument): (View, usize),
) -> Result<Option<(String, String)>> {
    // A `var` may have changed another argument from one case to the next.
    let instance = |&subject| {
        if let PositionView::Single(it, _) = machine.store.positions.view(subject) { Some(it) } else { None }
    };
    let (subject, first) = (subjects[0], samples.cases[0].0[0].number());
    if subjects.iter().any(|other| instance(other) != instance(&subject)) {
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
    let (name, values) = (&samples.variables[0].name, values.iter().map(seen).collect::<Vec<_>>());
    let (formula, description) =
        patterns::periodic_formula(name, samples.kind, first, &values, preperiod, values.len() - preperiod);
    Ok(Some((formula, format!("for all {name} >= {first}, by the Guy-Smith theorem: {description}"))))
}

//! Games that are sums of heaps: some numbers, the items of a list, the runs of a letter, or the places of a letter as in a
//! coin-turning game. The value of each heap is worked out alone, and a formula is then found for that.
//!
//! If the answers say only who wins, a heap's Grundy value is that of the sum of smaller heaps beside which it loses, or
//! else the next power of two (Sprague and Grundy).

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::domain::Domain;
use super::expression::{Binary, Expr};
use super::feature::{Each, Feature, Form, Part};
use super::functions::{LISTS, RUNS_OF, SUM, XOR};
use super::samples::{Datum, Input, Kind, Samples, Shape, Variable};
use super::{Oracle, Reply};
use crate::limits::{Stop, Stopped};

/// The largest heap that is asked about, if it is the only variable and if it is not.
const LARGEST_HEAP: [i64; 2] = [240, 60];

/// The most values of the other variables, and the most bits in a Grundy value.
const MOST_SETTINGS: usize = 30;
const MOST_BITS: usize = 9;

/// The percentage of the oracle's usual work that goes to telling whether a game is a sum, and to its larger heaps.
const EFFORT: [u64; 2] = [5, 50];

/// How heaps are laid out in a variable. A letter comes with the one that fills the rest.
#[derive(Clone, Copy)]
enum Layout {
    /// So many variables are heaps. Those that are not needed hold this empty one.
    Numbers(usize, i64),
    Items,
    Runs(i64, i64),
    Places(i64, i64),
}

/// How the answer follows from the values of the heaps.
#[derive(Clone, Copy)]
enum Total {
    Xor,
    Sum,
    /// The answer if their exclusive or is zero, and the answer otherwise.
    Zero([i64; 2]),
}

/// The values of the heaps of a game that is a sum.
pub(super) struct Heaps {
    /// The variables are the heap, and those of the game that are numbers.
    pub values: Samples,
    heaps: Feature,
    others: Vec<usize>,
    total: Total,
}

struct Inquiry<'a, 'o> {
    samples: &'a Samples,
    domain: &'a Domain,
    known: HashMap<&'a Input, i64>,
    oracle: Option<&'a mut (dyn Oracle + 'o)>,
    place: usize,
    stop: &'a Stop,
}

/// The values of the heaps so far for one setting of the other variables, and the heaps with values 1, 2, 4 and so on.
#[derive(Default)]
struct Table {
    values: BTreeMap<i64, i64>,
    basis: Vec<i64>,
}

/// The values of single heaps, if they explain all the cases that they can be held against.
pub(super) fn heaps(
    samples: &Samples,
    domain: &Domain,
    oracle: Option<&mut (dyn Oracle + '_)>,
    stop: &Stop,
) -> Result<Option<Heaps>, Stopped> {
    let numbers = samples.places(Shape::Int);
    let (place, layouts) = match [samples.places(Shape::List), samples.places(Shape::Text)].concat()[..] {
        [] if numbers.len() == samples.variables.len() => {
            let least = samples.column(0).map(Datum::number).min().unwrap_or(0);
            (0, (2..=numbers.len()).rev().map(|count| Layout::Numbers(count, least)).collect())
        }
        [place] if numbers.len() + 1 == samples.variables.len() => {
            let mut layouts = Vec::from_iter((samples.variables[place].shape == Shape::List).then_some(Layout::Items));
            if let [a, b] = samples.alphabet(place)[..] {
                layouts.extend([Layout::Runs(a, b), Layout::Runs(b, a), Layout::Places(a, b), Layout::Places(b, a)]);
            }
            (place, layouts)
        }
        _ => return Ok(None),
    };
    let totals = match samples.kind {
        Kind::Int => vec![Total::Xor, Total::Sum],
        Kind::Bool => vec![Total::Zero([0, 1]), Total::Zero([1, 0])],
        Kind::Outcome => vec![Total::Zero([0, 2])],
    };
    let known = samples.cases.iter().map(|(input, answer)| (input, *answer)).collect();
    let mut inquiry = Inquiry { samples, domain, known, oracle, place, stop };
    for (layout, total) in layouts.into_iter().flat_map(|layout| totals.iter().map(move |&total| (layout, total))) {
        if let Some(heaps) = inquiry.attempt(layout, total)? {
            return Ok(Some(heaps));
        }
    }
    Ok(None)
}

impl Inquiry<'_, '_> {
    fn attempt(&mut self, layout: Layout, total: Total) -> Result<Option<Heaps>, Stopped> {
        let (samples, place) = (self.samples, self.place);
        let heaps = layout.heaps(place, samples.variables[place].shape);
        let width = if let Layout::Numbers(count, _) = layout { count } else { 1 };
        let others: Vec<usize> = (0..place).chain(place + width..samples.variables.len()).collect();
        let setting = |input: &Input| -> Input { others.iter().map(|&other| input[other].clone()).collect() };
        let mut tables: BTreeMap<Input, Table> = BTreeMap::new();
        for (input, _) in &samples.cases {
            if tables.len() < MOST_SETTINGS {
                tables.entry(setting(input)).or_default();
            }
        }
        let least = match layout {
            Layout::Numbers(_, least) => least,
            Layout::Items => samples.alphabet(place).first().copied().unwrap_or(0),
            _ => 1,
        };
        let largest = LARGEST_HEAP[others.len().min(1)];
        if !(0..largest / 4).contains(&least) {
            return Ok(None);
        }
        for (effort, last) in EFFORT.into_iter().zip([least + 5, largest]) {
            self.oracle.iter_mut().for_each(|oracle| oracle.allow(effort));
            'heaps: for heap in least..=last {
                for (setting, table) in tables.iter_mut().filter(|(_, table)| !table.values.contains_key(&heap)) {
                    let Some(value) = self.value(layout, total, setting, table, heap)? else { break 'heaps };
                    table.values.insert(heap, value);
                }
            }
            let mut confirmed = 0;
            for (input, answer) in &samples.cases {
                self.stop.check()?;
                let values = tables.get(&setting(input)).zip(heaps.value(input)).and_then(|(table, heaps)| {
                    heaps.items().iter().map(|heap| table.values.get(heap).copied()).collect::<Option<Vec<i64>>>()
                });
                match values {
                    Some(values) if total.of(&values) != *answer => return Ok(None),
                    values => confirmed += usize::from(values.is_some_and(|values| values.len() > 1)),
                }
            }
            if confirmed < 20 {
                return Ok(None);
            }
        }
        let row = |setting: &Input, heap: i64| [Datum::Number(heap)].into_iter().chain(setting.clone()).collect();
        let cases =
            tables.iter().flat_map(|(setting, table)| table.values.iter().map(|(&heap, &it)| (row(setting, heap), it)));
        let name =
            if others.iter().any(|&other| samples.variables[other].name == "heap") { "heap_size" } else { "heap" };
        let variables = [Variable { name: name.into(), shape: Shape::Int }];
        let variables =
            variables.into_iter().chain(others.iter().map(|&other| samples.variables[other].clone())).collect();
        let mut values = Samples { variables, kind: Kind::Int, ..samples.with_cases(cases.collect()) };
        values.sort();
        Ok(Some(Heaps { values, heaps, others, total }))
    }

    fn value(
        &mut self,
        layout: Layout,
        total: Total,
        setting: &Input,
        table: &mut Table,
        heap: i64,
    ) -> Result<Option<i64>, Stopped> {
        let Total::Zero([lost, _]) = total else { return self.ask(layout, setting, &[heap]) };
        let singles: HashMap<i64, i64> = table.values.iter().rev().map(|(&heap, &value)| (value, heap)).collect();
        // With few heaps at a time, new values can only be taken to appear in order.
        let is_in_order = matches!(layout, Layout::Numbers(..));
        let count = if is_in_order { singles.len().max(1) as i64 } else { 1 << table.basis.len() };
        let mut candidates: Vec<i64> = (0..count).collect();
        candidates.sort_by_key(|value| value.abs_diff(heap));
        for value in candidates {
            let mut sum: Vec<i64> = match singles.get(&value) {
                Some(&single) if value != 0 => vec![single],
                _ => table.basis.iter().zip(0..).filter(|(_, bit)| value >> bit & 1 == 1).map(|it| *it.0).collect(),
            };
            sum.push(heap);
            match self.ask(layout, setting, &sum)? {
                Some(answer) if answer != lost => {}
                answer => return Ok(answer.map(|_| value)),
            }
        }
        table.basis.extend((!is_in_order).then_some(heap));
        Ok((table.basis.len() <= MOST_BITS).then_some(count))
    }

    fn ask(&mut self, layout: Layout, setting: &Input, heaps: &[i64]) -> Result<Option<i64>, Stopped> {
        let mut input = setting.clone();
        input.splice(self.place..self.place, layout.spelt(heaps));
        if let Layout::Items = layout {
            self.domain.arrange(&mut input);
        }
        Ok(match (self.known.get(&input), &mut self.oracle) {
            (None, Some(oracle)) => {
                if let Reply::Answer(answer) = oracle.ask(&input)? {
                    Some(answer)
                } else {
                    None
                }
            }
            (known, _) => known.copied(),
        })
    }
}

impl Layout {
    fn spelt(self, heaps: &[i64]) -> Input {
        vec![match self {
            Layout::Numbers(count, empty) => {
                return (0..count).map(|place| Datum::Number(heaps.get(place).copied().unwrap_or(empty))).collect();
            }
            Layout::Items => heaps.iter().copied().collect(),
            Layout::Runs(letter, blank) => Datum::List(
                heaps.iter().map(|&heap| vec![letter; heap as usize]).collect::<Vec<_>>().join(&blank).into(),
            ),
            Layout::Places(letter, blank) => {
                let places = 1..=heaps.iter().copied().max().unwrap_or(0);
                places.map(|place| if heaps.contains(&place) { letter } else { blank }).collect()
            }
        }]
    }

    fn heaps(self, place: usize, shape: Shape) -> Feature {
        let with = |code| vec![Feature::argument(place), Feature::letter(shape, code)];
        match self {
            Layout::Numbers(count, _) => {
                Feature::new(Form::Apply(&LISTS[count - 2]), (0..count).map(Feature::argument).collect())
            }
            Layout::Items => Feature::argument(place),
            Layout::Runs(letter, _) => Feature::new(Form::Apply(&RUNS_OF), with(letter)),
            Layout::Places(letter, _) => {
                let filter = Some(Expr::variable(0).with(Binary::Equal, Expr::variable(1)));
                Feature::new(Form::Each(Each { body: Expr::variable(2) + 1, filter, lists: 1 }), with(letter))
            }
        }
    }
}

impl Total {
    fn of(self, values: &[i64]) -> i64 {
        let xor = values.iter().fold(0, |all, value| all ^ value);
        match self {
            Total::Xor => xor,
            Total::Sum => values.iter().copied().fold(0, i64::wrapping_add),
            Total::Zero(answers) => answers[usize::from(xor != 0)],
        }
    }
}

impl Heaps {
    /// The formula for the game, from that for a heap.
    pub fn formula(&self, part: Feature, kind: Kind) -> Feature {
        let operands =
            [self.heaps.clone()].into_iter().chain(self.others.iter().map(|&other| Feature::argument(other)));
        let form = Form::Call { part: Part::new(part, &self.values.variables), is_mapped: true };
        let total = Feature::new(form, operands.collect()).apply(if let Total::Sum = self.total { &SUM } else { &XOR });
        let Total::Zero([zero, other]) = self.total else { return total };
        let is_nonzero = Expr::variable(0).with(Binary::NotEqual, 0);
        Feature::compute(&Expr::choose(is_nonzero, Expr::constant(kind, other), Expr::constant(kind, zero)), |_| {
            total.clone()
        })
    }

    /// What was found, for when the heaps have no formula.
    pub fn summary(&self, variables: &[Variable]) -> String {
        let total = if let Total::Sum = self.total { "sum" } else { "xor" };
        let heaps = super::steps::inline(&self.heaps, variables);
        let mut summary = format!("the value follows from the {total} of one number for each item of {heaps}");
        if let ([], Some((first, _))) = (&self.others[..], self.values.cases.first()) {
            let values: Vec<String> = self.values.cases.iter().take(24).map(|case| case.1.to_string()).collect();
            summary += &format!("; from {} on, those are {}", first[0].number(), values.join(", "));
        }
        summary
    }
}

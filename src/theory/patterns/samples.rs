//! The cases that a formula must explain: the values of up to four variables, and the answer for each.

use std::rc::Rc;

use super::tables::Cases;

/// The type of the answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Any integers.
    Int,
    /// 0 is false and 1 is true.
    Bool,
    /// 0 is a loss, 1 a draw and 2 a win.
    Outcome,
}

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Int,
    /// The number 0 or 1.
    Bool,
    /// A list of code points.
    Text,
    List,
    /// A list with the two ends of each edge in turn.
    Edges,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub shape: Shape,
}

/// The value of a variable, or of a step of a formula.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Datum {
    Number(i64),
    List(Rc<[i64]>),
    /// The neighbours of each vertex. No variable is of this form.
    Graph(Rc<[Vec<u32>]>),
}

/// A value for each variable.
pub type Input = Vec<Datum>;

/// An input and its answer.
pub type Sample = (Input, i64);

/// The values of an expression.
#[derive(Clone, Debug)]
pub struct Samples {
    pub variables: Vec<Variable>,
    pub kind: Kind,
    /// Distinct inputs, in any order.
    pub cases: Vec<Sample>,
    /// The built-ins that a formula must do without, since the program has given their names to something else.
    pub hidden: Vec<String>,
}

impl Datum {
    /// It is 0 for anything but a number.
    pub fn number(&self) -> i64 {
        if let Datum::Number(number) = self { *number } else { 0 }
    }

    /// It is empty for anything but a list.
    pub fn items(&self) -> &[i64] {
        if let Datum::List(items) = self { items } else { &[] }
    }

    pub(super) fn graph(&self) -> &[Vec<u32>] {
        if let Datum::Graph(neighbours) = self { neighbours } else { &[] }
    }
}

impl FromIterator<i64> for Datum {
    fn from_iter<I: IntoIterator<Item = i64>>(items: I) -> Datum {
        Datum::List(items.into_iter().collect())
    }
}

impl Shape {
    pub fn is_number(self) -> bool {
        matches!(self, Shape::Int | Shape::Bool)
    }

    /// A value as it is typed.
    pub fn literal(self, datum: &Datum) -> String {
        let items = datum.items();
        match self {
            Shape::Int => datum.number().to_string(),
            Shape::Bool => (datum.number() != 0).to_string(),
            Shape::Text => {
                let text = items.iter().filter_map(|&code| char::from_u32(code as u32)).collect();
                crate::data::Data::Str(text).quoted().to_string()
            }
            Shape::List => format!("{items:?}"),
            Shape::Edges => format!("{:?}", items.chunks(2).map(|edge| (edge[0], edge[1])).collect::<Vec<_>>()),
        }
    }
}

impl Samples {
    /// The same question about other cases.
    pub(super) fn with_cases(&self, cases: Vec<Sample>) -> Samples {
        Samples { variables: self.variables.clone(), kind: self.kind, cases, hidden: self.hidden.clone() }
    }

    /// The places of the variables of one shape.
    pub(super) fn places(&self, shape: Shape) -> Vec<usize> {
        (0..self.variables.len()).filter(|&place| self.variables[place].shape == shape).collect()
    }

    /// The values that one variable takes.
    pub(super) fn column(&self, place: usize) -> impl Iterator<Item = &Datum> + Clone {
        self.cases.iter().map(move |case| &case.0[place])
    }

    /// The distinct values of a variable that is a number, or else its distinct items, ascending.
    pub(super) fn alphabet(&self, place: usize) -> Vec<i64> {
        let numbers = self.column(place).flat_map(|datum| match datum {
            Datum::Number(number) => std::slice::from_ref(number),
            _ => datum.items(),
        });
        let mut items = std::collections::BTreeSet::new();
        items.extend(numbers.copied());
        items.into_iter().collect()
    }

    /// Puts the smallest cases first.
    pub(super) fn sort(&mut self) {
        self.cases.sort_unstable_by(|x, y| (size(&x.0), x).cmp(&(size(&y.0), y)));
    }

    /// The cases as a table, if the variables are one or two integers.
    pub(super) fn table(&self) -> Option<Cases> {
        let point = |(input, answer): &Sample| ([input[0].number(), input.get(1).map_or(0, Datum::number)], *answer);
        let names = self.variables.iter().map(|variable| variable.name.clone()).collect();
        (self.variables.len() <= 2 && self.places(Shape::Int).len() == self.variables.len())
            .then(|| Cases::new(names, self.kind, self.cases.iter().map(point).collect()))
    }

    /// An input as a message gives it: `xs = [1, 2], k = 3`.
    pub fn describe(&self, input: &Input) -> String {
        let binding =
            |(variable, datum): (&Variable, _)| format!("{} = {}", variable.name, variable.shape.literal(datum));
        self.variables.iter().zip(input).map(binding).collect::<Vec<_>>().join(", ")
    }
}

/// Orders inputs by the length of their lists, and then by the magnitude of their numbers.
pub(super) fn size(input: &Input) -> (usize, u64) {
    let magnitude = |datum: &Datum| {
        datum.items().iter().fold(datum.number().unsigned_abs(), |sum, item| sum.saturating_add(item.unsigned_abs()))
    };
    (input.iter().map(|datum| datum.items().len()).sum(), input.iter().map(magnitude).fold(0, u64::saturating_add))
}

//! Formulas over numbers, lists, strings and graphs, as trees. A whole formula is a feature of its input too.
//!
//! Wherever a feature has a value, its text has the same one in the language. Every operand is evaluated, so that any
//! of them may become a named step.

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::expression::{Expr, Node};
use super::functions::Function;
use super::samples::{Datum, Shape, Variable};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Feature(Rc<(Form, Vec<Feature>)>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// The variable at this place.
    Argument(usize),
    /// A constant, and its text.
    Literal(Datum, String),
    Apply(&'static Function),
    /// Arithmetic, in which the operands are the variables.
    Compute(Expr),
    Each(Each),
    /// A call of a formula for integers. If it `is_mapped`, there is one for each item of the first operand.
    Call {
        part: Part,
        is_mapped: bool,
    },
}

/// A comprehension. Its variables are an item of each list among the operands, the other operands, and the index.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Each {
    pub body: Expr,
    pub filter: Option<Expr>,
    /// How many of the operands are lists. They come first.
    pub lists: usize,
}

/// A formula that is printed as a function of its own.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub formula: Feature,
    pub parameters: Vec<String>,
}

impl Feature {
    pub fn new(form: Form, operands: Vec<Feature>) -> Feature {
        Feature(Rc::new((form, operands)))
    }

    pub fn argument(place: usize) -> Feature {
        Feature::new(Form::Argument(place), Vec::new())
    }

    /// An item of a string or of a list.
    pub fn letter(shape: Shape, code: i64) -> Feature {
        let text = if shape == Shape::Text { shape.literal(&[code].into_iter().collect()) } else { code.to_string() };
        Feature::new(Form::Literal(Datum::Number(code), text), Vec::new())
    }

    /// Arithmetic on those of some features that it names.
    pub fn compute(body: &Expr, feature: impl Fn(usize) -> Feature) -> Feature {
        let used = RefCell::new(Vec::new());
        let variable = |operand: &Feature| {
            let mut used = used.borrow_mut();
            let known = used.iter().position(|it| it == operand);
            Expr::variable(known.unwrap_or_else(|| {
                used.push(operand.clone());
                used.len() - 1
            }))
        };
        let body = body.map_variables(&|axis| {
            let operand = feature(axis);
            match operand.form() {
                Form::Compute(inner) if !inner.is_recursive() => {
                    inner.map_variables(&|it| variable(&operand.operands()[it]))
                }
                _ => variable(&operand),
            }
        });
        let mut used = used.into_inner();
        if let Node::Variable(_) = body.node() { used.remove(0) } else { Feature::new(Form::Compute(body), used) }
    }

    /// A formula of a table, which may call itself.
    pub fn of_table(body: Expr, arity: usize) -> Feature {
        Feature::new(Form::Compute(body), (0..arity).map(Feature::argument).collect())
    }

    pub fn apply(self, function: &'static Function) -> Feature {
        Feature::new(Form::Apply(function), vec![self])
    }

    pub fn form(&self) -> &Form {
        &self.0.0
    }

    pub fn operands(&self) -> &[Feature] {
        &self.0.1
    }

    pub fn is_recursive(&self) -> bool {
        let is_own = match self.form() {
            Form::Compute(body) => body.is_recursive(),
            Form::Call { part, .. } => part.formula.is_recursive(),
            _ => false,
        };
        is_own || self.operands().iter().any(Feature::is_recursive)
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Feature::size).sum::<usize>()
    }

    pub fn value(&self, input: &[Datum]) -> Option<Datum> {
        if let Form::Argument(place) = self.form() {
            return Some(input[*place].clone());
        }
        let operands: Option<SmallVec<[Datum; 4]>> = self.operands().iter().map(|it| it.value(input)).collect();
        self.form().combine(&operands?.iter().collect::<SmallVec<[&Datum; 4]>>())
    }

    pub fn number(&self, input: &[Datum]) -> Option<i64> {
        self.value(input).map(|datum| datum.number())
    }
}

impl Form {
    /// The value, from those of the operands.
    pub fn combine(&self, operands: &[&Datum]) -> Option<Datum> {
        match self {
            Form::Argument(_) => None,
            Form::Literal(datum, _) => Some(datum.clone()),
            Form::Apply(function) => (function.evaluate)(operands),
            Form::Compute(body) => body.of(&|axis: usize| Some(operands[axis].number())).map(Datum::Number),
            Form::Each(each) => each.items(operands),
            Form::Call { part, is_mapped } => {
                let mut input: Vec<Datum> = operands.iter().map(|&datum| datum.clone()).collect();
                if !is_mapped {
                    return part.formula.value(&input);
                }
                let at = |&item: &i64| {
                    input[0] = Datum::Number(item);
                    part.formula.number(&input)
                };
                operands[0].items().iter().map(at).collect()
            }
        }
    }
}

impl Each {
    fn items(&self, operands: &[&Datum]) -> Option<Datum> {
        let lists = &operands[..self.lists];
        let mut variables = [0; 4];
        variables.iter_mut().zip(operands).for_each(|(variable, operand)| *variable = operand.number());
        let mut items = SmallVec::<[i64; 32]>::new();
        for index in 0..lists.iter().map(|list| list.items().len()).min()? {
            variables.iter_mut().zip(lists).for_each(|(variable, list)| *variable = list.items()[index]);
            variables[operands.len()] = index as i64;
            if self.filter.as_ref().map_or(Some(1), |filter| filter.of(&variables))? != 0 {
                items.push(self.body.of(&variables)?);
            }
        }
        Some(Datum::List(items[..].into()))
    }
}

impl Part {
    pub fn new(formula: Feature, variables: &[Variable]) -> Part {
        Part { formula, parameters: variables.iter().map(|variable| variable.name.clone()).collect() }
    }
}

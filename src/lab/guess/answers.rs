//! Turns the values of a guessed expression into the numbers that the search works on, and a formula's numbers back.

use crate::data::Data;
use crate::ir::Type;
use crate::theory::patterns::Kind;

pub struct Answers {
    code: Code,
    /// The values that are not of the code's own form, in the order in which they were met.
    others: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Code {
    Plain(Kind),
    /// Values that are all numbers, as multiples of one over this power of two.
    Numbers(i64),
    Nimbers,
    /// Any values, by their places among the others.
    Listed,
}

impl Answers {
    pub fn of<'a>(mut all: impl Iterator<Item = &'a Data> + Clone) -> Answers {
        let texts =
            all.clone().filter_map(|data| if let Data::Value(text) = data { Some(text.as_str()) } else { None });
        let code = match all.next() {
            Some(Data::Bool(_)) => Code::Plain(Kind::Bool),
            Some(Data::Outcome(_)) => Code::Plain(Kind::Outcome),
            Some(Data::Value(_)) => match texts.clone().try_fold(1, |most, text| Some(fraction(text)?.1.max(most))) {
                Some(denominator) => Code::Numbers(denominator),
                None if texts.clone().all(|text| nimber(text).is_some()) => Code::Nimbers,
                None => Code::Listed,
            },
            _ => Code::Plain(Kind::Int),
        };
        Answers { code, others: Vec::new() }
    }

    pub fn kind(&self) -> Kind {
        if let Code::Plain(kind) = self.code { kind } else { Kind::Int }
    }

    pub fn ty(&self) -> Type {
        match self.code {
            Code::Plain(Kind::Int) => Type::Int,
            Code::Plain(Kind::Bool) => Type::Bool,
            Code::Plain(Kind::Outcome) => Type::Outcome,
            _ => Type::Value,
        }
    }

    /// A value that is not of the code's form gets a number far from all that are, which refutes any formula.
    pub fn number(&mut self, data: &Data) -> i64 {
        let text = match data {
            Data::Value(text) => text,
            Data::Int(number) => return *number,
            Data::Outcome(outcome) => return *outcome as i64,
            other => return (*other == Data::Bool(true)).into(),
        };
        let own = match self.code {
            Code::Numbers(scale) => {
                fraction(text).filter(|it| it.1 <= scale).and_then(|it| it.0.checked_mul(scale / it.1))
            }
            Code::Nimbers => nimber(text),
            _ => None,
        };
        own.unwrap_or_else(|| {
            let place = self.others.iter().position(|other| other == text).unwrap_or_else(|| {
                self.others.push(text.clone());
                self.others.len() - 1
            });
            place as i64 + if self.code == Code::Listed { 0 } else { i64::MIN }
        })
    }

    /// What goes before and after a number to make it the value.
    pub fn around(&self) -> [String; 2] {
        match self.code {
            Code::Plain(_) => [String::new(), String::new()],
            Code::Numbers(1) => ["value(str(".into(), "))".into()],
            Code::Numbers(scale) => ["value(str(".into(), format!(") + \"/{scale}\")")],
            Code::Nimbers => ["value(nim(".into(), "))".into()],
            Code::Listed => [format!("value({:?}[", self.others), "])".into()],
        }
    }

    /// What the numbers in a remark stand for.
    pub fn legend(&self) -> Option<String> {
        let first: Vec<&str> = self.others.iter().take(8).map(String::as_str).collect();
        match self.code {
            Code::Plain(_) | Code::Numbers(1) => None,
            Code::Numbers(scale) => Some(format!("below, a value is given as a multiple of 1/{scale}")),
            Code::Nimbers => Some("below, a nimber is given as its number".into()),
            Code::Listed => Some(format!(
                "below, the {} values are numbered from 0, starting {}",
                self.others.len(),
                first.join(", ")
            )),
        }
    }
}

fn fraction(text: &str) -> Option<(i64, i64)> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    numerator.parse().ok().zip(denominator.parse().ok())
}

fn nimber(text: &str) -> Option<i64> {
    match text {
        "0" => Some(0),
        "*" => Some(1),
        _ => text.strip_prefix('*')?.parse().ok(),
    }
}

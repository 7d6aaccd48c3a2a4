//! Reads values from text. Anything that could mean two things is refused.
//!
//! ```text
//! text   = sum | form
//! form   = list (bars list)+               the longest run of bars divides Left's options from Right's
//! list   = nothing | sum ("," sum)*
//! sum    = (term | switch) switch*
//! switch = ("+-" | "±") (term | "(" list ")")
//! term   = "-"? ("{" form "}" | number? arrows? star?)
//! ```

use super::dyadic::Dyadic;
use super::number_up_star::NumberUpStar;
use super::{MAX_NESTING, Result, Value, ValueError, Values, invalid};

const MINUS: [&str; 2] = ["-", "−"];
const PLUS_OR_MINUS: [&str; 2] = ["+-", "±"];
const ARROWS: [(&str, i64); 6] = [("^", 1), ("↑", 1), ("⇑", 2), ("v", -1), ("↓", -1), ("⇓", -2)];

impl Values {
    /// The value that a text denotes. The form need not be canonical.
    pub fn parse(&mut self, text: &str) -> Result<Value> {
        let mut reader = Reader { values: self, text, rest: text, nesting: 0 };
        let (lists, bars) = reader.lists()?;
        if !reader.rest.is_empty() {
            return Err(reader.expected(if bars.is_empty() && lists[0].is_empty() { "a value" } else { "the end" }));
        }
        match (&bars[..], &lists[0][..]) {
            ([], &[value]) => Ok(value),
            ([], []) => Err(reader.expected("a value")),
            ([], _) => Err(reader.expected("a `|` after the list of options")),
            _ => reader.form(&lists, &bars),
        }
    }
}

struct Reader<'a> {
    values: &'a mut Values,
    text: &'a str,
    rest: &'a str,
    nesting: u32,
}

impl Reader<'_> {
    /// Lists of options, and the lengths of the runs of bars between them.
    fn lists(&mut self) -> Result<(Vec<Vec<Value>>, Vec<usize>)> {
        let (mut lists, mut bars) = (vec![self.list()?], Vec::new());
        while self.rest.starts_with('|') {
            let after = self.rest.trim_start_matches('|');
            bars.push(self.rest.len() - after.len());
            self.rest = after;
            lists.push(self.list()?);
        }
        Ok((lists, bars))
    }

    /// The game that lists and at least one run of bars denote.
    fn form(&mut self, lists: &[Vec<Value>], bars: &[usize]) -> Result<Value> {
        self.values.descend()?;
        let longest = bars.iter().max();
        let mut places = (0..bars.len()).filter(|&place| Some(&bars[place]) == longest);
        let (Some(middle), None) = (places.next(), places.next()) else {
            return Err(self.error("its bars are ambiguous; add braces, or make the main bar longer, as in `2|1||0`"));
        };
        let mut side = |lists: &[Vec<Value>], bars: &[usize]| match bars {
            [] => Ok(lists[0].clone()),
            _ => self.form(lists, bars).map(|value| vec![value]),
        };
        let left = side(&lists[..=middle], &bars[..middle])?;
        let right = side(&lists[middle + 1..], &bars[middle + 1..])?;
        self.values.with_options(&left, &right)
    }

    /// Values between commas. It also skips the blanks that follow.
    fn list(&mut self) -> Result<Vec<Value>> {
        self.values.descend()?;
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() || self.rest.starts_with(['|', '}']) {
            return Ok(Vec::new());
        }
        let mut list = vec![self.sum()?];
        while self.take(&[","]) {
            list.push(self.sum()?);
        }
        Ok(list)
    }

    fn sum(&mut self) -> Result<Value> {
        self.values.stop.check()?;
        let mut sum = if self.take(&PLUS_OR_MINUS) { self.switch()? } else { self.term()? };
        while self.take(&PLUS_OR_MINUS) {
            let switch = self.switch()?;
            sum = self.values.add(sum, switch)?;
        }
        Ok(sum)
    }

    /// The game `{x | -x}`, after its sign.
    fn switch(&mut self) -> Result<Value> {
        let left = if self.take(&["("]) {
            self.enclosed(")", Self::list)?
        } else {
            let value = self.term()?;
            if self.values.as_number_up_star(value).is_some_and(|parts| parts.ups != 0 && parts.number != Dyadic::ZERO)
            {
                return Err(self.error("arrows after a switch are ambiguous; write `+-(1^)` or `^+-1`"));
            }
            vec![value]
        };
        let right = left.iter().map(|&option| self.values.negate(option)).collect::<Result<Vec<_>>>()?;
        self.values.with_options(&left, &right)
    }

    fn term(&mut self) -> Result<Value> {
        let negative = self.take(&MINUS);
        if !self.take(&["{"]) {
            return self.number_up_star(negative);
        }
        let (lists, bars) = self.enclosed("}", Self::lists)?;
        if bars.is_empty() {
            return Err(self.error("braces need a `|` between Left's options and Right's"));
        }
        let value = self.form(&lists, &bars)?;
        if negative { self.values.negate(value) } else { Ok(value) }
    }

    fn enclosed<T>(&mut self, closing: &str, inside: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.error(&format!("it is nested too deeply: the limit is {MAX_NESTING} levels")));
        }
        self.nesting += 1;
        let result = inside(self)?;
        self.nesting -= 1;
        if self.take(&[closing]) { Ok(result) } else { Err(self.expected(&format!("`{closing}`"))) }
    }

    /// A minus sign belongs to the number if there is one, so `-1^` is up more than -1.
    fn number_up_star(&mut self, negative: bool) -> Result<Value> {
        let sign = if negative { -1 } else { 1 };
        let number = self.number(sign)?;
        let ups = self.arrows()?;
        let star = if self.take(&["*", "∗"]) { Some(self.count()?.unwrap_or(1)) } else { None };
        if (number, ups, star) == (None, None, None) {
            return Err(self.expected("a value"));
        }
        self.values.intern_number_up_star(NumberUpStar {
            number: number.unwrap_or(Dyadic::ZERO),
            ups: ups.unwrap_or(0) * if number.is_some() { 1 } else { sign },
            star: star.unwrap_or(0).unsigned_abs(),
        })
    }

    fn number(&mut self, sign: i64) -> Result<Option<Dyadic>> {
        let Some(numerator) = self.digits()? else { return Ok(None) };
        let mut denominator = 1;
        if self.take(&["/"]) {
            denominator = match self.digits_after_blanks()? {
                None => return Err(self.expected("a denominator")),
                Some(0) => return Err(self.error("a denominator is zero")),
                Some(denominator) => denominator,
            };
        }
        let exponent = denominator.trailing_zeros();
        let odd_part = denominator >> exponent;
        if numerator % odd_part != 0 {
            return Err(self.error(&format!(
                "{numerator}/{denominator} is not the value of a short game, whose denominator is a power of two"
            )));
        }
        Dyadic::new(numerator / odd_part * i128::from(sign), exponent).map(Some)
    }

    /// The ups in a run of arrows that point one way, or in one single arrow with a count.
    fn arrows(&mut self) -> Result<Option<i64>> {
        self.rest = self.rest.trim_start();
        let mut total = 0;
        while let Some((arrow, ups)) =
            ARROWS.iter().find(|(arrow, ups)| self.rest.starts_with(arrow) && ups * total >= 0)
        {
            self.rest = &self.rest[arrow.len()..];
            total += ups;
        }
        Ok(match total {
            0 => None,
            1 | -1 => Some(total * self.count()?.unwrap_or(1)),
            _ => Some(total),
        })
    }

    /// The digits that directly follow an arrow or a star.
    fn count(&mut self) -> Result<Option<i64>> {
        let count = self.digits()?.map(i64::try_from).transpose();
        count.map_err(|_| self.error("a nimber or a count of arrows needs more than 64 bits"))
    }

    fn digits_after_blanks(&mut self) -> Result<Option<i128>> {
        self.rest = self.rest.trim_start();
        self.digits()
    }

    fn digits(&mut self) -> Result<Option<i128>> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        if digits.is_empty() {
            return Ok(None);
        }
        digits.parse().map(Some).map_err(|_| self.error("a number needs more than 64 bits"))
    }

    /// Skips blanks, and then one of the spellings of a symbol if it comes next.
    fn take(&mut self, spellings: &[&str]) -> bool {
        self.rest = self.rest.trim_start();
        let after = spellings.iter().find_map(|symbol| self.rest.strip_prefix(symbol));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expected(&self, what: &str) -> ValueError {
        if self.rest.is_empty() {
            return self.error(&format!("expected {what}, but the text ends"));
        }
        let place = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        self.error(&format!("expected {what} at character {place}, but found {}", quote(self.rest)))
    }

    fn error(&self, cause: &str) -> ValueError {
        invalid(format!("cannot read {} as a value: {cause}", quote(self.text)))
    }
}

fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

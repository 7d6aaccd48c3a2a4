//! Writes a feature as definitions in the language, with a named step for whatever is long or is needed twice.

use super::expression::Expr;
use super::feature::{Each, Feature, Form, Part};
use super::functions::{ANY, COUNT, Function, ITEM};
use super::printing;
use super::samples::{Shape, Variable};

/// A longer operand gets a name, and a shorter one may be written twice.
const LONGEST_INLINE: usize = 28;
const LONGEST_REPEATED: usize = 8;

/// The folds that take a comprehension without its brackets.
const LAZY_FOLDS: [&str; 6] = ["any($0)", "sum($0)", "xor($0)", "max($0)", "min($0)", "count($0)"];

const PART: &str = "guessed_part";

/// The definitions of a formula, of which the last is `fn guessed`. Its result is put between two texts.
pub(super) fn definitions(formula: &Feature, variables: &[Variable], around: [&str; 2]) -> String {
    let whole;
    let formula = match formula.form() {
        // Its calls of itself must give the number alone.
        Form::Compute(body) if body.is_recursive() && around != ["", ""] => {
            let form = Form::Call { part: Part::new(formula.clone(), variables), is_mapped: false };
            whole = Feature::new(form, formula.operands().to_vec());
            &whole
        }
        _ => formula,
    };
    let parameter = |variable: &Variable| {
        let annotation = match variable.shape {
            Shape::Int => "",
            Shape::Bool => ": bool",
            Shape::Text => ": str",
            Shape::List => ": [int]",
            Shape::Edges => ": [(int, int)]",
        };
        format!("{}{annotation}", variable.name)
    };
    let parameters: Vec<String> = variables.iter().map(parameter).collect();
    Writer::new("guessed", names(variables)).definitions(formula, &parameters, around)
}

/// A feature as one expression, for a message.
pub(super) fn inline(feature: &Feature, variables: &[Variable]) -> String {
    Writer { names_steps: false, ..Writer::new("guessed", names(variables)) }.text(feature)
}

fn names(variables: &[Variable]) -> Vec<String> {
    variables.iter().map(|variable| variable.name.clone()).collect()
}

struct Writer {
    function: &'static str,
    parameters: Vec<String>,
    names_steps: bool,
    /// How often each feature is written, if each that is an operand of it is written once.
    uses: Vec<(Feature, usize)>,
    /// The feature, name and text of each `let`.
    steps: Vec<(Feature, String, String)>,
    helpers: Vec<String>,
}

impl Writer {
    fn new(function: &'static str, parameters: Vec<String>) -> Writer {
        Writer { function, parameters, names_steps: true, uses: Vec::new(), steps: Vec::new(), helpers: Vec::new() }
    }

    fn definitions(mut self, formula: &Feature, parameters: &[String], [before, after]: [&str; 2]) -> String {
        self.count_uses(formula);
        let result = format!("{before}{}{after}", self.text(formula));
        let head = format!("fn {}({})", self.function, parameters.join(", "));
        let steps: String = self.steps.iter().map(|(_, name, text)| format!("  let {name} = {text}\n")).collect();
        let definition = if steps.is_empty() {
            format!("{head} = {result}")
        } else {
            format!("{head} {{\n{steps}  {}\n}}", printing::as_statement(&result))
        };
        self.helpers.push(definition);
        self.helpers.join("\n")
    }

    fn count_uses(&mut self, feature: &Feature) {
        for (index, operand) in feature.operands().iter().enumerate() {
            let count = match feature.form() {
                Form::Apply(function) => {
                    // What a comprehension uses for each item must be worked out beforehand.
                    let is_in_loop = index > 0 && function.text.contains(" for ");
                    function.text.matches(&format!("${index}")).count() + usize::from(is_in_loop)
                }
                Form::Compute(body) => body.variables().iter().filter(|&&axis| axis == index).count(),
                Form::Each(each) => 1 + usize::from(index >= each.lists),
                _ => 1 + usize::from(index > 0),
            };
            match self.uses.iter_mut().find(|(known, _)| known == operand) {
                Some((_, uses)) => *uses += count,
                None => {
                    self.uses.push((operand.clone(), count));
                    self.count_uses(operand);
                }
            }
        }
    }

    /// The text of a feature inside another: its name if it deserves one. It may need parentheses.
    fn operand(&mut self, feature: &Feature, may_be_long: bool) -> String {
        if let Some((_, name, _)) = self.steps.iter().find(|step| step.0 == *feature) {
            return name.clone();
        }
        let text = self.text(feature);
        let is_repeated = self.uses.iter().any(|(known, uses)| known == feature && *uses > 1);
        let is_quick = feature.operands().iter().all(|it| it.operands().is_empty())
            && (text.starts_with("len(") || text.len() <= LONGEST_REPEATED && !text.contains('('));
        let deserves_name = if is_repeated { !is_quick } else { text.len() > LONGEST_INLINE && !may_be_long };
        if !self.names_steps || feature.operands().is_empty() || !deserves_name {
            return text;
        }
        let name = self.fresh(&step_name(feature));
        self.steps.push((feature.clone(), name.clone(), text));
        name
    }

    fn text(&mut self, feature: &Feature) -> String {
        let operands = feature.operands();
        match feature.form() {
            Form::Argument(place) => self.parameters[*place].clone(),
            Form::Literal(_, text) => text.clone(),
            Form::Apply(function) => self.applied(function, operands),
            Form::Compute(body) => self.computed(body, operands),
            Form::Each(each) => self.comprehension(each, operands),
            Form::Call { part, is_mapped } => self.called(part, *is_mapped, operands),
        }
    }

    fn applied(&mut self, function: &Function, operands: &[Feature]) -> String {
        if !function.helper.is_empty() && !self.helpers.iter().any(|known| known == function.helper) {
            self.helpers.push(function.helper.into());
        }
        let is_lazy = LAZY_FOLDS.contains(&function.text);
        let texts: Vec<String> = operands.iter().map(|operand| self.operand(operand, is_lazy)).collect();
        let (mut text, mut rest) = (String::new(), function.text);
        while let Some(start) = rest.find(['$', '@']) {
            text += &rest[..start];
            let after = &rest[start + 1..];
            let (word, tail) = after.split_at(after.find(|c: char| !c.is_alphanumeric()).unwrap_or(after.len()));
            text +=
                &match word.parse::<usize>().map(|index| &texts[index]) {
                    Err(_) => self.fresh(word),
                    Ok(operand) if is_lazy && is_comprehension(operand) => operand[1..operand.len() - 1].into(),
                    Ok(operand) if text.ends_with(['(', ',']) || text.ends_with(", ") => {
                        if tail.starts_with([')', ',']) { operand.clone() } else { atom(operand.clone()) }
                    }
                    Ok(operand) => atom(operand.clone()),
                };
            rest = tail;
        }
        text + rest
    }

    fn computed(&mut self, body: &Expr, operands: &[Feature]) -> String {
        let is_alone = operands.len() == 1 && body.size() <= 6;
        let mut text = |operand: &Feature| {
            // A condition reads best where it is used.
            let is_any = *operand.form() == Form::Apply(&ANY);
            atom(self.operand(operand, is_alone || is_any))
        };
        let names: Vec<String> = operands.iter().map(&mut text).collect();
        printing::body_of(self.function, body, &names)
    }

    fn comprehension(&mut self, each: &Each, operands: &[Feature]) -> String {
        let texts: Vec<String> = operands.iter().map(|operand| self.operand(operand, false)).collect();
        let items = ["x", "y"][..each.lists].iter().map(|name| self.fresh(name));
        let names: Vec<String> =
            items.chain(texts[each.lists..].iter().cloned().map(atom)).chain([self.fresh("i")]).collect();
        let (mut pattern, mut source) = match each.lists {
            1 => (names[0].clone(), texts[0].clone()),
            _ => (format!("({}, {})", names[0], names[1]), format!("zip({}, {})", texts[0], texts[1])),
        };
        if each.filter.iter().chain([&each.body]).any(|part| part.variables().contains(&operands.len())) {
            (pattern, source) = (format!("({}, {pattern})", names[operands.len()]), format!("enumerate({source})"));
        }
        let filter = each.filter.as_ref().map_or(String::new(), |it| format!(" if {}", printing::text(it, &names)));
        format!("[{} for {pattern} in {}{filter}]", printing::text(&each.body, &names), atom(source))
    }

    fn called(&mut self, part: &Part, is_mapped: bool, operands: &[Feature]) -> String {
        // A part may have a part of its own.
        let name = if self.function == PART { "guessed_inner_part" } else { PART };
        let definition =
            Writer::new(name, part.parameters.clone()).definitions(&part.formula, &part.parameters, ["", ""]);
        if !self.helpers.contains(&definition) {
            self.helpers.push(definition);
        }
        let mut texts: Vec<String> = operands.iter().map(|operand| self.operand(operand, false)).collect();
        if !is_mapped {
            return format!("{name}({})", texts.join(", "));
        }
        let list = std::mem::replace(&mut texts[0], self.fresh("x"));
        format!("[{name}({}) for {} in {}]", texts.join(", "), texts[0], atom(list))
    }

    /// A name that no parameter or step has.
    fn fresh(&self, stem: &str) -> String {
        let is_free = |name: &String| !self.parameters.contains(name) && self.steps.iter().all(|step| step.1 != *name);
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        std::iter::once(stem.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }
}

/// A name that says what a step is.
fn step_name(feature: &Feature) -> String {
    let operands = feature.operands();
    match (feature.form(), operands.first().map(Feature::form), operands.get(1).map(Feature::form)) {
        (Form::Apply(function), ..) if **function == ITEM => step_name(&operands[0]).trim_end_matches('s').into(),
        (Form::Apply(function), Some(Form::Each(each)), _) if **function == COUNT => {
            let test = printing::text(&each.body, &["x", "y", "z", "i"].map(String::from));
            let names = [
                ("x % 2 == 1", "odds"),
                ("x % 2 == 0", "evens"),
                ("x == 0", "zeros"),
                ("x == 1", "ones"),
                ("x == y", "equal"),
            ];
            names.into_iter().find(|known| known.0 == test).map_or(function.name, |known| known.1).into()
        }
        (Form::Apply(function), _, Some(Form::Literal(_, text))) if function.text.starts_with("count(") => {
            format!("{}_{}", function.name, text.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
        }
        (Form::Apply(function), ..) => function.name.into(),
        (Form::Each(each), ..) if each.filter.is_some() && each.body.variables() == [operands.len()] => "places".into(),
        (Form::Each(Each { filter: Some(_), .. }), ..) => "chosen".into(),
        (Form::Each(_) | Form::Call { is_mapped: true, .. }, ..) => "items".into(),
        _ => "amount".into(),
    }
}

/// Each character outside quotes, with the number of brackets that are open after it.
fn nesting(text: &str) -> impl Iterator<Item = (char, usize)> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    text.chars().filter_map(move |character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        (!is_quoted).then_some((character, depth))
    })
}

/// Puts parentheses round a text, unless it binds as tightly as a name.
fn atom(text: String) -> String {
    if nesting(&text).any(|next| next == (' ', 0)) { format!("({text})") } else { text }
}

fn is_comprehension(text: &str) -> bool {
    text.starts_with('[') && text.contains(" for ") && nesting(text).filter(|next| next.1 == 0).count() == 1
}

//! Turns any bytes into a well-typed program that ends, for the property test and the fuzzer.
//!
//! Each byte is one choice. Once the bytes run out every choice is the first, which is always a leaf.

#[path = "expressions.rs"]
mod expressions;
#[path = "games.rs"]
mod games;

/// One piece of a program, to be evaluated after those before it.
pub struct Entry {
    pub text: String,
    /// Whether it asks about a game, and so may skip positions along with their errors.
    pub is_query: bool,
}

/// With `opaque`, values go through functions that give back their argument. The program means the same, but offers
/// nothing to borrow, fuse, unroll or fold.
pub fn program(bytes: &[u8], opaque: bool) -> Vec<Entry> {
    let mut it = Generator { bytes: bytes.iter(), opaque, ..Generator::default() };
    let mut definitions = String::new();
    for ty in TYPES.into_iter().filter(|_| opaque) {
        definitions += &format!("fn same_{ty:?}(x: {}) = x\n", ty.written());
    }
    for _ in 0..2 + it.below(4) {
        definitions += &(it.binding(0, true) + "\n");
    }
    for _ in 0..it.below(4) {
        definitions += &it.function();
    }
    let mut entries = vec![Entry { text: definitions, is_query: false }];
    let names: Vec<String> = it.variables.iter().map(|variable| variable.name.clone()).collect();
    if it.below(3) == 2 {
        entries.extend(it.game());
    }
    for _ in 0..1 + it.below(5) {
        let text = format!("if true {}\nprint({})", it.block(3), names.join(", "));
        entries.push(Entry { text, is_query: false });
    }
    entries
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Type {
    Int,
    Ints,
    Bool,
    Str,
    Grid,
    Pair,
    Pairs,
    Counts,
    Groups,
}

use Type::*;

const TYPES: [Type; 9] = [Int, Ints, Bool, Str, Grid, Pair, Pairs, Counts, Groups];

impl Type {
    fn written(self) -> &'static str {
        let names =
            ["int", "[int]", "bool", "str", "[[int]]", "(int, [int])", "[(int, [int])]", "[str: int]", "[int: [int]]"];
        names[self as usize]
    }

    /// What a `for` over this type binds, where that is one of the types.
    fn item(self) -> Option<Type> {
        match self {
            Ints => Some(Int),
            Str => Some(Str),
            Grid => Some(Ints),
            Pairs | Groups => Some(Pair),
            _ => None,
        }
    }
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_var: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Variable>,
    result: Type,
    is_pure: bool,
}

/// What is allowed at the place that is being written.
#[derive(Clone, Copy, Default)]
struct Context {
    in_loop: bool,
    returns: Option<Type>,
    is_pure: bool,
}

#[derive(Default)]
struct Generator<'a> {
    bytes: std::slice::Iter<'a, u8>,
    opaque: bool,
    names: usize,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    context: Context,
}

impl Generator<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.bytes.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn any_type(&mut self) -> Type {
        if self.below(2) == 0 { self.pick(&[Int, Ints]) } else { self.pick(&TYPES) }
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, ty: Type, is_var: bool) -> String {
        let name = self.fresh_name("v");
        self.variables.push(Variable { name: name.clone(), ty, is_var });
        name
    }

    fn variable(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<Variable> = self.variables.iter().filter(|variable| fits(variable)).cloned().collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting))
    }

    /// Runs `write` in a context, and then forgets the variables that it declared.
    fn within<T>(&mut self, context: Context, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.context, context), self.variables.clone());
        let text = write(self);
        (self.context, self.variables) = outer;
        text
    }

    fn function(&mut self) -> String {
        let (name, result, is_memo) = (self.fresh_name("f"), self.any_type(), self.below(4) == 3);
        let takes_vars = !is_memo && self.below(2) == 1;
        let is_pure = is_memo || takes_vars || self.below(2) == 1;
        let recurs = !is_memo && self.below(3) == 2;
        let (parameters, body) = self.within(Context { in_loop: false, returns: Some(result), is_pure }, |it| {
            it.variables.retain(|variable| !is_pure || !variable.is_var);
            let first = it.variables.len();
            for index in 0..1 + it.below(3) {
                let ty = it.any_type();
                it.declare(ty, takes_vars && index == 0);
            }
            let (parameters, mut statements) = (it.variables[first..].to_vec(), it.statements(2));
            if recurs {
                let argument =
                    |own: &Variable| if own.is_var { format!("var {}", own.name) } else { it.expression(own.ty, 1) };
                let arguments: Vec<String> = parameters.iter().map(argument).collect();
                let call = it.hidden(format!("{name}_again(fuel - 1, {})", arguments.join(", ")), result);
                statements += &format!("; return {call} if fuel > 0");
            }
            (parameters, format!("{{ {statements}; {} }}", it.expression(result, 2)))
        });
        let declared =
            |it: &Variable| format!("{}{}: {}", if it.is_var { "var " } else { "" }, it.name, it.ty.written());
        let head = parameters.iter().map(declared).collect::<Vec<_>>().join(", ");
        let gives = result.written();
        let text = if recurs {
            let passed = parameters.iter().map(|it| format!("{}{}", if it.is_var { "var " } else { "" }, it.name));
            let start = format!("fn {name}({head}) = {name}_again(2, {})", passed.collect::<Vec<_>>().join(", "));
            format!("{start}\nfn {name}_again(fuel, {head}) -> {gives} {body}\n")
        } else {
            format!("{}fn {name}({head}) -> {gives} {body}\n", if is_memo { "memo " } else { "" })
        };
        self.functions.push(Function { name, parameters, result, is_pure });
        text
    }

    fn block(&mut self, depth: usize) -> String {
        self.within(self.context, |it| format!("{{ {} }}", it.statements(depth)))
    }

    fn statements(&mut self, depth: usize) -> String {
        let statements: Vec<String> = (0..1 + self.below(4)).map(|_| self.statement(depth)).collect();
        statements.join("; ")
    }

    fn binding(&mut self, depth: usize, is_top_level: bool) -> String {
        let (ty, is_var) = (self.any_type(), self.below(4) != 0);
        // A top-level `let` that depended on a `var` would make its users impure.
        let value = self.within(self.context, |it| {
            it.variables.retain(|variable| is_var || !is_top_level || !variable.is_var);
            it.expression(ty, depth)
        });
        format!("{} {}: {} = {value}", if is_var { "var" } else { "let" }, self.declare(ty, is_var), ty.written())
    }

    fn statement(&mut self, depth: usize) -> String {
        let (inner, looping) = (depth.saturating_sub(1), Context { in_loop: true, ..self.context });
        let statement = match self.below(if depth == 0 { 9 } else { 14 }) {
            0 | 1 => None,
            2..=5 => self.change(depth),
            6 if !self.context.is_pure => {
                let ty = self.any_type();
                Some(format!("print({})", self.expression(ty, depth)))
            }
            6 | 7 if self.context.in_loop => {
                Some(format!("{} if {}", self.pick(&["break", "continue"]), self.expression(Bool, inner)))
            }
            6..=8 => self
                .context
                .returns
                .map(|ty| format!("return ({}) if {}", self.expression(ty, inner), self.expression(Bool, inner))),
            9 => Some(format!("if {} {}", self.expression(Bool, inner), self.block(inner))),
            10 => Some(self.fill("if <Bool> <block> else if <Bool> <block> else <block>", inner)),
            11 => Some(self.within(looping, |it| format!("{} {}", it.loop_head(inner), it.block(inner)))),
            12 => Some(
                self.within(looping, |it| format!("{} {} {}", it.loop_head(inner), it.loop_head(0), it.block(inner))),
            ),
            _ => {
                let (rounds, limit) = (self.fresh_name("rounds"), self.below(4));
                let body = self.within(looping, |it| it.statements(inner));
                Some(format!("var {rounds} = 0; while {rounds} < {limit} {{ {rounds} += 1; {body} }}"))
            }
        };
        statement.unwrap_or_else(|| self.binding(depth, false))
    }

    /// `for pattern in source`, with the pattern's names declared.
    fn loop_head(&mut self, depth: usize) -> String {
        let (source, fields): (String, &[Type]) =
            self.within(Context { is_pure: self.context.is_pure, ..Context::default() }, |it| {
                let (template, fields): (&str, &[Type]) = it.pick(&[
                    ("<Ints>", &[Int][..]),
                    ("<Grid>", &[Ints]),
                    ("<Str>", &[Str]),
                    ("<Pairs>", &[Pair]),
                    ("<Groups>", &[Int, Ints]),
                    ("<Counts>", &[Str, Int]),
                    ("enumerate(<Grid>)", &[Int, Ints]),
                    ("zip(<Ints>, <Pairs>)", &[Int, Pair]),
                    ("<range>", &[Int]),
                    ("<range>", &[Int]),
                    ("[[<Ints>, <Ints>]]", &[Ints, Ints]),
                ]);
                (it.fill(template, depth), fields)
            });
        let names: Vec<String> = fields.iter().map(|&ty| self.declare(ty, false)).collect();
        if let [name] = &names[..] {
            format!("for {name} in {source}")
        } else {
            format!("for ({}) in {source}", names.join(", "))
        }
    }

    /// A `var` or a part of one, with the name of the `var`.
    fn place(&mut self, wanted: Option<Type>, depth: usize) -> Option<(String, Type, String)> {
        let variable = self.variable(|variable| variable.is_var)?;
        let (mut text, mut ty) = (variable.name.clone(), variable.ty);
        while wanted.map_or_else(|| self.below(2) == 1, |wanted| wanted != ty) {
            (text, ty) = match (ty, ty.item()) {
                (Pair, _) if self.below(2) == 0 => (format!("{text}.1"), Ints),
                (Pair, _) => (format!("{text}.0"), Int),
                (Counts, _) => (format!("{text}[{}]", self.fill("<key>", depth)), Int),
                (Groups, _) => (format!("{text}[{}]", self.fill("<index>", depth)), Ints),
                (Ints | Grid | Pairs, Some(item)) if self.below(4) == 3 => (format!("{text}[-1]"), item),
                (Ints | Grid | Pairs, Some(item)) => (format!("{text}[{}]", self.fill("<index>", depth)), item),
                _ => break,
            };
        }
        wanted.is_none_or(|wanted| wanted == ty).then_some((text, ty, variable.name))
    }

    fn change(&mut self, depth: usize) -> Option<String> {
        let (place, ty, root) = self.place(None, depth.saturating_sub(1))?;
        let change = match (self.below(6), ty, ty.item()) {
            (1..=3, Int, _) => {
                let operator = self.pick(&["+", "-", "^", "|", "&", "*", "/", "%"]);
                format!("{place} {operator}= {}", self.expression(Int, depth))
            }
            (1, Ints | Grid | Pairs | Str, _) => format!("{place} += {}", self.expression(ty, depth)),
            (2, Ints | Grid | Pairs, Some(item)) => format!("{place}.push({})", self.expression(item, depth)),
            (3, Ints | Grid | Pairs | Str, _) if place == root => {
                let terms: Vec<String> = (0..1 + self.below(2)).map(|_| self.expression(ty, depth)).collect();
                format!("{root} = {} + {}", self.hidden(root.clone(), ty), terms.join(" + "))
            }
            (1, Groups, _) => {
                format!("{root} = remove({}, {})", self.hidden(root.clone(), ty), self.fill("<index>", depth))
            }
            (4, ..) => {
                let other = self.place(Some(ty), 0)?.0;
                let (open, close) = self.pick(&[('(', ')'), ('[', ']')]);
                format!("({place}, {other}) = {open}{other}, {place}{close}")
            }
            _ => format!("{place} = {}", self.expression(ty, depth)),
        };
        // The guard keeps lists from doubling in every round of a loop.
        Some(if matches!(ty, Int | Bool) { change } else { format!("{change} if len(str({root})) < 80") })
    }
}

//! Writes a syntax tree as nested lists, `(head part part)`.

use crate::syntax::ast::*;

pub fn file(file: &File) -> String {
    let item = |item: &Item| match item {
        Item::Statement(inner) => statement(inner),
        Item::Import(import) => format!("(import {} {})", import.target.text, import.quoted),
        Item::Definition(Definition { kind, name, parameters, result, drawing, body, .. }) => {
            let parameter = |Parameter { name, is_var, annotation }: &Parameter| {
                format!("{}{}{}", if *is_var { "var " } else { "" }, name.text, typed(annotation))
            };
            let drawing = drawing.as_ref().map_or(String::new(), |drawing| format!(" as {}", expr(drawing)));
            format!(
                "{kind:?} {}{}{drawing} {}",
                list(&name.text, parameters.iter().map(parameter)),
                typed(result),
                block(body)
            )
        }
    };
    file.items.iter().map(item).collect::<Vec<_>>().join("; ")
}

fn list(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    format!("({head}{})", parts.into_iter().map(|part| format!(" {part}")).collect::<String>())
}

fn node<'a>(head: &str, parts: impl IntoIterator<Item = &'a Expr>) -> String {
    list(head, parts.into_iter().map(expr))
}

fn typed(annotation: &Option<TypeName>) -> String {
    annotation.as_ref().map_or(String::new(), |name| format!(":{}", type_name(name)))
}

fn type_name(name: &TypeName) -> String {
    match name {
        TypeName::Named(name) => name.text.clone(),
        TypeName::List(item) => format!("[{}]", type_name(item)),
        TypeName::Map(key, value) => format!("[{}:{}]", type_name(key), type_name(value)),
        TypeName::Tuple(parts) => list("tuple", parts.iter().map(type_name)),
    }
}

fn block(block: &Block) -> String {
    format!("{{{}}}", block.statements.iter().map(statement).collect::<Vec<_>>().join("; "))
}

fn statement(statement: &Statement) -> String {
    let head = match &statement.kind {
        StatementKind::Expr(value) => expr(value),
        StatementKind::Let { is_var, pattern: bound, annotation, value } => {
            list(if *is_var { "var" } else { "let" }, [pattern(bound) + &typed(annotation), expr(value)])
        }
        StatementKind::Assign { target, operator, value } => {
            node(&operator.map_or("=".to_owned(), |operator| format!("{operator:?}=")), [target, value])
        }
        StatementKind::For { clauses: all, body } => format!("({} {})", clauses(all).trim_start(), block(body)),
        StatementKind::While { condition, body } => list("while", [expr(condition), block(body)]),
        StatementKind::Return(value) => node("return", value),
        StatementKind::Sided(side, body) => format!("{side:?} {}", block(body)),
        StatementKind::Move { target, gain, again, label, shown } => {
            let target = match target {
                MoveTarget::Position(position) => expr(position),
                MoveTarget::With(pairs) => list("with", pairs.iter().map(|(name, value)| node(&name.text, [value]))),
            };
            let (gain, label) = (
                gain.iter().map(|gain| node("gain", [gain])),
                label.iter().map(|label| node("as", [label].into_iter().chain(shown.as_deref()))),
            );
            list("move", [target].into_iter().chain(gain).chain(again.then(|| "again".to_owned())).chain(label))
        }
        StatementKind::Winner(side) => node("Winner", [side]),
        StatementKind::Score { points, to } => node("Score", [points].into_iter().chain(to)),
        StatementKind::Check(claim) => node("Check", [claim]),
        StatementKind::Table(columns) => node("Table", columns),
        StatementKind::Plot { subject, file } => node("Plot", [subject].into_iter().chain(file)),
        StatementKind::Guess(subject) => node("Guess", [subject]),
        StatementKind::Explain { position, side } => node("Explain", [position].into_iter().chain(side)),
        word => format!("{word:?}"),
    };
    head + &clauses(&statement.clauses)
}

fn clauses(clauses: &[Clause]) -> String {
    let clause = |clause: &Clause| match clause {
        Clause::For(bound, source) => format!(" for {} {}", pattern(bound), expr(source)),
        Clause::If(condition) => format!(" if {}", expr(condition)),
        Clause::Let(bound, value) => format!(" let {} {}", pattern(bound), expr(value)),
    };
    clauses.iter().map(clause).collect()
}

fn pattern(bound: &Pattern) -> String {
    match &bound.kind {
        PatternKind::Ignore => "Ignore".to_owned(),
        PatternKind::Name(name) => name.clone(),
        PatternKind::Tuple(parts) => list("tuple", parts.iter().map(pattern)),
        PatternKind::List(parts) => list("list", parts.iter().map(pattern)),
        PatternKind::Position(name, parts) => list(&name.text, parts.iter().map(pattern)),
    }
}

fn expr(value: &Expr) -> String {
    let dots = |inclusive: &bool| if *inclusive { "..=" } else { ".." };
    match &value.kind {
        ExprKind::Int(number) => number.to_string(),
        ExprKind::Bool(truth) => truth.to_string().to_uppercase(),
        ExprKind::Str(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Format(pieces) => node("format", pieces),
        ExprKind::Formatted { value, specifier } => node(":", [&**value, specifier]),
        ExprKind::Tuple(parts) => node("tuple", parts),
        ExprKind::List(items) => node("list", items),
        ExprKind::Repeat { item, count } => node("repeat", [&**item, count]),
        ExprKind::Map(entries) => node("map", entries.iter().flat_map(|(key, value)| [key, value])),
        ExprKind::Comprehension { item, clauses: all, bare: true } => format!("<{}{}>", expr(item), clauses(all)),
        ExprKind::Comprehension { item, clauses: all, .. } => format!("[{}{}]", expr(item), clauses(all)),
        ExprKind::MapComprehension { key, value, clauses: all } => {
            format!("[{}: {}{}]", expr(key), expr(value), clauses(all))
        }
        ExprKind::Range { start, end, inclusive } => node(dots(inclusive), [&**start, end]),
        ExprKind::Unary(prefix, operand) => node(&format!("{prefix:?}"), [&**operand]),
        ExprKind::Binary(operator, first, second) => node(&format!("{operator:?}"), [&**first, second]),
        ExprKind::And(first, second) => node("and", [&**first, second]),
        ExprKind::Or(first, second) => node("or", [&**first, second]),
        ExprKind::Compare(first, links) => {
            list(&expr(first), links.iter().map(|(comparison, next)| format!("{comparison:?} {}", expr(next))))
        }
        ExprKind::Call(name, arguments) => {
            let argument =
                |Argument { is_var, value }: &Argument| if *is_var { node("var", [value]) } else { expr(value) };
            list(&name.text, arguments.iter().map(argument))
        }
        ExprKind::Method(receiver, name, arguments) => {
            node(&format!(".{}", name.text), [&**receiver].into_iter().chain(arguments))
        }
        ExprKind::Index(base, index) => node("index", [&**base, index]),
        ExprKind::Slice { base, start, end, inclusive } => {
            let bound = |bound: &Option<Box<Expr>>| bound.as_deref().map_or(String::new(), expr);
            format!("{}[{}{}{}]", expr(base), bound(start), dots(inclusive), bound(end))
        }
        ExprKind::Field(base, field) => node(&format!(".{field}"), [&**base]),
        ExprKind::If { branches, otherwise } => {
            let branches = branches.iter().flat_map(|(condition, body)| [expr(condition), block(body)]);
            list("if", branches.chain(otherwise.iter().map(block)))
        }
    }
}

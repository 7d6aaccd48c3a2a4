//! `:help`: the first screen, and what there is to say about a name.

use super::commands::COMMANDS;
use crate::builtins::{self, CONSTANTS, GROUPS};
use crate::check::ScopeId;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::engine::{Engine, MAIN};
use crate::load::{all_bundled, bundled};

/// A longer definition is cut short.
const MOST_LINES: usize = 30;
const WIDTH: usize = 80;

const INTRODUCTION: &str = "\
Describe a game by its moves, and then ask about it:
  game pile(n) { move pile(n - k) for k in 1..=3 if k <= n }
  outcome(pile(10))                  # win, lose or draw for the player to move
  table sg(pile(n)) for n in 0..20   # also: plot, guess, check
  explain pile(10) + nim(3)          # why, and the winning moves
";

const ADVICE: &str = "\
`_` is the last result. Tab completes. Ctrl-C stops a computation.
More: `:help builtins`, `:help statements`, `:help games`, or `:help sg`.";

/// The words that share an entry, how they are written, and what they do.
const WORDS: &[(&str, &str, &str)] = &[
    (
        "game",
        "game heap(n) { move heap(k) for k in 0..n }",
        "Declares a family of positions by their moves. A player with no move loses.",
    ),
    (
        "move with gain again as",
        "move P gain e again as \"label\"\nmove with a = e, b = f",
        "The player to move may go to P, or to the same game with some parameters replaced.\nEach of these is optional: `gain` collects points, `again` keeps the turn, and `as` names the move.",
    ),
    (
        "left right mover",
        "left move P\nright { ... }",
        "In a game, only when that side is to move; `mover` is that side.",
    ),
    ("lose", "lose if n == 0", "In a game, an ending: this position has no moves."),
    ("win", "win if n == 0", "In a game, an ending: the player to move has won the whole game."),
    ("draw", "draw if n == 0", "In a game, an ending: the game is drawn."),
    ("winner", "winner left if n == 0", "In a game, an ending: that side has won, whoever is to move."),
    ("score", "score e\nscore e to left", "In a game, an ending: the player to move, or that side, collects e points."),
    (
        "fn return",
        "fn gap(a, b) = abs(a - b)\nfn first(xs: [int]) -> int { return xs[0] }",
        "Declares a function. A parameter with no type is an int.",
    ),
    (
        "memo",
        "memo fn ways(n) = if n < 2 { 1 } else { ways(n - 1) + ways(n - 2) }",
        "Declares a pure function whose results are remembered.",
    ),
    ("let", "let limit = 100", "Names a value. Here a new `let` replaces the old one in all that uses it."),
    ("var", "var total = 0", "Declares a variable that can be assigned to. Games cannot use a top-level one."),
    (
        "if else",
        "if a { x } else { y }\nmove P if c",
        "Chooses between blocks. After a simple statement, it is a condition.",
    ),
    (
        "for in",
        "for x in xs { ... }\nprint(n) for n in 0..10 if n % 2 == 0",
        "Goes through a list, a range or a map. `a..b` leaves b out, and `a..=b` keeps it.",
    ),
    (
        "while break continue",
        "while c { ... }",
        "Repeats a block. `break` leaves a loop, and `continue` starts its next round.",
    ),
    (
        "and or not true false",
        "a and not (b or c)",
        "Logic on the bools `true` and `false`. `&&`, `||` and `!` mean the same.",
    ),
    (
        "import",
        "import kayles\nimport \"lib/boards.game\"",
        "Brings the definitions and `let`s of a bundled game or a file.",
    ),
    (
        "check",
        "check sg(nim(n)) == n for n in 0..100",
        "Is silent if the condition holds, and otherwise shows the first case that fails.",
    ),
    (
        "table",
        "table sg(nim(n)), wins(nim(n)) for n in 0..10",
        "Prints a row for each case. One expression over two variables gives a grid.",
    ),
    (
        "plot to",
        "plot sg(octal(\"0.77\", n)) for n in 0..100",
        "Draws a scatter plot, or for two variables a heat map. Add `to \"file.svg\"` for a file.",
    ),
    (
        "guess",
        "guess sg(subtraction([1, 2, 3], n)) for n in 0..100",
        "Looks for a formula, and prints it as a function that can be pasted.",
    ),
    (
        "explain",
        "explain nim(3) + nim(5)\nexplain P, left",
        "Shows the outcome, each part's value, the best moves and the method.",
    ),
    ("_", "_ + 1", "The last result that was printed. Statements and `let`s can use it, but definitions cannot."),
];

/// What `:help` knows besides names.
pub const TOPICS: [&str; 3] = ["builtins", "statements", "games"];

pub fn about(engine: &Engine, name: &str) -> Result<String, Diagnostic> {
    let name = name.trim_end_matches(['(', ')']);
    if name.is_empty() {
        return Ok(first_screen());
    }
    let mut pieces = definitions(engine, name)?;
    let constant = CONSTANTS.iter().find(|constant| constant.name == name);
    pieces.extend(constant.map(|it| format!("{name}: {}\n{}", it.ty, indented(it.help))));
    for builtin in builtins::named(name).map(builtins::row) {
        let (program, output) = builtin.example;
        let example = indented(&format!("{}\n>>> {program}\n{output}", builtin.help));
        pieces.push(format!("{}\n{example}", builtin.signature));
    }
    let word = WORDS.iter().find(|(words, ..)| words.split(' ').any(|word| word == name));
    pieces.extend(word.map(|(_, form, meaning)| format!("{form}\n{}", indented(meaning))));
    let command = COMMANDS.iter().find(|command| command.name == name.trim_start_matches(':'));
    pieces.extend(command.map(|it| format!(":{} {}\n{}", it.name, it.arguments, indented(it.help))));
    pieces.extend(topic(name));
    if let Some(file) = bundled(name).filter(|_| pieces.is_empty()) {
        let header: Vec<&str> = file.text.lines().take_while(|line| line.starts_with('#')).collect();
        pieces.push(format!("{}\n\nA bundled file: use it with `import {name}` or `:load {name}`.", header.join("\n")));
    }
    if pieces.is_empty() {
        let own = engine.names.checker.visible(MAIN).flat_map(|scope| scope.calls.keys().chain(scope.variables.keys()));
        let known = (own.map(String::as_str).chain(builtins::all().iter().map(|builtin| builtin.name())))
            .chain(WORDS.iter().flat_map(|(words, ..)| words.split(' ')))
            .chain(TOPICS);
        let error =
            Diagnostic::new(format!("there is no help on `{name}`")).help("`:help builtins` lists the built-ins");
        return Err(error.suggest(name, known));
    }
    Ok(pieces.join("\n\n"))
}

fn first_screen() -> String {
    let line = |command: &super::commands::Command| {
        let (first, options) = command.arguments.split_once(' ').unwrap_or((command.arguments, ""));
        format!("  {:<14}{} {options}", format!(":{} {first}", command.name), command.help).trim_end().to_string()
            + "\n"
    };
    format!("{INTRODUCTION}\n{}\n{ADVICE}", COMMANDS.iter().map(line).collect::<String>())
}

fn topic(name: &str) -> Option<String> {
    let lines: Vec<String> = match name {
        "builtins" => {
            let group = |(heading, rows): &(&str, &[builtins::Builtin])| {
                let mut names: Vec<&str> = rows.iter().map(builtins::Builtin::name).collect();
                names.dedup();
                format!("{heading}\n{}", wrapped(names))
            };
            GROUPS.iter().map(group).collect()
        }
        "statements" => WORDS.iter().flat_map(|(_, form, _)| form.lines()).map(|form| format!("  {form}")).collect(),
        "games" => vec![wrapped(all_bundled().iter().filter(|file| !file.is_library).map(|file| file.name))],
        _ => return None,
    };
    Some(lines.join("\n") + "\n\n`:help NAME` tells more about each.")
}

/// The user's own and the imported definitions and variables of this name.
fn definitions(engine: &Engine, name: &str) -> Result<Vec<String>, Diagnostic> {
    let (checker, mut pieces) = (&engine.names.checker, Vec::new());
    let source = |scope: ScopeId| {
        if scope == MAIN { String::new() } else { format!("   # from {}", checker.scopes[scope.0].name) }
    };
    let signature = checker.find_call(MAIN, name)?.map(|id| &checker.definitions[id.0]);
    if let Some(signature) = signature.filter(|signature| signature.scope != ScopeId::PRELUDE) {
        let text = engine
            .definition_span(signature.span)
            .map(|span| comment_before(&engine.sources, span) + engine.sources.text(span));
        let mut lines: Vec<&str> = text.iter().flat_map(|text| text.lines()).collect();
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES.., ["..."]);
        }
        pieces.push(format!("{signature}{}\n{}", source(signature.scope), indented(&lines.join("\n"))));
    }
    if let Some(id) = checker.find_variable(MAIN, name)? {
        let variable = engine.variable(id);
        let value = engine.words_of(id).map(|words| format!(" = {}", engine.runtime.store.brief(&variable.ty, words)));
        let keyword = if variable.is_var { "var" } else { "let" };
        pieces.push(format!(
            "{keyword} {name}: {}{}{}",
            variable.ty,
            value.unwrap_or_default(),
            source(variable.scope)
        ));
    }
    Ok(pieces)
}

/// The lines of comment directly above a piece of text, each with its line break.
pub fn comment_before(sources: &Sources, span: Span) -> String {
    let before = sources.get(span.source).text[..span.start as usize].trim_end_matches([' ', '\t']);
    let lines = before.strip_suffix('\n').into_iter().flat_map(|above| above.rsplit('\n'));
    let comments: Vec<&str> = lines.take_while(|line| line.trim_start().starts_with('#')).collect();
    comments.iter().rev().flat_map(|line| [line, "\n"]).collect()
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

fn wrapped<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() < WIDTH) {
            Some(line) => line.extend([" ", name]),
            None => lines.push(format!("  {name}")),
        }
    }
    lines.join("\n")
}

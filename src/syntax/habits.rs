//! Recognizes the usual causes of a syntax error: habits from Python, C++ and Rust, and near misses of this language.
//!
//! All of this runs only after parsing has failed, so a wrong guess can cost a hint but never change a result.

use super::Rule;
use super::lexer::{KEYWORDS, Token, TokenKind, is_reserved};
use super::mistakes::Scene;
use crate::diagnostic::Diagnostic;

const CHOICE: &str = "a choice is written `if c { a } else { b }`";
const COUNTING_LOOP: &str = "a loop is written `for i in 0..n { ... }`";
const FUNCTION: &str = "a function is written `fn name(a, b) { ... }` or `fn name(a, b) = e`";
const NO_CLOSURES: &str = "there are no anonymous functions; use a comprehension, `[e for x in xs]`, or a named `fn`";

/// The error for the first cause that fits the scene.
pub(super) fn recognize(scene: &Scene) -> Option<Diagnostic> {
    let causes = [misplaced_definition, sided_ending, foreign_word, reserved_name, broken_line, misspelt_keyword];
    causes.iter().find_map(|cause| cause(scene)).or_else(|| {
        let help = punctuation_help(scene).or_else(|| construct_help(scene))?;
        Some(scene.unexpected().help(help))
    })
}

fn misplaced_definition(scene: &Scene) -> Option<Diagnostic> {
    let word = scene.found_text();
    let defines = matches!(word, "game" | "fn" | "memo" | "import")
        && scene
            .after
            .get(1)
            .is_some_and(|next| matches!(next.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Text));
    (defines && scene.statement.is_empty() && scene.bracket() == "{").then(|| {
        let error = scene.error(format!("`{word}` is allowed only at the top level of a file"));
        error.help("move it out of this block, or add the `}` that is missing before it")
    })
}

fn sided_ending(scene: &Scene) -> Option<Diagnostic> {
    let [side] = scene.statement else { return None };
    let (side, other) = match side.text {
        "left" => ("left", "right"),
        "right" => ("right", "left"),
        _ => return None,
    };
    let word = scene.found_text();
    let help = match word {
        "win" | "wins" | "winner" => {
            format!("write `winner {side}` if {side} has won whoever is to move, or `win if mover == {side}`")
        }
        "lose" | "loses" => {
            format!("write `winner {other}` if {side} has lost whoever is to move, or `lose if mover == {side}`")
        }
        "score" => format!("write `score e to {side}` if {side} collects the points, or `score e if mover == {side}`"),
        "draw" => format!("write `draw`, or `draw if mover == {side}`"),
        _ => return None,
    };
    let range = scene.statement[0].start..scene.found?.end();
    Some(scene.input.error(range, format!("`{side}` goes before `move` or a block, not before `{word}`")).help(help))
}

/// A keyword of another language, which this one took for a name.
fn foreign_word(scene: &Scene) -> Option<Diagnostic> {
    let refuse = |token: &Token, help| {
        scene.input.error(token.range(), format!("`{}` is not a keyword in this language", token.text)).help(help)
    };
    let is_word = |token: &&Token| token.kind == TokenKind::Name;
    let previous =
        scene.statement.last().filter(is_word).filter(|_| !scene.expects(Rule::equals) || scene.back(1) == "mut");
    if let Some(token) = scene.found.as_ref().filter(is_word)
        && let Some(help) = infix_word_help(token.text)
    {
        return Some(refuse(token, help));
    }
    let inner = previous.filter(|token| matches!(token.text, "mut" | "lambda" | "match"));
    let first =
        scene.statement.first().filter(|_| scene.statement.len() == 1 || matches!(scene.found_text(), "{" | ":"));
    let token = inner.or(first.filter(is_word))?;
    leading_word_help(token.text).map(|help| refuse(token, help))
}

fn leading_word_help(word: &str) -> Option<&'static str> {
    Some(match word {
        "def" | "func" | "function" | "fun" | "void" => FUNCTION,
        "elif" | "elsif" | "elseif" => "write `else if`",
        "mut" => "a variable that changes is declared `var x = ...`, and such a parameter `var x: T`",
        "lambda" => NO_CLOSURES,
        "int" | "long" | "auto" | "bool" | "char" | "string" | "double" | "float" | "unsigned" | "ll" | "const"
        | "constexpr" | "static" | "val" => {
            "declare with `let x = 1`, or `var x = 1` if it changes; a function starts with `fn`"
        }
        "from" | "use" | "using" | "include" => {
            "`import name` or `import \"file.game\"` brings all of a file's definitions"
        }
        "assert" => "write `check c`",
        "loop" | "do" => "write `while true { ... }`, and leave it with `break`",
        "foreach" => COUNTING_LOOP,
        "match" | "switch" => "write a chain of `if` and `else if`",
        "class" | "struct" | "enum" => "there are no declared types; use tuples, lists and maps",
        "yield" => "a game lists its moves with `move`",
        "pub" | "global" | "inline" => "leave it out",
        "del" => "`remove(xs, i)` gives a list without that item, and `remove(m, k)` a map without that key",
        _ => return None,
    })
}

fn infix_word_help(word: &str) -> Option<&'static str> {
    Some(match word {
        "elif" | "elsif" | "elseif" => "write `else if`",
        "then" | "do" => "a block goes between `{` and `}`",
        "xor" => "write `a ^ b`",
        "mod" => "write `a % b`",
        "div" => "write `a / b`, which rounds down",
        "is" => "compare with `==` or `!=`",
        "where" | "when" | "unless" => "a condition on a statement is written `if c`",
        _ => return None,
    })
}

fn reserved_name(scene: &Scene) -> Option<Diagnostic> {
    let wants_name = [Rule::name, Rule::pattern, Rule::parameter].into_iter().any(|rule| scene.expects(rule));
    let used_as_name = match scene.found_text() {
        "in" if scene.back(1) == "for" && scene.ahead(1) != "in" => false,
        "game" | "memo" | "move" if scene.expects_operand() => true,
        _ if scene.expects_operand() || scene.statement.is_empty() => scene.ahead(1) == "=",
        _ => wants_name,
    };
    let assigned =
        matches!(scene.found_text(), "=" | "+=" | "-=" | ".") || scene.back(1) == "memo" && scene.found_text() == "[";
    let token = match scene.statement {
        [word] if is_reserved(word.text) && assigned && !matches!(word.text, "let" | "var") => *word,
        [.., word] if word.text == "var" && matches!(scene.found_text(), "," | ")" | ":") => *word,
        _ => scene.found.filter(|token| is_reserved(token.text) && used_as_name)?,
    };
    // A line that ends in an operator takes in the next statement, whose keyword is then not meant as a name.
    let line_start = scene.input.text[..token.start].trim_end_matches([' ', '\t']).ends_with('\n');
    if line_start && scene.expects_operand() && token.start == scene.found?.start && !scene.statement.is_empty() {
        return None;
    }
    let error = scene.input.error(token.range(), format!("`{}` is a reserved word, and cannot be a name", token.text));
    Some(error.help(format!("choose another name, such as `{}_`", token.text)))
}

/// A statement that was meant to go on over a line break, or that went on by accident.
fn broken_line(scene: &Scene) -> Option<Diagnostic> {
    let Some(found) = scene.found else {
        let help = match scene.head() {
            _ if !scene.expects(Rule::open_brace) => return None,
            _ if scene.ahead(0) == "{" => "put the `{` at the end of this line",
            "for" | "if" => "a block goes between `{` and `}`; a trailing clause stays on the line of its statement",
            _ => return None,
        };
        return Some(scene.unexpected().help(help));
    };
    let previous = scene.before.last()?;
    if !scene.input.text[previous.end().min(found.start)..found.start].contains('\n') {
        return None;
    }
    let is_operator = found.kind == TokenKind::Operator || matches!(found.text, "and" | "or" | "in");
    if scene.statement.is_empty() && is_operator {
        let error = scene.error(format!("a statement cannot start with `{}`", found.text));
        return Some(error.help("put the operator at the end of the previous line, or the whole expression in `( )`"));
    }
    (!scene.statement.is_empty() && scene.expects_operand() && previous.kind != TokenKind::Open).then(|| {
        let caption = format!("the statement continues after this `{}`", previous.text);
        scene.unexpected().label(scene.input.span(previous.range()), caption)
    })
}

fn misspelt_keyword(scene: &Scene) -> Option<Diagnostic> {
    let suggest = |token: &Token, known: &[&str]| {
        let error = scene.input.error(token.range(), format!("`{}` is not a keyword", token.text));
        let error = error.suggest(token.text, known.iter().copied());
        (token.kind == TokenKind::Name && !KEYWORDS.contains(&token.text) && error.help.is_some()).then_some(error)
    };
    let found = scene.found?;
    let starts_operand =
        matches!(found.kind, TokenKind::Name | TokenKind::Number | TokenKind::Text | TokenKind::Keyword);
    let first = match scene.statement {
        [word] if starts_operand || found.text == "{" => suggest(word, KEYWORDS),
        [.., before, word] if before.text == "move" && found.kind == TokenKind::Name => suggest(word, &["with"]),
        _ => None,
    };
    let following = ["for", "if", "in", "else", "and", "or", "move", "gain", "again"];
    first.or_else(|| suggest(&found, &following).filter(|_| found.text.len() > 1 && !following.contains(&found.text)))
}

/// The fix that the token at fault suggests.
fn punctuation_help(scene: &Scene) -> Option<&'static str> {
    let in_hole = scene.bracket() == "{"
        && scene.before_bracket().is_some_and(|token| token.kind == TokenKind::Text)
        && !scene.expects(Rule::statement_end);
    let wants_block = scene.expects(Rule::open_brace);
    let in_condition = scene.statement.iter().any(|token| matches!(token.text, "if" | "while"));
    Some(match scene.found_text() {
        ":" | "!" | "=" if in_hole => "an f-string takes only an expression between braces, with no format after it",
        "}" if in_hole && scene.statement.is_empty() => {
            "put an expression between the braces, or write `{{}}` for braces"
        }
        ":" | "::" if scene.bracket() == "[" && !scene.expects(Rule::comma) => {
            "a slice is written `xs[a..b]`, `xs[a..]` or `xs[..b]`; see also `reversed` and `step`"
        }
        ":" if scene.head() == "for" && scene.bracket() == "(" => "a loop is written `for x in xs { ... }`",
        ":" if wants_block => "a block goes between `{` and `}`, with no `:`",
        ":" if scene.statement.len() == 1 => "a type goes in a declaration, `let x: int = 1`; a map is `[k: v]`",
        "::" => "there are no namespaces; call a function by its plain name",
        ":=" => "declare with `let x = 1` or `var x = 1`",
        "?" => CHOICE,
        "=>" | "|" | "||" if scene.found_text() == "=>" || scene.bracket() == "(" && scene.expects_operand() => {
            NO_CLOSURES
        }
        "=" if matches!(scene.back(1), "==" | "!=") => "compare with `==` or `!=`",
        ">" if scene.back(1) == "<" => "write `!=`",
        "<" if scene.back(1) == "=" => "write `<=`",
        "=" if scene.head() == "for" && scene.statement.len() <= 4 => COUNTING_LOOP,
        "=" if scene.head() == "game" => "a game's body goes between `{` and `}`",
        "=" if in_condition || scene.head() == "check" => "compare with `==`; a single `=` assigns",
        "=" if scene.bracket() == "(" && scene.expects(Rule::infix) => {
            "arguments have no names; to compare, write `==`"
        }
        "=" if scene.bracket() == "(" => "parameters have no default values",
        "=" if scene.head() == "move" => "parameters are replaced with `move with a = e`",
        "=" if scene.expects(Rule::infix) => "assign one variable at a time; to compare, write `==`",
        "+=" | "-=" if scene.back(2) == "with" => "give the new value in full: `move with a = a - 1`",
        "{" if scene.back(1) == ".." => "only a slice may leave out the end of a range",
        "{" if scene.head() == "fn" && scene.back(1) == "=" => {
            "a function has either `= e` or a block; a map is `[k: v]`"
        }
        "{" if scene.expects_operand() || scene.statement.is_empty() => {
            "a map is written `[k: v]`, the empty one `[:]`, and a list `[a, b]`; braces hold only the block of a statement"
        }
        "{" if scene.expects(Rule::open_paren) => "the parameters go in `( )`, even when there are none",
        "," if scene.expects(Rule::in_word) || scene.expects(Rule::equals) => {
            "a tuple pattern needs its parentheses: `(a, b)`"
        }
        "," if scene.expects(Rule::close_bracket) && scene.expects(Rule::range) => {
            "index twice, `xs[i][j]`, or with a tuple, `m[(i, j)]`"
        }
        "," if scene.head() == "move" && scene.expects(Rule::statement_end) => {
            "each move has its own `move`, and a sum of positions is `P + Q`"
        }
        "," if scene.head() == "import" => "each file has its own `import`",
        "," if scene.expects(Rule::statement_end) => {
            "a tuple needs its parentheses, `(a, b)`, as in `let (a, b) = (1, 2)`"
        }
        "<" if scene.expects(Rule::equals) || scene.expects(Rule::close_paren) => {
            "a list's type is `[int]`, and a map's `[str: int]`"
        }
        "[" if scene.expects(Rule::pattern) => "a list cannot be a pattern; index it",
        "[" if scene.back(2) == ":" || scene.back(2) == "->" => "a list's type is `[int]`, and a map's `[str: int]`",
        "&" | "*" if scene.expects_operand() || scene.expects(Rule::type_name) || scene.expects(Rule::parameter) => {
            "there are no references or unpacking; a function changes its caller's variable through a `var` parameter"
        }
        "." if scene.back(1) == ".." => "a range is `a..b`, or `a..=b` to include `b`",
        "." if scene.expects_operand() => "there are no floating-point numbers",
        ".." | "..=" if scene.expects_operand() => "only a slice may leave out the start of a range",
        "(" if scene.back(1) == "!" => "there are no macros; print with `print(a, b)`",
        "!" if scene.ahead(1) == "(" || scene.ahead(1) == "[" => {
            "there are no macros; write `print(a, b)`, `[a, b]` or `check c`"
        }
        _ => return None,
    })
}

/// The fix that the construct around the error suggests.
fn construct_help(scene: &Scene) -> Option<&'static str> {
    let found = scene.found_text();
    let found_kind = scene.found.map(|token| token.kind);
    let has = |word| scene.statement.iter().any(|token| token.text == word);
    let starts_operand = matches!(found_kind, Some(TokenKind::Name | TokenKind::Number | TokenKind::Text));
    Some(match scene.head() {
        _ if found == "else" && has("if") && scene.back(1) != "}" => CHOICE,
        _ if found == "else" => "`else` goes after the `}` of an `if`, with no `;` between them",
        "for" if scene.back(2) == "(" || scene.back(1) == "(" || scene.expects(Rule::in_word) => COUNTING_LOOP,
        "import" => "write `import name` for a bundled game, or `import \"path/file.game\"` with quotes",
        "memo" if scene.expects(Rule::fn_word) => "write `memo fn`; a game's results are remembered anyway",
        "let" | "var" if scene.expects(Rule::equals) && !starts_operand => {
            "a variable gets a value where it is declared: `var x = 0`"
        }
        "fn" | "game" | "memo" | "let" | "var"
            if scene.expects(Rule::colon) && !scene.expects(Rule::infix) && starts_operand =>
        {
            "a type follows its name, as in `n: int`"
        }
        _ if scene.back(2) == "." && scene.expects(Rule::open_paren) => {
            "there are no named fields; write `len(xs)` or `t.0`, and open a position with `let heap(n) = p`"
        }
        _ if found == "for" && scene.bracket() == "(" => {
            "a comprehension needs its own `[ ]`, unless it is the only argument of a call"
        }
        "fn" | "memo" if found == "if" && scene.expects(Rule::statement_end) => CHOICE,
        "for" if matches!(found, "if" | "for") && scene.expects(Rule::open_brace) => {
            "a loop with a block takes no clauses: nest the blocks; a trailing clause stays on the line of its statement"
        }
        _ if found == "if" && scene.bracket() != "{" && !scene.bracket().is_empty() => CHOICE,
        _ if scene.back(1) == ".." && scene.expects_operand() => "only a slice may leave out the end of a range",
        _ if scene.expects(Rule::open_brace) && scene.found.is_some() => {
            "a block goes between `{` and `}`, even a single statement"
        }
        _ if matches!(found, "gain" | "again" | "as") && has("move") => {
            "the order is `move P gain e again as \"label\"`, then the clauses"
        }
        _ if found == "as" => "there are no casts; convert with `int(x)` or `str(x)`",
        "score" | "winner" if scene.statement.len() == 1 && starts_operand => {
            "this ending belongs in the body of a `game`"
        }
        "win" | "lose" | "draw" if scene.statement.len() == 1 => {
            "this ending takes no value; a side that has won is `winner S`"
        }
        "print" if scene.statement.len() == 1 => "write `print(a, b)`",
        _ if found.starts_with('\'') && scene.back(1).starts_with(|first: char| first.is_ascii_digit()) => {
            "digits are grouped with `_`, as in `1_000_000`"
        }
        _ if found == "(" && scene.expects(Rule::infix) => "only a name can be called, and a product needs its `*`",
        _ if scene.expects(Rule::statement_end) && (starts_operand || found_kind == Some(TokenKind::Keyword)) => {
            "an operator may be missing; two statements on one line need a `;` between them"
        }
        _ => return None,
    })
}

//! Tests of the parser. Trees are compared in a short written form that shows all of their structure.

mod limits;
mod refusals;
mod trees;
mod written;

use super::*;

fn read(text: &str) -> Result<ast::File, Diagnostic> {
    parse(SourceId(0), text)
}

#[test]
fn an_entry_is_incomplete_only_if_more_lines_could_finish_it() {
    for text in ["game g(n) {", "f(1,\n2", "1 +", "let x = # later\n", "table a,", "a and", "[')'"] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "1", "'('", "1 # (", "f(1]", ") (", "f('a", "f\"{a", "i++", "if a:", "a;", "f\"{{\""] {
        assert!(!is_incomplete(text), "{text}");
    }
}

#[test]
fn tokens_have_their_kinds() {
    use TokenKind::*;
    let text = "check f'a{n}' != 0x1 $ # c\ntable = 1";
    let found: Vec<_> = tokens(text).into_iter().map(|(range, kind)| (&text[range], kind)).collect();
    let (pieces, kinds): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    assert_eq!(pieces, ["check", "f'a", "{", "n", "}", "'", "!=", "0x1", "$", "# c", "table", "=", "1"]);
    assert_eq!(
        kinds,
        [Keyword, Text, Open, Name, Close, Text, Operator, Number, Other, Comment, Name, Operator, Number]
    );
}

#[test]
fn the_lexer_and_the_grammar_reserve_the_same_words() {
    for word in KEYWORDS {
        assert_eq!(read(&format!("let {word} = 1")).is_err(), lexer::is_reserved(word), "{word}");
    }
}

#[test]
fn any_text_gives_a_tree_or_an_error_with_a_place() {
    let symbols = "( ) [ ] { } () [] {} f(a) [a] {a} , ; : . .. ..= = == + - -- ! ** | \n \r # \" ' f\" f'{a}' \\ \\u{ 1 0x a 石 ， to with";
    let pieces: Vec<_> = symbols.split(' ').chain(KEYWORDS.iter().copied()).collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..60_000 {
        let mut text = String::new();
        for _ in 0..random.usize(..7) {
            text += pieces[random.usize(..pieces.len())];
            text += [" ", " ", " a ", ""][random.usize(..4)];
        }
        let (before, after) =
            [("", ""), ("game g(n) { ", " }"), ("f(", ")"), ("[", "]"), ("f\"", "\"")][random.usize(..5)];
        let text = format!("{before}{text}{after}");
        match read(&text) {
            Ok(_) => assert!(!is_incomplete(&text), "{text:?}"),
            Err(error) => {
                let (span, _) = error.labels[0];
                assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text:?}");
            }
        }
    }
}

//! Tests of the parser. Trees are compared in a short written form that shows all of their structure.

mod limits;
mod recovery;
mod refusals;
mod trees;
mod written;

use std::collections::BTreeSet;

use super::*;

/// The tree, or the first error.
fn read(text: &str) -> Result<ast::File, Diagnostic> {
    let (file, errors) = parse(SourceId(0), text);
    errors.into_iter().next().map_or(Ok(file), Err)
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
fn the_grammar_has_the_keywords_of_the_table() {
    for (word, _) in keywords::all() {
        assert_eq!(read(&format!("let {word} = 1")).is_err(), keywords::is_reserved(word), "{word}");
    }
    let grammar = include_str!("../../grammar/sprague.pest").replace("\\\"", "");
    let rules = grammar.lines().filter(|line| !line.starts_with("//"));
    let literals = rules.flat_map(|line| line.split('"').skip(1).step_by(2));
    let words: BTreeSet<_> =
        literals.filter(|it| it.len() > 1 && it.bytes().all(|it| it.is_ascii_lowercase())).collect();
    assert_eq!(words, keywords::all().map(|(word, _)| word).collect());
}

#[test]
fn the_editor_and_the_manual_have_the_keywords_of_the_table() {
    let editor = include_str!("../../editors/sprague.tmLanguage.json");
    let patterns = editor.lines().filter(|line| line.contains("\"match\""));
    let highlighted: BTreeSet<_> = patterns.flat_map(|line| line.split(['(', ')', '|', ':'])).collect();
    for (word, _) in keywords::all() {
        assert!(highlighted.contains(word), "the editor's grammar lacks `{word}`");
    }
    let manual = include_str!("../../docs/language.md").replace("\r\n", "\n");
    let listed = manual.split("reserved:\n\n").nth(1).and_then(|rest| rest.split("\n\n").next()).unwrap();
    let listed: BTreeSet<_> = listed.split_whitespace().map(|word| word.trim_matches('`')).collect();
    assert_eq!(listed, keywords::all().map(|(word, _)| word).filter(|word| keywords::is_reserved(word)).collect());
}

#[test]
fn any_text_gives_a_tree_or_an_error_with_a_place() {
    let symbols = "( ) [ ] { } () [] {} f(a) [a] {a} , ; : . .. ..= = == + - -- ! ** | \n \r # \" ' f\" f'{a}' \\ \\u{ 1 0x a 石 ， /* */ //";
    let pieces: Vec<_> = symbols.split(' ').chain(keywords::all().map(|(word, _)| word)).collect();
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
        let (_, errors) = parse(SourceId(0), &text);
        assert!(!errors.is_empty() || !is_incomplete(&text), "{text:?}");
        for (span, _) in errors.iter().map(|error| &error.labels[0]) {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text:?}");
        }
    }
}

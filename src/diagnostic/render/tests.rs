//! Tests of what a rendered diagnostic shows, and that any span can be rendered.

use super::*;

const PLAIN: Style = Style { color: false, width: 80 };

fn span_of(sources: &mut Sources, name: &str, text: &str, needle: &str) -> Span {
    let start = text.find(needle).unwrap();
    Span { source: sources.add(name, text), start: start as u32, end: (start + needle.len()) as u32 }
}

#[test]
fn shows_labels_in_two_sources_then_notes_and_help() {
    let mut sources = Sources::default();
    let call = span_of(&mut sources, "主.game", "\n\tlet 石子 = gap(1)\n", "gap");
    let definition = span_of(&mut sources, "lib.game", "fn gap(a, b) = a", "a, b");
    let diagnostic = Diagnostic::new("too few").at(call).label(definition, "two").note("one\nmore").help("add one");
    let expected = "  × too few
   ╭─[主.game:2:11]
 2 │  let 石子 = gap(1)
   ·             ───
   ╰────
   ╭─[lib.game:1:8]
 1 │ fn gap(a, b) = a
   ·        ──┬─
   ·          ╰── two
   ╰────
  note: one
        more
  help: add one
";
    assert_eq!(render(&diagnostic, &sources, PLAIN), expected);
    assert_eq!(locate(&sources, call), (2, 11));
    assert_eq!(render_all(&[diagnostic.clone(), diagnostic], &sources, PLAIN), format!("{expected}\n{expected}"));
}

#[test]
fn labels_on_one_line_share_it_under_the_position_of_the_first() {
    let mut sources = Sources::default();
    let second = span_of(&mut sources, "a.game", "1 + true", "true");
    let diagnostic =
        Diagnostic::new("mismatch").label(second, "bool").label(Span { start: 0, end: 1, ..second }, "int");
    let text = render(&diagnostic, &sources, PLAIN);
    assert_eq!(text.matches("1 + true").count(), 1, "{text}");
    assert!(text.contains("a.game:1:5") && text.contains("── bool") && text.contains("── int"), "{text}");
}

#[test]
fn cuts_long_lines_but_not_messages_or_paths() {
    let mut sources = Sources::default();
    let (path, message) = ("some folder/".repeat(20), "many words ".repeat(30) + "end");
    let span = span_of(&mut sources, &path, &format!("{0}oops{0}", "1, ".repeat(40_000)), "oops");
    let text = render(&Diagnostic::new(&message).at(span), &sources, PLAIN);
    assert!(text.contains(&message) && text.contains(&format!("{path}:1:120001")), "{text}");
    let excerpt = text.lines().find(|line| line.contains("oops")).unwrap();
    assert!(excerpt.chars().count() <= PLAIN.width && excerpt.matches('…').count() == 2, "{text}");
}

#[test]
fn colours_only_when_asked() {
    let diagnostic = Diagnostic::new("\x1b[2J").help("\x1b[2J");
    assert!(!render(&diagnostic, &Sources::default(), PLAIN).contains('\x1b'));
    assert!(render(&diagnostic, &Sources::default(), Style { color: true, ..PLAIN }).contains('\x1b'));
}

#[test]
fn any_span_keeps_its_caption() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces =
        ["a", " ", "\n", "\t", "\r", "石", "\x1b", "\0", "\u{301}", "\u{200b}", "😀", "a long run of plain words"];
    for _ in 0..3_000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let mut sources = Sources::default();
        let source = sources.add("a.game", text.as_str());
        let mut span = || Span { source, start: random.u32(..text.len() as u32 + 3), end: random.u32(..40) };
        let diagnostic = Diagnostic::new("oops").label(span(), "first").label(span(), "second");
        let shown = render(&diagnostic, &sources, Style { color: false, width: random.usize(..60) });
        assert!(shown.contains("first") && shown.contains("second") && shown.contains("a.game:"), "{text:?}\n{shown}");
        assert!(!shown.contains(|character: char| character.is_control() && character != '\n'), "{shown:?}");
    }
}

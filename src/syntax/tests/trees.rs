//! What correct programs parse to. The expected trees follow from the language reference.

use super::{read, written};
use crate::syntax::ast::{ExprKind, Item, StatementKind};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(written::file(&read(text).unwrap()), expected);
}

#[track_caller]
fn check_in_game(text: &str, expected: &str) {
    check(&format!("game g() {{ {text} }}"), &format!("Game (g) {{{expected}}}"));
}

#[test]
fn precedence() {
    check("a or b && not c == d", "(or a (and b (Not (c Equal d))))");
    check(
        "a in b..c | d ^ e & f << g + h * i",
        "(a In (.. b (BitOr c (BitXor d (BitAnd e (ShiftLeft f (Add g (Multiply h i))))))))",
    );
    check("a - b - c / d % e", "(Subtract (Subtract a b) (Remainder (Divide c d) e))");
    check("-2 ** -a ** 3 * ~b", "(Multiply (Negate (Power 2 (Negate (Power a 3)))) (Complement b))");
    check("1 <= a < n not in b; (a < b) != c", "(1 LessOrEqual a Less n NotIn b); ((a Less b) NotEqual c)");
    check("a == !b || a == not b", "(or (a Equal (Not b)) (a Equal (Not b)))");
    check("!(a == b) && !c; a--b; a<-1", "(and (Not (a Equal b)) (Not c)); (Subtract a (Negate b)); (a Less -1)");
    check("1 + if a { 2 } else if b { 3 } else { 4 } * 5", "(Add 1 (Multiply (if a {2} b {3} {4}) 5))");
}

#[test]
fn literals() {
    check("998_244_353; 0b101; 0xfF; 2e5; 1e18; 0; 0e99", "998244353; 5; 255; 200000; 1000000000000000000; 0; 0");
    check("0xffff_ffff_ffff_ffff; -9223372036854775808; -(1)", "-1; -9223372036854775808; (Negate 1)");
    check("1..5; t.0.1; t.0..=t.1", "(.. 1 5); (.1 (.0 t)); (..= (.0 t) (.1 t))");
    check(r##"'a"\n\t\r\0\\\'\x41\u{77f3}'; " #{{ ""##, r##""a\"\n\t\r\0\\'A石"; " #{{ ""##);
    check(r#"f" {{{ a }}} \u{41}{g("}", f"{b}")} ""#, r#"(format " {" a "} A" (g "}" (format b)) " ")"#);
    check("f'{if a { 1 } else { 2 }}'; f''; true; truest", "(format (if a {1} {2})); (format); TRUE; truest");
}

#[test]
fn collections_and_calls() {
    check(
        "[]; [:]; [1,]; [0; n]; [1: 2, 3: 4,]; (1, 2,)",
        "(list); (map); (list 1); (repeat 0 n); (map 1 2 3 4); (tuple 1 2)",
    );
    check("[a if b]; [k: v for (k, _) in m let v = 1]", "[a if b]; [k: v for (tuple k Ignore) m let v 1]");
    check("f(a let heap(a) = p); f(var xs[i], v,); f()", "(f <a let (heap a) p>); (f (var (index xs i)) v); (f)");
    check("s[a..b]; s[a..=b]; s[a + 1..]; s[..b]; s[..]", "s[a..b]; s[a..=b]; s[(Add a 1)..]; s[..b]; s[..]");
    check(
        "adj[u].push(v); a <<= 1; a **= 2; a ^= b",
        "(.push (index adj u) v); (ShiftLeft= a 1); (Power= a 2); (BitXor= a b)",
    );
}

#[test]
fn definitions() {
    check("memo fn f(var a: [int], b,) -> [str: (int, bool)] { }", "Memo (f var a:[int] b):[str:(tuple int bool)] {}");
    check(
        "fn f(table) = table[0]; fn g() = score -1",
        "Function (f table) {(index table 0)}; Function (g) {(Subtract score 1)}",
    );
    check(
        "import kayles; import 'a/b.game'; var a: int = 1",
        "(import kayles false); (import a/b.game true); (var a:int 1)",
    );
}

#[test]
fn line_breaks_and_blanks() {
    check("\n;a + # more\n\n b\n-c\n(d)\n[e];", "(Add a b); (Negate c); d; (list e)");
    check("let a =\n f(b\n + c\n)\ntable a,\n b", "(let a (f (Add b c))); (Table a b)");
    check("if a { b }\n# note\nelse { c }\nif d { }", "(if a {b} {c}); (if d {})");
    check("[if a {\n b\n -c\n} else { d }\n for a in e]", "[(if a {b; (Negate c)} {d}) for a e]");
    check("\u{feff}let\u{a0}石子\u{3000}=\t1\u{202f}\r\n石子", "(let 石子 1); 石子");
    check("# nothing", "");
}

#[test]
fn returns_and_loops() {
    check(
        "return if c; return if c if d; return; return 1 if c",
        "(return) if c; (return) if c if d; (return); (return 1) if c",
    );
    check("return if c { 1 } else { 2 } + 3 if d", "(return (Add (if c {1} {2}) 3)) if d");
    check("return if if a { b } else { c }", "(return) if (if a {b} {c})");
    check("for a in b { while c { break if d; continue } }", "(for a b {(while c {Break if d; Continue})})");
}

#[test]
fn moves_and_endings() {
    check_in_game("move p gain 1 again as 'a' for p in q", "(move p (gain 1) again (as \"a\")) for p q");
    check_in_game("move with a = 1, b = 2 gain gain; move with", "(move (with (a 1) (b 2)) (gain gain)); (move with)");
    check_in_game("left move p if c; right { win }", "Left {(move p) if c}; Right {Win}");
    check_in_game("lose if a; draw\n winner left", "Lose if a; Draw; (Winner left)");
    check_in_game("score (a + b) * 2 if c; score -1 to to", "(Score (Multiply (Add a b) 2)) if c; (Score -1 to)");
    check("game g() { }; score(p); win; fn f() { lose }", "Game (g) {}; (score p); win; Function (f) {lose}");
}

#[test]
fn statement_words_as_names() {
    check_in_game(
        "score += 1; score[0] = 1; score * 2; win = 1; left",
        "(Add= score 1); (= (index score 0) 1); (Multiply score 2); (= win 1); left",
    );
    check(
        "table[f(']')].0 -= 1; table[i].push(1)",
        "(Subtract= (.0 (index table (f \"]\"))) 1); (.push (index table i) 1)",
    );
    check(
        "table; check == 1; check != 1; plot not in a; checks",
        "table; (check Equal 1); (check NotEqual 1); (plot NotIn a); checks",
    );
    check("if left { left } else { right }", "(if left {left} {right})");
}

#[test]
fn experiments() {
    check(
        "check [1] == a; check not a; check (a) < b",
        "(Check ((list 1) Equal a)); (Check (Not a)); (Check (a Less b))",
    );
    check("plot a for a in b to 'c'; plot a to c", "(Plot a \"c\") for a b; (Plot a c)");
    check("guess a for a in b; explain p, left", "(Guess a) for a b; (Explain p left)");
}

#[test]
fn spans_hold_parentheses_and_no_trailing_blanks() {
    let text = "(a) * f(b)[0]  if c  # note\n";
    let file = read(text).unwrap();
    let [Item::Statement(statement)] = &file.items[..] else { panic!("{file:?}") };
    let StatementKind::Expr(product) = &statement.kind else { panic!("{file:?}") };
    let ExprKind::Binary(_, first, second) = &product.kind else { panic!("{file:?}") };
    let texts = [statement.span, product.span, first.span, second.span]
        .map(|span| &text[span.start as usize..span.end as usize]);
    assert_eq!(texts, ["(a) * f(b)[0]  if c", "(a) * f(b)[0]", "(a)", "f(b)[0]"]);
}

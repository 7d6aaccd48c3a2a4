//! Where syntax errors point, and what they say.

use super::read;

/// Each text has `@` where the error starts, and goes with words that its message or its help must hold.
fn check(cases: &[(&str, &str)]) {
    let wrong = |(marked, words): &(&str, &str)| {
        let Err(error) = read(&marked.replace('@', "")) else { return Some(format!("{marked:?} was accepted")) };
        let said = format!("{}; {}", error.message, error.help.as_deref().unwrap_or(""));
        let start = error.labels[0].0.start as usize;
        (marked.find('@') != Some(start) || !said.contains(words)).then(|| format!("{marked:?} at {start}: {said}"))
    };
    let failures: Vec<_> = cases.iter().filter_map(wrong).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn what_was_expected() {
    check(&[
        ("let x @1", "expected `=`, but found `1`"),
        ("1 @+", "expected an expression, but found the end of the text"),
        ("f(1 @2)", "expected `,` or `)`"),
        ("[1, @,]", "expected an expression"),
        ("[1: 2, 3@]", "`:`"),
        ("game @(n) { }", "expected a name"),
        ("game g(n) { @move\n}", "expected an expression, but found the end of the line"),
        ("fn f(a: @) { }", "expected a type"),
        ("for a @b { }", "expected `in`"),
        ("a @b", "expected the end of the statement"),
        ("if a { @, }", "expected a statement"),
    ]);
}

#[test]
fn brackets_and_strings() {
    check(&[
        ("game g(n) @{\n move g(n)\n", "never closed"),
        ("game g(n) {\n move g@(n\n}", "never closed"),
        ("game g(n) {\n move g(n)@)\n}", "closes nothing"),
        ("print(@\"a)\n\"", "never closed"),
        ("@\"a”", "U+201D"),
        ("@f'{a'", "never closed"),
        ("f'a@}'", "`}}`"),
        ("f'{@}'", "between the braces"),
        ("f'{a@!r}'", "perhaps a format"),
        ("'@\\d'", "invalid escape"),
        ("'@\\u{d800}'", "invalid escape"),
        ("'@\\033'", "octal"),
    ]);
}

#[test]
fn numbers() {
    check(&[
        ("@9223372036854775808", "does not fit"),
        ("-@9223372036854775808 ** 1", "does not fit"),
        ("@1e19", "does not fit"),
        ("@0x1_0000_0000_0000_0000", "does not fit"),
        ("0..@1.5", "floating-point"),
        ("@1e-9", "floating-point"),
        ("@010", "leading zero"),
        ("@1LL << 3", "suffix"),
        ("@2n", "`*`"),
        ("@0b12", "not a number"),
    ]);
}

#[test]
fn octal_codes_without_quotes() {
    check(&[
        ("octal(@0.77, 5)", "`octal(\"0.77\", n)`"),
        ("octal(@.007, 5)", "`octal(\"0.007\", n)`"),
        ("let code = @4.07", "`\"4.07\"`"),
        ("f(@.5)", "floating-point"),
    ]);
}

#[test]
fn clauses_on_the_next_line() {
    check(&[
        ("check n > 0\n  @for n in 1..3", "does not continue the one above"),
        ("check n > 0\n@for n in 1..3 if n > 1\nf(1)", "does not continue"),
        ("check a > b for a in c\n  @for b in c\n  if a != b", "does not continue"),
        ("print(n) for n in 1..3\n  @if n > 1", "does not continue"),
        ("game g(n) {\n  move g(k)\n    @for k in 0..n\n}", "does not continue"),
        ("game g(n) {\n  move g(0)\n    @gain 1\n}", "does not continue"),
        ("check a\nfor n in @b\n  print(n)", "a block goes between"),
        ("check a\nif @b\n{ }", "end of this line"),
    ]);
}

#[test]
fn habits_from_other_languages() {
    check(&[
        ("a @// 2", "divide with `/`"),
        ("@// don't (", "`#`"),
        ("@/* a */", "`#`"),
        ("@def f(a):\n  return a", "`fn name"),
        ("if a { } @elif b { }", "`else if`"),
        ("if a { }\n@elif b { }", "`else if`"),
        ("if a { }\n@elif (b) { }", "`else if`"),
        ("if a@:\n  b", "no `:`"),
        ("game g(n)@:\n  lose", "no `:`"),
        ("let a = b if c @else d", "`if c { a } else { b }`"),
        ("f(a, b @if c else d)", "`if c { a } else { b }`"),
        ("c @? a : b", "`if c { a } else { b }`"),
        ("for (int @i = 0; i < n; i += 1) { }", "for i in 0..n"),
        ("for (int i = 0; i < n; i@++) { }", "for i in 0..n"),
        ("@int x = 1", "`let x = 1`"),
        ("fn f(int @n) { }", "`n: int`"),
        ("i@--\nj", "`i -= 1`"),
        ("@--i", "`i -= 1`"),
        ("let @mut x = 1", "`var x"),
        ("f(@lambda x: x)", "anonymous"),
        ("f(@|x| x)", "anonymous"),
        ("xs[a@:b]", "xs[a..b]"),
        ("xs[@:b]", "xs[a..b]"),
        ("let m = @{}", "`[:]`"),
        ("f(@{1: 2})", "`[k: v]`"),
        ("if a @= 1 { }", "`==`"),
        ("move p if a @= 1", "`==`"),
        ("@from x import y", "`import name`"),
        ("for a@, b in c { }", "parentheses"),
        ("left@, right = 1, 2", "parentheses"),
        ("xs.@length", "`len(xs)`"),
        ("fn f(a@)\n{ }", "end of this line"),
        ("if (a) @return 1", "between `{` and `}`"),
        ("@(1,)", "two or more"),
    ]);
}

#[test]
fn near_misses() {
    check(&[
        ("a\n  @+ b", "end of the previous line"),
        ("let a = b\n  @- c", "end of the previous line"),
        ("let @move = 1", "reserved"),
        ("fn f(@in) { }", "reserved"),
        ("@memo[n] = 1", "reserved"),
        ("f(@game)", "reserved"),
        ("game g(n) { @mvoe g(n) }", "did you mean `move`"),
        ("@gmae g(n) { }", "did you mean `game`"),
        ("move g(a) @fro a in b", "did you mean `for`"),
        ("game g(n) { @left win }", "`winner left`"),
        ("game g(n) { @left lose }", "`winner right`"),
        ("game g(n) { @right score 1 }", "`score e to right`"),
        ("fn f() { @fn g() = 1 }", "top level"),
        ("if a { @import b }", "top level"),
        ("let a = 1 @if b", "no trailing clauses"),
        ("break if a @for a in b", "no `for`"),
        ("while a { } @if b", "no trailing clauses"),
        ("f(a, b @for b in c)", "only argument"),
        ("table a @to 'b'", "only `plot`"),
        ("0..1@..2", "do not chain"),
        ("a[1..2@..]", "do not chain"),
        ("@!a == b", "`!(a == b)` or `(!a) == b`"),
        ("a == @not b == c", "unclear"),
    ]);
}

#[test]
fn odd_characters() {
    check(&[
        ("f(a@，b)", "(U+FF0C) outside a string; type the ASCII `,`"),
        ("f@（a)", "ASCII `(`"),
        ("@“a”", "curly quote"),
        ("a @− b", "U+2212"),
        ("a @– b", "ASCII `-`"),
        ("a@\u{200b}b", "zero-width space"),
        ("a@\u{200d}b", "U+200D"),
        ("a@１", "ASCII `1`"),
        ("a@\0", "control character"),
    ]);
}

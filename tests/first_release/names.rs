//! Each built-in, and each name of a bundled file, can be used as its signature said.
//!
//! A signature becomes a definition that uses the name with those types. The checker then has to accept it.

use crate::common::{Run, run};

/// A type for each type variable of the built-ins.
const INSTANCES: [(char, &str); 5] =
    [('T', "(int, str)"), ('U', "bool"), ('O', "[str]"), ('K', "side"), ('V', "[int]")];

#[test]
fn the_built_ins_keep_their_signatures() {
    let concrete = |text: String, (variable, ty)| text.replace(variable, ty);
    let signatures = without_comments(include_str!("kept/builtins.txt"));
    let signatures = INSTANCES.into_iter().fold(signatures, concrete);
    for form in [signatures.replace('?', ""), signatures.replace(", starter?: side", "")] {
        check("", form.lines().filter(|line| !line.is_empty())).success();
    }
    assert_eq!(
        run(&["eval", "print(); print(1, 'a', [true]); min(3, 1, 2) + max(3, 4, 2)"], "").success(),
        "\n1 a [true]\n5\n"
    );
}

#[test]
fn the_bundled_files_keep_their_names() {
    let listing = without_comments(include_str!("kept/bundled.txt"));
    let files: Vec<&str> = listing.trim().split("\n\n").collect();
    assert_eq!(files.len(), 52);
    for file in files {
        let mut lines = file.lines();
        let import = lines.next().unwrap();
        let Run { status, stderr, .. } = check(import, lines);
        assert_eq!(status, 0, "{import}\n{stderr}");
    }
}

#[test]
fn a_broken_promise_is_noticed() {
    let broken = [
        ("fn no_such_name(n: int) -> int", "no_such_name"),
        ("fn isqrt(n: str) -> int", "str"),
        ("fn isqrt(n: int) -> bool", "bool"),
        ("fn read_int() -> int", "pure"),
        ("game misere(p: position)", "misere"),
        ("let left: outcome", "side"),
    ];
    for (signature, cause) in broken {
        check("", [signature].into_iter()).fails(2, &[cause]);
    }
}

fn without_comments(text: &str) -> String {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n")).collect()
}

/// Checks a program that has a use of each signature, and runs none of them.
fn check<'a>(import: &str, signatures: impl Iterator<Item = &'a str>) -> Run {
    let uses: String = signatures.enumerate().map(|(index, signature)| use_of(signature, index)).collect();
    let folder = crate::common::Folder::with(&[("uses.game", &format!("{import}\n{uses}"))]);
    folder.run(&["run", "uses.game"], "")
}

fn use_of(signature: &str, index: usize) -> String {
    let (kind, rest) = signature.trim_start_matches("impure ").split_once(' ').unwrap();
    if kind == "let" {
        let (name, ty) = rest.split_once(": ").unwrap();
        return format!("fn use_{index}() -> {ty} {{ {name} }}\n");
    }
    let (head, result) = rest.split_once(" -> ").map_or((rest, None), |(head, result)| (head, Some(result)));
    let (name, list) = head.strip_suffix(')').unwrap().split_once('(').unwrap();
    let (mut parameters, mut arguments, mut body) = (Vec::new(), Vec::new(), String::new());
    for parameter in split_outside_brackets(list) {
        let argument = parameter.split_once(':').unwrap().0;
        if let Some(variable) = argument.strip_prefix("var ") {
            body += &format!("var {variable} = {variable}; ");
        }
        parameters.push(parameter.trim_start_matches("var "));
        arguments.push(argument);
    }
    let call = format!("{name}({})", arguments.join(", "));
    body += &match result {
        // Only a game can be a pattern.
        _ if kind == "game" => format!("let {call} = {call}"),
        Some(ty) => format!("let _: {ty} = {call}"),
        None => call,
    };
    // Only what is pure can be called from a game.
    let keyword = if signature.starts_with("impure ") { "fn" } else { "game" };
    format!("{keyword} use_{index}({}) {{ {body} }}\n", parameters.join(", "))
}

fn split_outside_brackets(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

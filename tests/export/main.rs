//! `sprague export`. The tests in `compiled` need `g++`, and run with `cargo test --test export -- --ignored`.

#[path = "../common/mod.rs"]
mod common;
mod compiled;

use common::{Run, run};

fn export(program: &str) -> Run {
    run(&["export", "-"], program)
}

#[test]
fn a_file_has_the_users_names_and_only_what_judge_needs() {
    let program = "let limit = 10\nfn unused(n) = isqrt(n)\nfn half(stones) = stones / 2
                   fn judge() { let heap = read_int(); print(half(heap) < limit) }\nprint(value(\"1\"))";
    let text = export(program).success();
    for wanted in ["static ll half(ll stones) {", "ll heap = read_int();", "limit = 10;", "floor_div(stones, 2)"] {
        assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
    }
    for unwanted in ["unused", "isqrt", "Position", "vector", "floor_mod", "<sys/"] {
        assert!(!text.contains(unwanted), "`{unwanted}` is in:\n{text}");
    }
    let json: String = serde_json::from_str(&run(&["export", "--json", "-"], program).success()).unwrap();
    assert_eq!(json, text);
}

#[test]
fn text_stays_text() {
    let text = export("fn 石(class) = class\nfn judge() { print(\"??/\\n\\\"*/ é\\0\", 石(1)) }").success();
    assert!(text.is_ascii() && !text.contains("??"), "{text}");
    assert!(text.contains(r#"U"?\?/\n\"*/ \351\000"s"#) && text.contains("ll u77f3(ll class_)"), "{text}");
}

#[test]
fn what_cannot_be_exported_is_refused_at_its_place() {
    for (statement, fragments) in [
        ("print(value(nim(2)))", ["a `value` cannot be exported", "arithmetic of values"]),
        ("print(random(1..=6))", ["`random` cannot be exported", "--seed"]),
        ("print(len(line(nim(2))))", ["`line` cannot be exported", "follow `best`"]),
        ("table n for n in 0..3", ["an experiment cannot be exported", "use `print`"]),
    ] {
        let refusal = export(&format!("fn judge() {{ inner() }}\nfn inner() {{\n{statement}\n}}")).fails(2, &fragments);
        assert!(refusal.stdout.is_empty() && refusal.stderr.contains("<stdin>:3:"), "{}", refusal.stderr);
    }
    let given = "game given(p: position) { move p }\ngame sided(n) { left move nothing }
                 fn judge() { print(wins(given(sided(1)), left)) }";
    export(given).fails(2, &["`given` cannot be exported"]);
    export("fn other() = 1").fails(2, &["has no `fn judge()`"]);
    export("fn judge() { print(1 + true) }").fails(2, &["<stdin>:1:"]);
}

#[test]
fn deep_expressions_are_exported() {
    let chain = vec!["n"; 600].join(" + ");
    assert!(export(&format!("fn judge() {{ let n = read_int(); print({chain}) }}")).success().contains(&chain));
}

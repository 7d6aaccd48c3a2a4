//! `sprague stress`, with planted faults. The solutions are programs for `sprague judge`, so they run anywhere.

mod common;

use common::{BINARY, Folder, Run};
use serde_json::{Value as Json, json};

const NIM: &str = r#"
fn generate() {
  let heaps = [random(1..=20) for _ in 0..random(1..=8)]
  print(len(heaps))
  print(join(heaps, " "))
}
fn brute_force() { print(wins(sum(nim(n) for n in read_ints(read_int())))) }
"#;

/// Tests a solution whose `judge` has this body.
fn stress(problem: &str, solution: &str, flags: &[&str]) -> Run {
    let folder = Folder::with(&[("p.game", problem), ("s.game", &format!("fn judge() {{ {solution} }}"))]);
    folder.run(&[&["stress", "p.game"], flags, &["--", BINARY, "judge", "--no-jit", "s.game"]].concat(), "")
}

#[track_caller]
fn failure(problem: &str, solution: &str, flags: &[&str]) -> Json {
    serde_json::from_str(&stress(problem, solution, &[&["--json"], flags].concat()).fails(1, &["seed"]).stdout).unwrap()
}

#[test]
fn a_right_solution_passes_whatever_its_blanks() {
    let solution = r#"print("\n", xor(read_ints(read_int())) != 0, "\r")"#;
    assert_eq!(stress(NIM, solution, &["--cases", "20", "--seed", "7"]).success(), "20 cases passed, with seed 7\n");
    assert_eq!(stress(NIM, solution, &["--cases", "2", "--json"]).success(), "{\"passed\":2,\"seed\":0}\n");
}

#[test]
fn an_ignored_fifth_heap_shrinks_to_five_heaps_of_one() {
    let solution = "print(xor(n for (i, n) in enumerate(read_ints(read_int())) if i != 4) != 0)";
    let reason = "wrong answer: at word 1, expected `true` and got `false`";
    for seed in ["1", "2", "3"] {
        let expected = json!({"input": "5\n1 1 1 1 1\n", "expected": "true\n", "got": "false\n", "reason": reason});
        assert_eq!(failure(NIM, solution, &["--seed", seed]), expected);
    }
}

#[test]
fn a_crash_is_shrunk_and_shown_with_its_stderr() {
    let solution = r#"let a = read_ints(read_int()); fail("too big") if max(a) > 16; print(xor(a) != 0)"#;
    let report = stress(NIM, solution, &[]).fails(1, &[]).stdout;
    assert!(report.starts_with("crash: exit "), "{report}");
    assert!(
        report.contains("of seed 0, and shrunk\n\ninput:\n1\n17\n\nexpected:\ntrue\n\ngot:\n\nstderr:\n"),
        "{report}"
    );
    assert!(report.contains("too big"), "{report}");
}

#[test]
fn a_time_out_is_shrunk() {
    let problem = "fn generate() { print(random(0..1000)) }\nfn judge() { print(read_int()) }";
    let found = failure(problem, "let n = read_int(); while n > 0 { }; print(n)", &["--time-limit", "1.5"]);
    assert_eq!([&found["input"], &found["reason"]], ["1\n", "time-out: still running after 1.5 s"]);
}

#[test]
fn endless_output_is_cut_off() {
    let problem = "fn generate() { print(1) }\nfn judge() { print(1) }";
    let found = failure(problem, r#"let s = join(0..9999, ""); while true { print(s) }"#, &["--time-limit", "100"]);
    assert_eq!(found["reason"], "wrong answer: more than 8 MB of output");
    assert!(found["got"].as_str().unwrap().len() < 100_000);
}

#[test]
fn the_failing_case_is_picked_out_of_several() {
    let problem = r#"
        fn generate() {
          let cases = [[random(0..1000) for _ in 0..random(1..=4)] for _ in 0..random(1..=5)]
          print(len(cases))
          print(len(a), join(a, " ")) for a in cases
        }
        fn judge() { print(max(read_ints(read_int()))) for _ in 0..read_int() }"#;
    let solution = "print(min(max(read_ints(read_int())), 900)) for _ in 0..read_int()";
    assert_eq!(failure(problem, solution, &[])["input"], "1\n1 901\n");
}

#[test]
fn a_generator_that_draws_until_it_is_content_can_be_shrunk() {
    let problem = "fn generate() { let a = random(0..50); var b = a; while b == a { b = random(0..50) }; print(a, b) }
                   fn judge() { print(read_int() + read_int()) }";
    assert_eq!(failure(problem, "print(0)", &[])["input"], "0 1\n");
}

#[test]
fn top_level_variables_start_afresh_for_each_input() {
    let problem = "let n = read_int()\nvar calls = 0\nmemo fn twice(k) = k * n
                   fn generate() { calls += 1; print(random(1..=99) * calls) }
                   fn judge() { calls += 1; print(twice(2), calls); exit(0); print(9) }";
    stress(problem, "print(2 * read_int(), 1)", &["--cases", "5"]).success();
}

#[test]
fn accepts_decides_in_place_of_the_words() {
    let problem = r#"
        fn generate() { print(2 * random(2..=50)) }
        fn brute_force() { print(2) }
        fn accepts(input: str, expected: str, got: str) -> bool =
          expected == "2\n" and int(input) % int(got) == 0 and int(got) > 1"#;
    stress(problem, "print(read_int() / 2)", &["--cases", "10"]).success();
    let found = failure(problem, "print(4)", &[]);
    assert_eq!([&found["input"], &found["reason"]], ["6\n", "wrong answer: `accepts` refuses it"]);
    stress(problem, r#"print("\"{x}\\")"#, &[]).fails(2, &["`accepts` failed", "not a whole number", "\"{x}\\"]);
}

#[test]
fn a_mistake_in_the_file_says_whose_it_is() {
    let (generate, judge) = ("fn generate() { print(7) }\n", "fn judge() { print(1) }\n");
    for (problem, fragments) in [
        (judge.into(), &["has no `fn generate()`"][..]),
        (generate.into(), &["has no `fn brute_force()` or `fn judge()`"]),
        (format!("{judge}fn generate(n) {{ print(n) }}"), &["`generate` must be a plain `fn` without parameters"]),
        (format!("{generate}{judge}fn accepts(a: str) = true"), &["`accepts` must be `fn accepts(input: str"]),
        (format!("{judge}fn generate() {{ print(1 / random(0..1)) }}"), &["`generate` failed: division", "case 1"]),
        (format!("{generate}fn brute_force() {{ check read_int() < 5 }}"), &["`brute_force` failed", "input was"]),
    ] {
        stress(&problem, "print(1)", &[]).fails(2, fragments);
    }
}

#[test]
fn a_command_that_cannot_be_started_is_a_mistake_in_the_call() {
    let folder = Folder::with(&[("p.game", NIM), ("solution-in-this-folder", "")]);
    folder.run(&["stress", "p.game", "--", "./missing"], "").fails(2, &["cannot start `./missing`"]);
    folder.run(&["stress", "p.game", "--", "solution-in-this-folder"], "").fails(2, &["`./solution-in-this-folder`"]);
    folder.run(&["stress", "p.game"], "").fails(2, &["COMMAND"]);
    folder.run(&["stress", "p.game", "--cases", "0", "--", "x"], "").fails(2, &["--cases"]);
}

#[cfg(unix)]
#[test]
fn a_solution_may_have_the_name_of_its_bundled_problem() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink(BINARY, folder.0.path().join("stoned_game")).unwrap();
    folder.run(&["stress", "stoned_game", "--cases", "2", "--", "./stoned_game", "judge", "stoned_game"], "").success();
}

/// The command leaves a process behind, which holds a pipe open for as long as it lives.
#[cfg(unix)]
#[test]
fn the_processes_that_the_command_starts_are_ended() {
    let folder = Folder::with(&[("p.game", "fn generate() { print(1) }\nfn judge() { print(1) }")]);
    for (ending, flags, status) in
        [("echo 1", "--cases 2", 0), ("wait", "--time-limit 0.3", 1), ("wait", "--timeout 1", 3)]
    {
        let script =
            format!(r#"exec "$0" stress p.game {flags} -- sh -c '(sleep 20; echo alive >&3) & {ending}' 3>&1"#);
        let output =
            std::process::Command::new("sh").args(["-c", &script, BINARY]).current_dir(&folder.0).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("alive"));
    }
}

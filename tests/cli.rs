//! The commands and options, through the binary.

mod common;

use common::{Folder, command, eval, finish, run, run_both};
use serde_json::{Value, json};

const SUM_JUDGE: &str = "print(\"demonstration\")\nfn judge() { print(read_int() + 1) for _ in 0..read_int() }";

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"))).collect()
}

#[test]
fn run_takes_a_path_or_stdin_and_replaces_lets() {
    let program = "let n = 3\nlet m = n + 1\nsg(nim(n) + nim(m))";
    let folder = Folder::with(&[("my.game", program)]);
    assert_eq!(folder.run(&["run", "my.game"], "").success(), "7\n");
    assert_eq!(folder.run(&["run", "my.game", "--set", "n=2*4"], "").success(), "1\n");
    assert_eq!(run_both(&["run", "--set", "n=1", "-", "--set=m=5"], program).success(), "4\n");
    folder.run(&["run", "my.game", "--set", "k=1"], "").fails(2, &["no top-level `let k`"]);
    folder.run(&["run", "my.game", "--set", "n"], "").fails(2, &["name=EXPR"]);
    folder.run(&["run", "my"], "").fails(2, &["did you mean `my.game`"]);
    folder.run(&["run", "."], "").fails(2, &["folder"]);
    run(&["run", "-"], "1\n1 / 0").fails(2, &["<stdin>:2:"]);
}

#[test]
fn a_file_comes_before_a_bundled_game_of_its_name() {
    let folder = Folder::with(&[("kayles", "fn kayles(n) = 99"), ("nim/notes.txt", "")]);
    assert_eq!(folder.run(&["eval", "-f", "kayles", "kayles(1)"], "").success(), "99\n");
    assert_eq!(folder.run(&["eval", "-f", "nim", "1"], "").success(), "1\n");
}

#[test]
fn eval_takes_texts_that_begin_with_a_minus_among_its_options() {
    let texts = ["fn f(n) = n", "-7 / 2", "-f(3)", "--5", "\"a\""];
    for place in 0..=texts.len() {
        let arguments = [&["--seed", "-1", "eval"], &texts[..place], &["--timeout", "60", "--json"], &texts[place..]];
        assert_eq!(run(&arguments.concat(), "").success(), "-4\n-3\n5\n\"a\"\n");
    }
    assert_eq!(run(&["eval", "let h = 1", "--", "-h"], "").success(), "-1\n");
    run(&["eval", "1", "--jsno"], "").fails(2, &["--json"]);
}

#[test]
fn a_later_piece_may_redefine_a_name() {
    let pieces = ["eval", "-f", "kayles", "fn f(n) = n", "fn g() = sg(kayles(f(2)))", "g()", "fn f(n) = n + 1", "g()"];
    assert_eq!(run_both(&pieces, "").success(), "2\n3\n");
    assert_eq!(run(&["eval", "1", "nope", "3"], "").fails(2, &["<eval 2>:1:1"]).stdout, "1\n");
}

#[test]
fn the_status_tells_a_failed_check_from_an_error() {
    assert_eq!(eval("1; check n < 3 for n in 0..9; 2").fails(1, &["n = 3"]).stdout, "1\n");
    assert_eq!(eval("1; 1 / 0; 2").fails(2, &["<eval>:1:"]).stdout, "1\n");
    assert_eq!(eval("1; 1 +").fails(2, &["<eval>:1:"]).stdout, "");
}

#[test]
fn test_runs_every_check_and_nothing_else() {
    let program = "print(1 / 0)\nlet unused = 1 / 0\nfn loud() { print(1); true }\n\
                   check 1 == 2\ncheck loud()\ncheck n < 5 for n in 0..9\ncheck n >= 0 for n in 0..9";
    let failed = Folder::with(&[("a.game", program)]).run(&["test", "a.game"], "").fails(1, &["a.game:4:", "n = 5"]);
    assert_eq!(failed.stdout, "FAIL  a.game: 2 of 4 checks\n2 passed, 2 failed\n");
}

#[test]
fn test_reports_the_files_of_a_folder_once_each_in_sorted_order() {
    let slow = "check sum(n % 2 for n in 0..2e7) == 1e7";
    let files =
        [("d/b.game", "1"), ("d/a/z.game", slow), ("d/c.game", "check true"), ("d/._c.game", "?"), ("d/c.in", "?")];
    let folder = Folder::with(&files);
    #[cfg(unix)]
    for (link, target) in [("d/a/up", ".."), ("d/same", "a"), ("d/.#b.game", "nowhere"), ("d/notes", "nowhere")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    assert_eq!(
        folder.run(&["test", "d", "d/c.game"], "").success().replace('\\', "/"),
        "ok    d/a/z.game: 1 check\n-     d/b.game: no checks\nok    d/c.game: 1 check\n2 passed, 0 failed\n"
    );
    assert_eq!(
        json_lines(&folder.run(&["test", "d/c.game", "--json"], "").success()),
        [json!({"file": "d/c.game", "passed": 1, "failed": 0}), json!({"passed": 1, "failed": 0})]
    );
}

#[test]
fn test_counts_an_error_as_a_failure_and_carries_on() {
    let folder = Folder::with(&[("a.game", "check ("), ("b.game", "check 1 / 0 == 0\ncheck false\ncheck true")]);
    let failed =
        folder.run(&["test", "a.game", "b.game", "c.game"], "").fails(2, &["a.game:1:", "b.game:2:", "`c.game`"]);
    assert!(failed.stdout.ends_with("could not be loaded\n1 passed, 4 failed\n"), "{}", failed.stdout);
}

#[test]
fn test_says_when_there_is_nothing_to_check() {
    let folder = Folder::with(&[("a.game", "1"), ("empty/notes.txt", "")]);
    folder.run(&["test", "a.game"], "").fails(0, &["no checks"]);
    folder.run(&["test", "empty"], "").fails(2, &["no .game files in `empty`"]);
}

#[test]
fn judge_calls_only_the_judge() {
    let folder = Folder::with(&[("a.game", SUM_JUDGE), ("none.game", "1"), ("odd.game", "fn judge(n) = n")]);
    assert_eq!(folder.run(&["judge", "a.game"], "2 5 7").success(), "6\n8\n");
    assert_eq!(folder.run(&["judge", "a.game"], "2\n5\nx").fails(2, &["line 3"]).stdout, "6\n");
    folder.run(&["judge", "none.game"], "").fails(2, &["has no `fn judge()`"]);
    folder.run(&["judge", "odd.game"], "").fails(2, &["without parameters", "odd.game:1:4"]);
}

#[test]
fn list_and_show_work_from_any_folder() {
    let folder = Folder::with(&[]);
    let games = json_lines(&folder.run(&["list", "--json"], "").success());
    let kiki = games.iter().find(|game| game["name"] == "kiki").unwrap();
    assert_eq!(kiki["kind"], "impartial");
    assert_eq!(folder.run(&["list"], "").success().lines().count(), games.len() + 1);
    assert!(folder.run(&["list", "--csv"], "").success().starts_with("name,source,kind,summary\n"));
    assert_eq!(folder.run(&["show", "kiki"], "").success(), include_str!("../games/kiki.game"));
    folder.run(&["show", "kayels"], "").fails(2, &["did you mean `kayles`"]);
}

#[test]
fn every_command_has_help_with_examples_and_is_completed() {
    let script = run(&["completions", "bash"], "").success();
    for name in ["run", "eval", "test", "judge", "play", "repl", "list", "show", "completions"] {
        let help = run(&[name, "--help"], "").success();
        assert!(help.split_once("Examples:").unwrap().1.contains(&format!("sprague {name}")), "{help}");
        assert!(script.contains(name));
    }
    assert!(run(&["--help"], "").success().contains("Examples:"));
    assert_eq!(run(&["--version"], "").success(), format!("sprague {}\n", env!("CARGO_PKG_VERSION")));
    run(&["completions", "basic"], "").fails(2, &["zsh"]);
}

#[test]
fn json_gives_one_value_a_line_for_everything() {
    let data = "(1, true); [\"a\"]; \"b\\nc\"; nim(2); outcome(nim(2)); print(1, \"a\"); table n * n for n in 2..3";
    let expected = json!([[1, true], ["a"], "b\nc", "nim(2)", "win", "1 a", {"n": 2, "n * n": 4}]);
    assert_eq!(Value::from(json_lines(&run_both(&["eval", "--json", data], "").success())), expected);
    let reports = "guess n for n in 0..30; explain nim(3); plot n for n in 0..9";
    assert_eq!(json_lines(&run(&["eval", "--json", "--color=always", reports], "").success()).len(), 3);
    assert_eq!(json_lines(&run(&["show", "kiki", "--json"], "").success()), [include_str!("../games/kiki.game")]);
}

#[test]
fn csv_changes_only_tables() {
    assert_eq!(run(&["eval", "--csv", "table n * n for n in 2..4; [1]"], "").success(), "n,n * n\n2,4\n3,9\n[1]\n");
}

#[test]
fn stats_go_to_stderr() {
    let program = "game g(n) { move g(n / 2) if n > 0 }; check sg(g(9)) == 0";
    let facts = ["positions solved: ", "table: Grundy values of `g`", "method: ", "compile time: ", "solve time: "];
    assert_eq!(run(&["eval", "--stats", program], "").fails(0, &facts).stdout, "");
    run(&["test", "-", "--stats"], program).fails(0, &facts);
    assert_eq!(run(&["eval", program], "").stderr, "");
}

/// The long listing outruns the evaluator's steps, and so does the last of the short ones that add up.
#[test]
fn only_much_listing_is_compiled() {
    let rules = "game g(n) { move g(k) for k in 0..n }";
    for (query, answer, compiled) in [
        ("len(moves(g(50)))", "50\n", "for 0 functions"),
        ("len(moves(g(50_000)))", "50000\n", "for 1 function"),
        ("len(moves(g(2_000))) + len(moves(g(2_001)))", "4001\n", "for 1 function"),
    ] {
        let ran = run(&["eval", "--stats", &format!("{rules}; {query}")], "");
        assert_eq!(ran.fails(0, &[compiled]).stdout, answer);
    }
}

#[test]
fn the_seed_fixes_the_random_stream() {
    let draw = |seed| run_both(&["eval", "random(0..1e18)", "--seed", seed], "").success();
    assert_eq!(draw("0"), eval("random(0..1e18)").success());
    assert_ne!(draw("0"), draw("1"));
}

#[test]
fn colour_is_for_terminals_unless_it_is_asked_for() {
    for (flags, is_coloured) in [(&[][..], false), (&["--color", "never"], false), (&["--color", "always"], true)] {
        let arguments = [&["eval", "table a ^ b for a in 0..3 for b in 0..3; 1 / 0"], flags].concat();
        let run = finish(command(&arguments).env("NO_COLOR", "1"), "");
        assert_eq!((run.stdout.contains('\x1b'), run.stderr.contains('\x1b')), (is_coloured, is_coloured));
    }
}

#[test]
fn nonsense_in_an_option_is_an_error_that_names_it() {
    let cases: [(&str, &[&str]); 4] = [
        ("--timeout", &["0", "-1", "nan", "inf", "soon", ""]),
        ("--max-memory", &["0", "512", "-1G", "2X", "lots"]),
        ("--seed", &["1.5", "x", "99999999999999999999"]),
        ("--color", &["red"]),
    ];
    for (option, values) in cases {
        for value in values {
            assert_eq!(run(&["eval", "1", option, value], "").fails(2, &[option]).stdout, "");
        }
    }
    run(&["--json", "eval", "1", "--csv"], "").fails(2, &["--json", "--csv"]);
    run(&["play", "nim(1)", "--side", "up"], "").fails(2, &["`left` or `right`"]);
    assert_eq!(run(&["eval", "1", "--timeout", "1e300", "--max-memory", "99999999999T"], "").success(), "1\n");
}

#[test]
fn a_plot_is_saved_only_as_svg() {
    let folder = Folder::with(&[("my.game", "kept")]);
    let save = |name: &str| folder.run(&["eval", &format!("plot n for n in 0..9 to \"{name}\"")], "");
    assert_eq!(save("图.svg").success(), "");
    assert!(folder.read("图.svg").contains("</svg>"));
    save("my.game").fails(2, &["`.svg`"]);
    assert_eq!(folder.read("my.game"), "kept");
    save("missing/a.svg").fails(2, &["cannot write `missing/a.svg`"]);
}

#[cfg(unix)]
mod streams {
    use std::io::{BufRead, BufReader, Write};

    use super::*;
    use crate::common::{BACK_ENDS, BINARY};

    #[test]
    fn a_closed_pipe_ends_quietly() {
        for program in ["while true { print(1) }", "1; while true {}", "1"] {
            for flags in BACK_ENDS {
                let (_, writer) = std::io::pipe().unwrap();
                let run = finish(command(&["eval", program, "--timeout", "60"]).args(flags).stdout(writer), "");
                assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{program}");
            }
        }
    }

    #[test]
    fn a_closed_pipe_does_not_hide_a_failed_check() {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(finish(command(&["test", "-"]).stdout(writer), "check false").status, 1);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn any_other_failed_write_is_an_error() {
        let endless = ["eval", "while true { print(1) }", "--timeout", "60"];
        for arguments in [&["eval", "1"][..], &endless, &["list"], &["--help"], &["completions", "zsh"], &["test", "-"]]
        {
            let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
            finish(command(arguments).stdout(full), "check true").fails(2, &["cannot write the output"]);
        }
    }

    #[test]
    fn output_comes_before_the_error_that_follows_it() {
        let (reader, writer) = std::io::pipe().unwrap();
        finish(command(&["eval", "7; 1 / 0"]).stdout(writer.try_clone().unwrap()).stderr(writer), "");
        assert!(std::io::read_to_string(reader).unwrap().starts_with("7\n  ×"));
    }

    #[test]
    fn a_judge_can_converse_through_pipes() {
        let folder = Folder::with(&[("a.game", SUM_JUDGE)]);
        let mut child = command(&["judge", "a.game", "--timeout", "60"]).current_dir(&folder.0).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for (question, answer) in [("2 5\n", "6"), ("7\n", "8")] {
            child.stdin.as_mut().unwrap().write_all(question.as_bytes()).unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), answer);
        }
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn a_terminal_shows_progress_and_erases_it_before_a_message() {
        crate::common::heed_ctrl_c();
        let mut command = std::process::Command::new(BINARY);
        command.args(["eval", "while true {}", "--timeout", "60"]).env("TERM", "xterm").env("NO_COLOR", "1");
        let mut session = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
        session.exp_string("Ctrl-C stops").unwrap();
        session.send_control('c').unwrap();
        let before = session.exp_string("interrupted").unwrap();
        let (_, after_erasing) = before.rsplit_once("\x1b[2K").unwrap();
        assert!(!after_erasing.contains("working"), "{before}");
    }
}

#[test]
fn a_program_can_write_to_stderr_and_choose_its_status() {
    let program = "fn stop(status) { print(1); eprint('why', [2]); exit(status) }";
    for status in [0, 7] {
        let text = format!("{program}\nfor _ in 0..3 {{ stop({status}) }}\nprint(2)");
        for result in [run_both(&["eval", &text], ""), run_both(&["repl"], &text)] {
            assert_eq!((result.status, &*result.stdout, &*result.stderr), (status, "1\n", "why [2]\n"));
        }
    }
    let folder = Folder::with(&[("quits.game", "fn holds() { exit(0); true }\ncheck holds()")]);
    folder.run(&["test", "quits.game"], "").fails(2, &["`exit(0)`"]);
}

#[test]
fn a_name_from_an_own_file_hides_a_bundled_one() {
    let main = "import boards\nimport grids\nimport 'own.game'\nprint(regions(), set())";
    let folder = Folder::with(&[("main.game", main), ("own.game", "fn regions() = 1; fn set() = 2")]);
    assert_eq!(folder.run(&["run", "main.game"], "").success(), "1 2\n");
    eval("import boards; import grids; regions(1, 1)").fails(2, &["ambiguous"]);
}

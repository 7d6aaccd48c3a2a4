//! Compiles exported programs, with every warning an error, and holds them to what `sprague judge` prints.
//!
//! Compiling is most of the cost, so several programs go in one file wherever a test allows.

#[path = "../programs/generator.rs"]
mod generator;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{Folder, Run, command, finish};

/// An exported program, in the folder of its source.
struct Compiled<'a> {
    folder: &'a Folder,
    path: String,
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn problems() -> Vec<String> {
    let files = fs::read_dir(project("tests/cases")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".in")?.to_string())).collect();
    names.sort();
    assert_eq!(names.len(), 36);
    names
}

/// Optimising finds more to warn of, and is what a contest does. Without it, the library checks its own use instead.
const OPTIMISED: &[&str] = &["-O2"];
const CHECKED: &[&str] = &["-D_GLIBCXX_ASSERTIONS"];

#[track_caller]
fn compile<'a>(folder: &'a Folder, file: &str, flags: &[&str]) -> Compiled<'a> {
    let path = folder.0.path().join("exported").to_str().unwrap().to_string();
    let source = folder.run(&["export", file], "").success();
    folder.write("exported.cpp", &source);
    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++17", "-Wall", "-Werror", "exported.cpp", "-o", &path]).args(flags).current_dir(&folder.0);
    let output = compiler.output().expect("g++ is installed");
    assert!(output.status.success(), "{file}:\n{}", String::from_utf8_lossy(&output.stderr));
    Compiled { folder, path }
}

impl Compiled<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, input: &str) -> Run {
        finish(&mut self.command(), input)
    }

    /// Runs after some commands of the shell that set limits.
    #[cfg(unix)]
    fn run_within(&self, limits: &str, input: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$0\""), &self.path]);
        finish(shell.stdin(Stdio::piped()).stdout(Stdio::piped()), input)
    }

    #[track_caller]
    fn passes_stress(&self, file: &str, cases: &str) {
        self.folder
            .run(&["stress", file, "--no-jit", "--cases", cases, "--time-limit", "20", "--", &self.path], "")
            .success();
    }
}

/// One program that reads a number, and runs `part_NUMBER` of the file `part_NUMBER.game`.
fn joined(folder: &Folder, count: usize) -> &'static str {
    let imports: String = (0..count).map(|at| format!("import \"part_{at}.game\"\n")).collect();
    let calls: String = (0..count).map(|at| format!("  part_{at}() if part == {at}\n")).collect();
    folder.write("all.game", format!("{imports}fn judge() {{\n  let part = read_int()\n{calls}}}"));
    "all.game"
}

#[test]
#[ignore = "needs g++"]
fn every_judge_agrees_with_its_rules_and_keeps_to_the_contests_limits() {
    let folder = Folder::with(&[]);
    for name in problems() {
        let compiled = compile(&folder, &name, OPTIMISED);
        let read = |suffix| fs::read_to_string(project(&format!("tests/cases/{name}.{suffix}"))).unwrap();
        assert_eq!(compiled.run(&read("in")).success(), read("out"), "{name}");
        compiled.passes_stress(&name, "40");
        #[cfg(target_os = "linux")]
        for generator in fs::read_dir(project("benches/inputs")).unwrap().map(|entry| entry.unwrap().path()) {
            if generator.file_name().unwrap().to_str().unwrap().starts_with(&format!("{name}.")) {
                let input = folder.run(&["run", generator.to_str().unwrap()], "").success();
                let output = compiled.run_within("ulimit -t 2; ulimit -v 524288", &input).success();
                assert!(output == folder.run(&["judge", &name], &input).success(), "{}", generator.display());
            }
        }
    }
}

#[test]
#[ignore = "needs g++"]
fn the_rules_of_every_problem_are_exported_too() {
    let (folder, problems) = (Folder::with(&[]), problems());
    for (at, name) in problems.iter().enumerate() {
        folder.write(&format!("part_{at}.game"), format!("import {name}\nfn part_{at}() {{ brute_force() }}"));
    }
    let compiled = compile(&folder, joined(&folder, problems.len()), CHECKED);
    for (at, name) in problems.iter().enumerate() {
        let text = format!("import {name}\nfn inputs() {{ generate() }}");
        folder.write("inputs.game", text);
        let tester = format!(
            "import \"inputs.game\"\nimport {name}\nfn generate() {{ print({at}); inputs() }}
             fn brute_force() {{ let _ = read_int(); judge() }}"
        );
        folder.write("tester.game", tester);
        compiled.passes_stress("tester.game", "5");
    }
}

#[test]
#[ignore = "needs g++"]
fn random_programs_agree_with_the_evaluator() {
    let seeds: u64 = std::env::var("PROGRAM_SEEDS").map_or(60, |count| count.parse().unwrap());
    let (mut compared, seeds) = (0, (0..seeds).collect::<Vec<_>>());
    for (batch, seeds) in seeds.chunks(30).enumerate() {
        let folder = Folder::with(&[]);
        let programs: Vec<_> = seeds.iter().enumerate().map(|(at, &seed)| random_program(at, seed)).collect();
        programs.iter().enumerate().for_each(|(at, (text, _))| folder.write(&format!("part_{at}.game"), text));
        let compiled = compile(&folder, joined(&folder, seeds.len()), [OPTIMISED, CHECKED][batch.min(1)]);
        for (at, (text, entries)) in programs.iter().enumerate() {
            for entry in 0..*entries {
                let expected = folder.run(&["judge", "--no-jit", &format!("part_{at}.game")], entry.to_string());
                if expected.status == 0 {
                    assert_eq!(compiled.run(&format!("{at} {entry}")), expected, "entry {entry} of\n{text}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > seeds.len(), "only {compared} entries ran to their end");
}

/// A program that reads the number of one of its entries and runs it, and how many it has.
fn random_program(part: usize, seed: u64) -> (String, usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let entries = generator::program(&(0..600).map(|_| random.u8(..)).collect::<Vec<_>>(), false);
    let (mut text, mut calls) = (String::new(), Vec::new());
    for entry in entries {
        match entry.text {
            query if entry.is_query => calls.push(format!("print({query})")),
            statements if statements.starts_with("if true") => calls.push(statements),
            definitions => text += &format!("{definitions}\n"),
        }
    }
    let body: String =
        calls.iter().enumerate().map(|(at, call)| format!("if entry == {at} {{\n{call}\n}}\n")).collect();
    text += &format!("fn part_{part}() {{\nlet entry = read_int()\n{body}}}\nfn judge() {{ part_{part}() }}");
    (text, calls.len())
}

/// Each file has a `judge` and a `generate`. Its outputs must be the same to the byte.
#[test]
#[ignore = "needs g++"]
fn the_language_the_built_ins_and_each_kind_of_game_mean_the_same() {
    let folder = Folder::with(&[]);
    for (name, cases) in [("language", "20"), ("builtins", "200"), ("kinds", "100")] {
        let text = fs::read_to_string(project(&format!("tests/export/{name}.game"))).unwrap();
        folder.write("p.game", text + "\nfn accepts(input: str, expected: str, got: str) = expected == got");
        compile(&folder, "p.game", if name == "language" { OPTIMISED } else { CHECKED }).passes_stress("p.game", cases);
    }
}

/// The stack is held to the usual 8 MB, so only the search's own way of going deep can pass.
#[cfg(unix)]
#[test]
#[ignore = "needs g++"]
fn searches_go_deeper_than_the_stack() {
    let folder = Folder::with(&[("deep.game", include_str!("deep.game"))]);
    let (compiled, input) = (compile(&folder, "deep.game", OPTIMISED), "200000 7");
    let expected = folder.run(&["judge", "deep.game"], input).success();
    assert_eq!(compiled.run_within("ulimit -s 8192", input).success(), expected);
}

#[test]
#[ignore = "needs g++"]
fn an_exported_judge_talks_to_an_interactor_and_stops_at_errors() {
    let program = r#"
        fn depth(n) -> int = if n == 0 { 0 } else { (3 * depth(n - 1) + len([n])) % 1000 }
        fn judge() {
          print("ready")
          while not at_end() {
            let n = read_int()
            fail(f"é {n}") if n == 1
            exit(7) if n == 2
            check n != 3
            print(depth(n), 100 / (n - 4))
          }
        }"#;
    let folder = Folder::with(&[("p.game", program)]);
    let compiled = compile(&folder, "p.game", OPTIMISED);
    for mut judge in [compiled.command(), command(&["judge", folder.0.path().join("p.game").to_str().unwrap()])] {
        let mut child = judge.spawn().unwrap();
        let (mut input, mut lines) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
        for (question, answer) in [("0", "0 -25"), ("5", "121 100"), ("500000", "0 0")] {
            writeln!(input, "{question}").unwrap();
            assert_eq!(lines.next().unwrap().unwrap(), answer);
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
    for (input, status, message) in [
        ("1", 2, "é 1"),
        ("2", 7, ""),
        ("3", 1, "check"),
        ("4", 2, "by zero"),
        ("5x", 2, "number"),
        ("9223372036854775808", 2, "64 bits"),
    ] {
        assert_eq!(compiled.run(input).fails(status, &[message]).stdout, "ready\n");
    }
}

//! `sprague stress`: tries a command on random inputs against a file's brute force, and shrinks the first failure.

mod problem;
mod process;
mod shrink;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use hashbrown::HashSet;

use self::problem::{Case, Problem};
use self::process::{Ending, Solution};
use super::options::{Options, parse_seconds};
use super::progress::{self, ProgressLine};
use super::{conclude, streams};
use crate::diagnostic::{ErrorKind, Sources};
use crate::engine::Errors;
use crate::limits::Stop;
use crate::world::Random;

/// Shrinking stops after this long, or after so many time limits if that is longer.
const SHRINKING_TIME: Duration = Duration::from_secs(20);
const SHRINKING_LIMITS: u32 = 15;
/// A command may print this many bytes more than twice what is expected.
const SPARE_OUTPUT: u64 = 8 << 20;
/// The characters that a report shows of an output, and of a word.
const MOST_SHOWN: usize = 4000;
const LONGEST_WORD: usize = 40;

#[derive(Args)]
pub struct Arguments {
    /// A path or a bundled problem, with `fn generate()` and `fn brute_force()` or `fn judge()`
    file: PathBuf,
    /// How many random inputs to try
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// How long the command may take on one input
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds, allow_hyphen_values = true)]
    time_limit: Duration,
    /// The solution and its arguments, which are run without a shell
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    WrongAnswer,
    Crash,
    TimeOut,
}

struct Failure {
    case: Case,
    expected: String,
    got: String,
    stderr: String,
    fault: Fault,
    /// What shows the fault, such as the first word that differs.
    detail: String,
}

struct Tester<'a> {
    problem: Problem<'a>,
    solution: Solution<'a>,
}

/// The result is the exit status.
pub fn run(options: &Options, stop: &Stop, arguments: &Arguments) -> u8 {
    let solution = Solution { command: &arguments.command, time_limit: arguments.time_limit, options, stop };
    let mut tester = match Problem::new(options, stop, &arguments.file) {
        Ok(problem) => Tester { problem, solution },
        Err(errors) => return conclude(options, Err(errors), &Sources::default()),
    };
    let progress = ProgressLine::start();
    let result = tester.test(options, arguments);
    drop(progress);
    let failed = if let Ok(false) = result { ErrorKind::CheckFailed.exit_status() } else { 0 };
    conclude(options, result.map(drop), tester.problem.sources()).max(failed)
}

impl Tester<'_> {
    /// Whether every case passes.
    fn test(&mut self, options: &Options, arguments: &Arguments) -> Result<bool, Errors> {
        let (seed, cases) = (options.seed.unwrap_or(0), arguments.cases);
        let mut seeds = fastrand::Rng::with_seed(seed);
        self.problem.load()?;
        for number in 1..=cases {
            progress::describe(format!("case {number} of {cases}"));
            let place = format!("case {number} of seed {seed}");
            let case = self.problem.generate(Random::recording(seeds.u64(..)));
            let failure = case.and_then(|case| self.try_case(&case)).map_err(|mut errors| {
                errors[0].notes.push(format!("this was {place}"));
                errors
            })?;
            let Some(failure) = failure else { continue };
            let (failure, is_least) = self.shrink(failure)?;
            streams::note_status(ErrorKind::CheckFailed.exit_status());
            let found = format!("found in {place}, and shrunk{}\n", if is_least { "" } else { " until time ran out" });
            if options.json {
                streams::write_error(&found);
            }
            streams::write(&if options.json { failure.json() } else { failure.text(&found) })?;
            return Ok(false);
        }
        streams::write(&if options.json {
            format!("{}\n", serde_json::json!({"passed": cases, "seed": seed}))
        } else {
            format!("{cases} {} passed, with seed {seed}\n", if cases == 1 { "case" } else { "cases" })
        })?;
        Ok(true)
    }

    fn try_case(&mut self, case: &Case) -> Result<Option<Failure>, Errors> {
        let expected = self.problem.answer(&case.input)?;
        let most = 2 * expected.len() as u64 + SPARE_OUTPUT;
        let process::Run { ending, stdout: got, stderr } = self.solution.run(&case.input, most)?;
        let finding = match ending {
            Ending::TimedOut => {
                Some((Fault::TimeOut, format!("still running after {} s", self.solution.time_limit.as_secs_f64())))
            }
            Ending::Flooded => Some((Fault::WrongAnswer, format!("more than {} MB of output", most >> 20))),
            Ending::Exited(status) if !status.success() => Some((Fault::Crash, status.to_string().replace(':', ""))),
            Ending::Exited(_) => match self.problem.accepts(&case.input, &expected, &got)? {
                Some(is_accepted) => (!is_accepted).then(|| "`accepts` refuses it".into()),
                None => difference(&expected, &got),
            }
            .map(|detail| (Fault::WrongAnswer, detail)),
        };
        Ok(finding.map(|(fault, detail)| Failure { case: case.clone(), expected, got, stderr, fault, detail }))
    }

    /// The smallest failure of the same kind that can be found, and whether the search for it ran to its end.
    fn shrink(&mut self, failure: Failure) -> Result<(Failure, bool), Errors> {
        let allowance = SHRINKING_TIME.max(self.solution.time_limit.saturating_mul(SHRINKING_LIMITS));
        let mut search = Search { tester: self, failure, passed: HashSet::new(), start: Instant::now(), allowance };
        search.describe();
        match shrink::shrink(&mut search) {
            Err(Halt::Error(errors)) => Err(errors),
            result => Ok((search.failure, result.is_ok())),
        }
    }
}

/// The search for a smaller failure.
struct Search<'t, 'a> {
    tester: &'t mut Tester<'a>,
    failure: Failure,
    /// The inputs that have not failed in the same way.
    passed: HashSet<String>,
    start: Instant,
    allowance: Duration,
}

enum Halt {
    OutOfTime,
    Error(Errors),
}

impl Search<'_, '_> {
    fn describe(&self) {
        progress::describe(format!("shrinking a failure of {} words", self.failure.case.size().0));
    }

    /// Choices that no random run has made may lead the file's own functions astray. That is not the failure at hand.
    fn excusing<T>(&self, result: Result<T, Errors>) -> Result<Option<T>, Halt> {
        match result {
            Err(errors) if matches!(errors[0].kind, ErrorKind::Limit | ErrorKind::Interrupted) => {
                Err(Halt::Error(errors))
            }
            result => Ok(result.ok()),
        }
    }

    fn replay(&mut self, choices: &[u64]) -> Result<Option<Case>, Halt> {
        if self.start.elapsed() > self.allowance {
            return Err(Halt::OutOfTime);
        }
        let case = self.tester.problem.generate(Random::replaying(choices.to_vec(), self.failure.case.choices.len()));
        self.excusing(case)
    }
}

impl shrink::Subject for Search<'_, '_> {
    type Halt = Halt;

    fn choices(&self) -> &[u64] {
        &self.failure.case.choices
    }

    fn length_of(&mut self, choices: &[u64]) -> Result<Option<usize>, Halt> {
        Ok(self.replay(choices)?.map(|case| case.choices.len()))
    }

    fn adopts(&mut self, choices: &[u64]) -> Result<bool, Halt> {
        let Some(case) = self.replay(choices)?.filter(|case| case.size() < self.failure.case.size()) else {
            return Ok(false);
        };
        if case.input == self.failure.case.input {
            self.failure.case = case;
            return Ok(true);
        } else if self.passed.contains(&case.input) {
            return Ok(false);
        }
        let result = self.tester.try_case(&case);
        let Some(failure) = self.excusing(result)?.flatten().filter(|it| it.fault == self.failure.fault) else {
            self.passed.insert(case.input);
            return Ok(false);
        };
        self.failure = failure;
        self.describe();
        Ok(true)
    }
}

impl Failure {
    fn reason(&self) -> String {
        let fault = match self.fault {
            Fault::WrongAnswer => "wrong answer",
            Fault::Crash => "crash",
            Fault::TimeOut => "time-out",
        };
        format!("{fault}: {}", self.detail)
    }

    fn json(&self) -> String {
        let (input, expected, got, reason) = (&self.case.input, &self.expected, &self.got, self.reason());
        format!("{}\n", serde_json::json!({"input": input, "expected": expected, "got": got, "reason": reason}))
    }

    fn text(&self, found: &str) -> String {
        let mut text = format!("{}\n{found}", self.reason());
        let [expected, got, stderr] = [&self.expected, &self.got, &self.stderr].map(|it| excerpt(it, MOST_SHOWN));
        let sections = [("input", &self.case.input), ("expected", &expected), ("got", &got), ("stderr", &stderr)];
        for (heading, body) in &sections[..if stderr.is_empty() { 3 } else { 4 }] {
            text += &format!("\n{heading}:\n");
            text.extend(body.lines().flat_map(|line| [line, "\n"]));
        }
        text
    }
}

/// The first place at which two outputs differ as sequences of words.
fn difference(expected: &str, got: &str) -> Option<String> {
    let [expected, got] = [expected, got].map(|text| text.split_ascii_whitespace().map(Some).chain([None]));
    let (number, words) = (1..).zip(expected.zip(got)).find(|(_, (expected, got))| expected != got)?;
    let [expected, got] = <[_; 2]>::from(words)
        .map(|word| word.map_or("the end of the output".into(), |word| format!("`{}`", excerpt(word, LONGEST_WORD))));
    Some(format!("at word {number}, expected {expected} and got {got}"))
}

/// The start of a text, with escapes in place of the characters that would steer a terminal.
fn excerpt(text: &str, most: usize) -> String {
    let (mut shown, mut characters) = (String::new(), text.chars());
    for character in characters.by_ref().take(most) {
        match character {
            '\r' => {}
            '\n' | '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown + characters.next().map_or("", |_| "…")
}

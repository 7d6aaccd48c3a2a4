//! The command line: reads the arguments, runs one command, and turns its result into an exit status.
//!
//! Results go to stdout; diagnostics, statistics and progress go to stderr.

mod arguments;
mod options;
mod output;
mod play;
mod programs;
mod progress;
mod repl;
mod stats;
mod streams;

use std::process::ExitCode;

use self::arguments::{Arguments, Command};
use self::options::Options;
use self::programs::execute;
use crate::diagnostic::Sources;
use crate::engine::Errors;
use crate::limits::{Stop, Stopped};

/// Runs the command line.
pub fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::read().unwrap_or_else(|error| error.exit());
    let stop = Stop::default();
    let raiser = stop.clone();
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || raiser.raise(Stopped::Interrupted));
    let status = dispatch(command.unwrap_or(Command::Repl { file: None }), &options, &stop);
    ExitCode::from(if status == 0 { conclude(&options, Ok(()), &Sources::default()) } else { status })
}

fn dispatch(command: Command, options: &Options, stop: &Stop) -> u8 {
    match command {
        Command::Run { file, changes } => execute(options, stop, |engine| programs::run(engine, &file, &changes)),
        Command::Eval { files, texts } => execute(options, stop, |engine| programs::eval(engine, &files, &texts)),
        Command::Judge { file } => execute(options, stop, |engine| programs::judge(engine, &file)),
        Command::Play { file, expression, side, second } => {
            play::run(options, stop, file.as_deref(), &expression, side, second)
        }
        Command::Repl { file } => repl::run(options, stop, file.as_deref()),
        Command::Test { targets } => execute(options, stop, |engine| {
            for action in engine.load(programs::read(&targets[0])?, &[])? {
                if matches!(action, crate::engine::Action::Run { has_check: true, .. }) {
                    engine.run(action).map_err(|error| vec![error])?;
                }
            }
            streams::write(&format!("{} passed, 0 failed\n", engine.runtime.confirmed)).map_err(|error| vec![error])
        }),
        Command::List | Command::Show { .. } | Command::Completions { .. } => 2,
    }
}

/// Writes out what is left of the output, reports any errors, and gives the exit status.
fn conclude(options: &Options, result: Result<(), Errors>, sources: &Sources) -> u8 {
    let Err(errors) = result.and_then(|()| streams::flush().map_err(|error| vec![error])) else { return 0 };
    let status = errors[0].kind.exit_status();
    streams::note_status(status);
    options.report(&errors, sources);
    status
}

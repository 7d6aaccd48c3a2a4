//! The REPL: reads entries from a terminal or a pipe, and hands them to the engine or carries out their command.

mod commands;
mod editor;
mod help;
mod saving;

use std::path::Path;
use std::time::{Duration, Instant};

use super::console::{Console, NoInput, Reply, Vocabulary};
use super::options::Options;
use super::output::Printer;
use super::progress::ProgressLine;
use super::{stats, streams};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::engine::{Engine, Errors};
use crate::limits::{Stop, Stopped};
use crate::load::{File, Origin};
use crate::machine::Fault;

/// Runs the REPL to its end. The result is the exit status: with piped input, that of the first error.
pub fn run(options: &Options, stop: &Stop, file: Option<&Path>) -> u8 {
    let (printer, console) = (Printer::new(options), Console::new(options, stop, true));
    printer.cut_long_results(console.is_terminal());
    let engine = options.engine(stop, Box::new(printer.clone()), Box::new(NoInput));
    let mut repl = Repl {
        options,
        engine,
        console,
        printer,
        files: Vec::new(),
        draft: None,
        elapsed: Duration::ZERO,
        status: 0,
        has_ended: false,
    };
    let started = repl.start(file);
    repl.report(started);
    for number in 1.. {
        if repl.has_ended {
            break;
        }
        let result = repl.take_entry(number);
        repl.report(result);
    }
    if options.stats {
        streams::write_error(&stats::text(&repl.engine.machine.stats(), repl.elapsed));
    }
    // A failure to write changes nothing here: either the caller reports it, or there has been an error before it.
    let _ = streams::flush();
    // The system takes back large tables faster than they can be freed.
    std::mem::forget(repl.engine);
    repl.status
}

struct Repl<'a> {
    options: &'a Options,
    engine: Engine,
    console: Console,
    printer: Printer,
    /// What `:reload` reads, with the latest last.
    files: Vec<Origin>,
    /// The text of an `:edit` without a file, for as long as it has not been accepted.
    draft: Option<tempfile::TempPath>,
    /// The time that entries have taken.
    elapsed: Duration,
    status: u8,
    has_ended: bool,
}

/// A command, which is typed after a colon.
struct Command {
    name: &'static str,
    /// What is in brackets may be left out.
    arguments: &'static str,
    help: &'static str,
    run: fn(&mut Repl, &str) -> Result<(), Errors>,
}

impl Repl<'_> {
    fn start(&mut self, file: Option<&Path>) -> Result<(), Errors> {
        self.remark(concat!("sprague ", env!("CARGO_PKG_VERSION"), ". Type :help to get started, :quit to leave."));
        file.map_or(Ok(()), |file| self.load(Origin::named(file)))
    }

    fn take_entry(&mut self, number: usize) -> Result<(), Errors> {
        let commands = || commands::COMMANDS.iter().map(|command| (command.name, command.arguments)).collect();
        let (reply, lines_before) = self.console.entry(&self.engine, Vocabulary { commands, topics: &help::TOPICS })?;
        let text = match reply {
            Reply::Text(text) => text,
            Reply::Interrupted if self.console.is_terminal() => return Ok(()),
            Reply::Interrupted => return Err(vec![Fault::from(Stopped::Interrupted).into_diagnostic()]),
            Reply::End => return self.quit(""),
        };
        if let Some(command) = text.trim().strip_prefix(':') {
            return self.command(command);
        }
        let is_defined = |name| self.engine.environment().declarations().has_variable(name);
        match text.trim() {
            "" => Ok(()),
            word @ ("help" | "quit" | "exit") if !is_defined(word) => self.command(word),
            _ => {
                let name = if self.console.is_terminal() { format!("<entry {number}>") } else { "<stdin>".into() };
                let file = File::from_text(&name, &text)?;
                let source = self.engine.sources.next_id();
                let result = self.timed(|engine| engine.enter(file));
                self.engine.sources.place_after(source, lines_before);
                result
            }
        }
    }

    fn timed<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let (start, _progress) = (Instant::now(), ProgressLine::start());
        let result = work(&mut self.engine);
        self.elapsed += start.elapsed();
        result
    }

    fn report(&mut self, result: Result<(), Errors>) {
        let Err(errors) = result else { return };
        let kind = errors[0].kind;
        if let ErrorKind::Exit(status) = kind {
            (self.status, self.has_ended) = (status, true);
            return streams::note_status(status);
        }
        if !self.console.is_terminal() {
            if self.status == 0 || kind == ErrorKind::Interrupted {
                self.status = kind.exit_status();
                streams::note_status(self.status);
            }
            // Nothing more could be shown after a failed write.
            self.has_ended |= kind == ErrorKind::Interrupted || streams::flush().is_err();
        } else if kind == ErrorKind::Interrupted {
            // The terminal has echoed `^C`.
            streams::write_error("\n");
        }
        self.options.report(&errors, &self.engine.sources);
    }

    /// Writes what the user has asked for.
    fn say(&self, text: &str) -> Result<(), Errors> {
        let text = text.trim_end();
        let written = if self.options.json {
            self.printer.write_json(&text.into())
        } else {
            self.printer.write(&format!("{text}\n"))
        };
        written.map_err(Vec::from)
    }

    /// Writes what only a person at a terminal wants to read.
    fn remark(&self, text: &str) {
        if self.console.is_terminal() {
            streams::write_error(&format!("{text}\n"));
        }
    }
}

fn refusal(message: impl Into<String>, help: impl Into<String>) -> Errors {
    vec![Diagnostic::new(message).help(help)]
}

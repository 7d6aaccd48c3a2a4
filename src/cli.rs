//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::render::{Style, render_all};
use crate::draw::{self, Screen};
use crate::engine::{Action, Engine, Errors, Settings};
use crate::limits::Stop;
use crate::load::{File, Origin};
use crate::runtime::{Event, Host};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[arg(long, global = true)]
    no_jit: bool,
    #[arg(long, global = true)]
    stats: bool,
    #[arg(long, global = true)]
    timeout: Option<u64>,
}

#[derive(Subcommand)]
enum Command {
    Run {
        file: PathBuf,
    },
    Test {
        file: PathBuf,
    },
    Judge {
        file: PathBuf,
    },
    Eval {
        #[arg(short)]
        file: Option<PathBuf>,
        texts: Vec<String>,
    },
}

struct Printer(std::io::BufWriter<std::io::Stdout>);

impl Host for Printer {
    fn show(&mut self, event: Event) -> Result<(), Diagnostic> {
        use std::io::Write;
        let screen = Screen { width: 100, color: false };
        let text = match event {
            Event::Result(data) => format!("{data}\n"),
            Event::Print(data) => data.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ") + "\n",
            Event::Table(rows) => draw::table(&rows, screen),
            Event::Plot(plot, _) => plot.terminal(screen),
            Event::Report(text, _) => text,
        };
        self.0.write_all(text.as_bytes()).map_err(|error| Diagnostic::new(error.to_string()))
    }
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let timeout = arguments.timeout.map(std::time::Duration::from_secs);
    let settings = Settings { no_jit: arguments.no_jit, timeout, ..Settings::default() };
    let mut engine = Engine::new(
        settings,
        &Stop::default(),
        Box::new(Printer(std::io::BufWriter::new(std::io::stdout()))),
        Box::new(std::io::stdin()),
    );
    let result = engine.guarded(|engine| execute(engine, &arguments.command));
    engine.runtime.host = Box::new(Printer(std::io::BufWriter::new(std::io::stdout())));
    if arguments.stats {
        eprintln!("{:?}", engine.runtime.stats());
    }
    let status = result.map_or_else(
        |errors| {
            eprint!("{}", render_all(&errors, &engine.sources, Style { color: false, width: 100 }));
            errors[0].kind.exit_status()
        },
        |()| 0,
    );
    std::mem::forget(engine);
    ExitCode::from(status)
}

fn execute(engine: &mut Engine, command: &Command) -> Result<(), Errors> {
    let one = |error| vec![error];
    let run = |engine: &mut Engine, file: Result<File, Diagnostic>, wanted: fn(&Action) -> bool| {
        engine
            .load(file.map_err(one)?, &[])?
            .into_iter()
            .filter(wanted)
            .try_for_each(|action| engine.run(action))
            .map_err(one)
    };
    match command {
        Command::Run { file } => run(engine, Origin::named(file).read(), |_| true),
        Command::Test { file } => {
            run(engine, Origin::named(file).read(), |action| matches!(action, Action::Run { has_check: true, .. }))?;
            eprintln!("{} checks hold", engine.runtime.confirmed);
            Ok(())
        }
        Command::Judge { file } => {
            run(engine, Origin::named(file).read(), |_| false)?;
            run(engine, File::from_text("judge", "judge()"), |_| true)
        }
        Command::Eval { file, texts } => {
            file.iter().try_for_each(|file| engine.import(&Origin::named(file)))?;
            texts.iter().try_for_each(|text| run(engine, File::from_text("eval", text), |_| true))
        }
    }
}

//! The options that every command takes, and what they set up.

use std::io::{self, Read};
use std::time::Duration;

use anstream::AutoStream;
use anstream::stream::RawStream;
use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice};
use terminal_size::{Width, terminal_size_of};

use super::{progress, streams};
use crate::diagnostic::render::{Style, render_all};
use crate::diagnostic::{Diagnostic, Sources};
use crate::draw::Screen;
use crate::engine::{Engine, Settings};
use crate::limits::Stop;
use crate::strategy::{Shortcut, Strategy};
use crate::world::Host;

/// The width of output that does not go to a terminal.
const DEFAULT_WIDTH: usize = 100;

/// Stands for every shortcut.
const ALL: &str = "all";

/// The program itself takes a good part of this.
const LEAST_MEMORY: usize = 16 << 20;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Print one JSON value a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Print tables as CSV
    #[arg(long, global = true)]
    pub csv: bool,
    /// Report positions, tables, methods and times on stderr
    #[arg(long, global = true)]
    pub stats: bool,
    /// Start `random` from this seed [default: 0]
    #[arg(long, global = true, value_name = "N", value_parser = parse_seed, allow_hyphen_values = true)]
    pub seed: Option<u64>,
    /// Stop after this long, such as 10 or 0.5
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds, allow_hyphen_values = true)]
    pub timeout: Option<Duration>,
    /// Stop at this much memory, such as 512M or 2G [default: half of what is available]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size, allow_hyphen_values = true)]
    pub max_memory: Option<usize>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Use the reference evaluator in place of native code
    #[arg(long, global = true)]
    pub no_jit: bool,
    /// Solve without these shortcuts, which changes only the time that it takes
    #[arg(long, global = true, value_name = "SHORTCUTS", value_delimiter = ',', value_parser = shortcut_names())]
    pub without: Vec<String>,
    /// Take every shortcut as early as possible, to test them
    #[arg(long, global = true, hide = true)]
    pub eager: bool,
    /// When to use colour; `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

impl Options {
    pub fn settings(&self) -> Settings {
        Settings {
            no_jit: self.no_jit,
            strategy: Strategy::named(self.eager, |name| self.without.iter().any(|it| it == ALL || it == name)),
            seed: self.seed.unwrap_or(0),
            timeout: self.timeout,
            max_memory: self.max_memory,
            threads: self.threads.map(usize::from),
        }
    }

    /// An engine within these limits, whose work the progress line counts.
    pub fn engine(&self, stop: &Stop, host: Box<dyn Host>, input: Box<dyn Read + Send>) -> Engine {
        let mut engine = Engine::new(self.settings(), stop, host, input);
        engine.machine.budget.progress = progress::counter();
        engine
    }

    /// Shows errors on stderr, after whatever has been printed so far.
    pub fn report(&self, errors: &[Diagnostic], sources: &Sources) {
        streams::write_error(&self.render(errors, sources));
    }

    /// The text of errors, as stderr can show it.
    pub fn render(&self, errors: &[Diagnostic], sources: &Sources) -> String {
        let style = Style { color: self.uses_color(&io::stderr()), width: width(terminal_size_of(io::stderr())) };
        render_all(errors, sources, style)
    }

    /// What stdout can show.
    pub fn screen(&self) -> Screen {
        Screen { width: width(terminal_size_of(io::stdout())), color: !self.json && self.uses_color(&io::stdout()) }
    }

    fn uses_color(&self, stream: &impl RawStream) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => AutoStream::choice(stream) != anstream::ColorChoice::Never,
        }
    }
}

fn shortcut_names() -> PossibleValuesParser {
    PossibleValuesParser::new([ALL].into_iter().chain(Shortcut::ALL.map(Shortcut::name)))
}

fn width<T>(size: Option<(Width, T)>) -> usize {
    size.map_or(DEFAULT_WIDTH, |(Width(columns), _)| columns.into())
}

/// Any `int` is a seed, so that one program's output can seed another.
fn parse_seed(text: &str) -> Result<u64, &'static str> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned)).map_err(|_| "expected a whole number of 64 bits")
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    let seconds = seconds.ok_or("expected a number of seconds above 0, such as 10 or 0.5")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Units are powers of 1024, and a bare number counts bytes.
fn parse_size(text: &str) -> Result<usize, String> {
    let malformed = || "expected a size such as 512M or 2G".to_string();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let shift = match unit.trim_start().to_ascii_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 10,
        "M" | "MB" | "MIB" => 20,
        "G" | "GB" | "GIB" => 30,
        "T" | "TB" | "TIB" => 40,
        _ => return Err(malformed()),
    };
    let bytes = number.parse::<f64>().map_err(|_| malformed())? * (1u64 << shift) as f64;
    if bytes < LEAST_MEMORY as f64 {
        return Err(format!("{}, and at least {}M", malformed(), LEAST_MEMORY >> 20));
    }
    Ok((bytes as usize).min(isize::MAX as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_the_usual_units() {
        for text in ["512M", "512m", "512MB", "512 MiB", "0.5G", "524288K", "536870912"] {
            assert_eq!(parse_size(text), Ok(512 << 20), "{text}");
        }
        for text in ["", "M", "512", "0", "-1G", "1.2.3G", "2X", "1e9", "１G"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}

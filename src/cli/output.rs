//! Shows what a program prints, in the format that the options ask for.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use super::options::Options;
use super::streams;
use crate::data::Data;
use crate::diagnostic::Diagnostic;
use crate::draw::{self, Plot};
use crate::files::write_file;
use crate::runtime::{Event, Host};

/// The lines of the screen that a result may fill before it is cut short.
const MOST_LINES: usize = 20;

/// The host that writes to stdout. Clones share their state.
#[derive(Clone)]
pub struct Printer(Rc<State>);

struct State {
    options: Options,
    cuts_results: Cell<bool>,
    /// Kept between events, since a `judge` may print millions of short lines.
    line: RefCell<String>,
}

impl Printer {
    pub fn new(options: &Options) -> Printer {
        Printer(Rc::new(State { options: options.clone(), cuts_results: Cell::new(false), line: RefCell::default() }))
    }

    /// Sets whether long results are cut short, with a word that says so. It has an effect only on a terminal.
    pub fn cut_long_results(&self, cuts: bool) {
        self.0.cuts_results.set(cuts && io::stdout().is_terminal());
    }

    /// Writes text as it is. If the reader has closed the pipe, the process ends quietly.
    pub fn write(&self, text: &str) -> Result<(), Diagnostic> {
        streams::write(text)
    }

    /// Fails if this or any earlier write has failed.
    pub fn flush(&self) -> Result<(), Diagnostic> {
        streams::flush()
    }

    pub fn write_json(&self, value: &Json) -> Result<(), Diagnostic> {
        self.write(&format!("{value}\n"))
    }

    fn write_line(&self, items: &[Data]) -> Result<(), Diagnostic> {
        let mut line = self.0.line.borrow_mut();
        line.clear();
        for (index, item) in items.iter().enumerate() {
            line.push_str(if index == 0 { "" } else { " " });
            write!(line, "{item}").expect("a string accepts any text");
        }
        if self.0.options.json {
            return self.write_json(&line.as_str().into());
        }
        line.push('\n');
        self.write(&line)
    }

    fn save(&self, plot: &Plot, name: &str) -> Result<(), Diagnostic> {
        let path = Path::new(name);
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            let error = Diagnostic::new(format!("`plot` writes SVG, but the name `{name}` does not end in `.svg`"));
            return Err(error.help("for example: `to \"picture.svg\"`"));
        }
        // The name may be a link to stdout.
        self.flush()?;
        write_file(path, &plot.svg()).map_err(|error| Diagnostic::new(format!("cannot write `{name}`: {error}")))
    }
}

impl Host for Printer {
    fn show(&mut self, event: Event) -> Result<(), Diagnostic> {
        let options = &self.0.options;
        match event {
            Event::Result(data, shape) if options.json => self.write_json(&shape.write(&data)),
            Event::Result(data, _) if self.0.cuts_results.get() => {
                self.write(&cut_short(&data.to_string(), options.screen().width))
            }
            Event::Result(data, _) => self.write_line(&[data]),
            Event::Print(items) => self.write_line(&items),
            Event::Table(rows) if options.json => self.write(&draw::json(&rows)),
            Event::Table(rows) if options.csv => self.write(&draw::csv(&rows)),
            Event::Table(rows) => self.write(&draw::table(&rows, options.screen())),
            Event::Plot(plot, Some(name)) => self.save(&plot, &name),
            Event::Plot(plot, None) if options.json => {
                self.write_json(&plot.terminal(options.screen()).lines().collect())
            }
            Event::Plot(plot, None) => self.write(&plot.terminal(options.screen())),
            Event::Report(_, facts) if options.json => self.write_json(&facts),
            Event::Report(text, _) => self.write(&text),
        }
    }
}

/// The text as a line, or as much of it as fills a part of the screen and a line that tells how to see the rest.
fn cut_short(text: &str, width: usize) -> String {
    let (mut lines, mut column) = (0, 0);
    let overflows = |&(_, character): &(usize, char)| {
        column += 1;
        if character == '\n' || column >= width {
            (lines, column) = (lines + 1, 0);
        }
        lines >= MOST_LINES
    };
    match text.char_indices().find(overflows) {
        Some((end, _)) => {
            let (shown, rest) = text.split_at(end);
            format!("{shown}…\n(cut short: {} more characters; `print(_)` shows it all)\n", rest.chars().count())
        }
        None => format!("{text}\n"),
    }
}

//! The commands that print what is inside the binary: `list`, `show` and `completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use unicode_width::UnicodeWidthStr;

use super::arguments::Arguments;
use super::options::Options;
use super::output::Printer;
use crate::data::{Data, JsonShape};
use crate::diagnostic::Diagnostic;
use crate::draw::Rows;
use crate::load::{Bundled, all_bundled, bundled, no_such_game};
use crate::world::{Event, Host};

const COLUMNS: [&str; 4] = ["name", "source", "kind", "summary"];

/// A longer cell pushes the rest of its own line to the right, instead of widening every line.
const WIDEST_COLUMN: usize = 24;

/// A line for each game, and then for each library.
pub fn list(options: &Options) -> Result<(), Diagnostic> {
    let mut files = all_bundled();
    files.sort_by_key(|file| file.is_library);
    let cells = |file: &Bundled| [file.name, file.header("Source"), file.header("Kind"), file.header("Summary")];
    let (lines, mut printer) = (files.iter().map(cells), Printer::new(options));
    if options.json || options.csv {
        let rows = lines.map(|cells| cells.map(|cell| Data::Str(cell.into())).into()).collect();
        let (variables, shapes) = (COLUMNS.map(Into::into).into(), vec![JsonShape::Scalar; COLUMNS.len()]);
        printer.show(Event::Table(Rows { variables, expressions: Vec::new(), shapes, rows }))
    } else {
        printer.write(&aligned(&[COLUMNS].into_iter().chain(lines).collect::<Vec<_>>()))
    }
}

pub fn show(options: &Options, name: &str) -> Result<(), Diagnostic> {
    let file = bundled(name.strip_suffix(".game").unwrap_or(name)).ok_or_else(|| no_such_game(name))?;
    write_text(options, file.text)
}

pub fn completions(options: &Options, shell: Shell) -> Result<(), Diagnostic> {
    // clap_complete panics if a write fails, which one to memory cannot.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sprague", &mut script);
    write_text(options, &String::from_utf8_lossy(&script))
}

fn write_text(options: &Options, text: &str) -> Result<(), Diagnostic> {
    let printer = Printer::new(options);
    if options.json { printer.write_json(&text.into()) } else { printer.write(text) }
}

fn aligned(lines: &[[&str; 4]]) -> String {
    let widest = |column: usize| lines.iter().map(|cells| cells[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let (widths, mut text) = ([0, 1, 2].map(widest), String::new());
    for cells in lines {
        let (mut line, mut end) = (String::new(), 0);
        for (cell, width) in cells.iter().zip(widths) {
            line += cell;
            end += width + 2;
            line += &" ".repeat(end.saturating_sub(line.width()).max(2));
        }
        text += &format!("{line}{}\n", cells[3]);
    }
    text
}

//! What a program shows to the world. The terminal and files are the host's business.

use crate::data::{Data, JsonShape};
use crate::diagnostic::Diagnostic;
use crate::draw::{Plot, Rows};

pub enum Event {
    /// The value of an outermost expression statement.
    Result(Data, JsonShape),
    /// The arguments of one `print`.
    Print(Vec<Data>),
    /// Those of one `eprint`.
    PrintError(Vec<Data>),
    Table(Rows),
    /// A picture, and the file that it is for, if it is not for the screen.
    Plot(Box<Plot>, Option<String>),
    /// The lines of a `guess` or an `explain`, and the same facts for `--json`.
    Report(String, serde_json::Value),
}

pub trait Host {
    /// An error ends the program.
    fn show(&mut self, event: Event) -> Result<(), Diagnostic>;
}

/// Shows nothing, and writes no picture.
pub struct Silent;

impl Host for Silent {
    fn show(&mut self, _: Event) -> Result<(), Diagnostic> {
        Ok(())
    }
}

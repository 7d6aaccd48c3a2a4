//! Writes a program's `judge`, and all that it uses, as one C++17 file.
//!
//! Wherever the program runs without an error, the file prints the same. It is made from the typed tree, so it keeps
//! the program's names and shape. The user's definitions are static members of one `struct`, where they may come in any
//! order and hide nothing of the standard library. Before it come the parts of [`runtime`] that they need.

mod builtins;
mod calls;
mod code;
mod comparisons;
mod definitions;
mod effects;
mod expressions;
mod loops;
mod names;
mod places;
mod program;
mod runtime;
mod statements;
mod writer;

use self::program::Program;
use self::runtime::Helpers;
use crate::check::tree::DefinitionId;
use crate::diagnostic::Diagnostic;
use crate::front::Module;
use crate::ir;
use crate::lower::Lowered;

const HEADING: &str = "// Written by `sprague export`, in C++17.";

/// The module must be a whole program, and have been lowered to `code`.
pub fn cpp(module: &Module, lowered: &Lowered, code: &ir::Program, judge: DefinitionId) -> Result<String, Diagnostic> {
    let (program, mut helpers) = (Program::new(module, lowered, code), Helpers::default());
    // The helpers decide which names are free and whether labels are computed, and labels may need more helpers.
    loop {
        let solution = definitions::solution(&program, &helpers, judge)?;
        let needed = helpers.with(solution.helpers.iter().copied());
        if needed == helpers {
            let body = format!("{}{}", helpers.text(), solution.text);
            return Ok(format!(
                "{HEADING}\n{}using namespace std;\nusing ll = long long;\n\n{body}",
                runtime::includes(&body)
            ));
        }
        helpers = needed;
    }
}

//! Runs the user's text editor.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::diagnostic::Diagnostic;

/// Opens `file` and waits. An editor that is not on a terminal gets no input, which holds the REPL's entries.
pub fn edit(file: &Path, is_on_terminal: bool) -> Result<(), Diagnostic> {
    let mut chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let usual = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = chosen.find(|editor| !editor.trim().is_empty()).unwrap_or(usual.into());
    let cannot_start = |cause: String| {
        Diagnostic::new(format!("cannot start `{editor}`: {cause}")).help("set VISUAL or EDITOR to your editor")
    };
    let mut command = command(&editor).map_err(cannot_start)?;
    if !is_on_terminal {
        command.stdin(Stdio::null());
    }
    // A relative path must not be taken for an option.
    match command.arg(Path::new(".").join(file)).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Diagnostic::new(format!("`{editor}` failed ({status}), so nothing was loaded"))),
        Err(error) => Err(cannot_start(error.to_string())),
    }
}

/// The text is the path of a program, or words as a shell would split them, as in `code --wait`.
fn command(editor: &str) -> Result<Command, String> {
    let words = if Path::new(editor).is_file() {
        vec![editor.into()]
    } else {
        // On Windows a backslash is part of a path, and escapes nothing.
        let text = if cfg!(windows) { editor.replace('\\', r"\\") } else { editor.into() };
        shell_words::split(&text).map_err(|error| error.to_string())?
    };
    let (program, arguments) = words.split_first().ok_or("it names no program")?;
    // `Command` alone would find `code.exe` but not `code.cmd`.
    let mut command = Command::new(which::which(program).map_err(|_| "there is no such program")?);
    command.args(arguments);
    Ok(command)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_editor_is_split_as_by_a_shell() {
        let editor = command("sh -c 'exit 0' two\\ words").unwrap();
        assert_eq!(editor.get_args().collect::<Vec<_>>(), ["-c", "exit 0", "two words"]);
        for mistake in ["sh 'open", "no-such-editor --wait", "# nothing"] {
            assert!(command(mistake).is_err(), "{mistake}");
        }
    }
}

//! What the REPL wrote opens whole, and gives the answers that it gave.

use crate::common::{BACK_ENDS, Folder};

/// Written by `:save`. It imports `RULES`.
const SAVED: &str = include_str!("kept/saved.game");
const RULES: &str = include_str!("kept/rules.game");

/// Questions about each name in the file, and the answers of the session that saved it.
const QUESTIONS: &str = include_str!("kept/saved.in");
const ANSWERS: &str = include_str!("kept/saved.out");

#[test]
fn a_saved_file_loads_and_runs() {
    let program = format!("{SAVED}{QUESTIONS}");
    let folder = Folder::with(&[("saved.game", SAVED), ("rules.game", RULES), ("program.game", &program)]);
    let answers: Vec<&str> = ANSWERS.lines().collect();
    for flags in BACK_ENDS {
        for (command, input) in [(["repl", "saved.game"], QUESTIONS), (["run", "program.game"], "")] {
            let output = folder.run(&[flags, &command].concat(), input).success();
            assert_eq!(output.lines().collect::<Vec<_>>(), answers, "{flags:?} {command:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_history_is_recalled_and_kept() {
    use crate::common::terminal::Terminal;

    // For each entry, a piece of it to find with Ctrl-R, and its answer.
    let entries = [
        ("kayles", "6"),
        ("game pile", "3"),
        ("backslash", "5"),
        ("misère", "è"),
        (":type", "position"),
        ("best(", "[pile(4)]"),
    ];
    let folder = Folder::with(&[("state/history", include_str!("kept/history"))]);
    // The second session finds the entries in the file as the first has left it.
    for session in 0..2 {
        let (mut terminal, _) = Terminal::start(folder.0.path(), &[]);
        for (search, answer) in entries {
            // The pseudo-terminal's reader makes a character of each byte.
            let answer: String = answer.bytes().map(char::from).collect();
            assert_eq!(terminal.enter(&format!("\x12{search}")), answer, "session {session}");
        }
        terminal.press("\x04");
        assert_eq!(terminal.status(), 0);
    }
    assert!(folder.read("state/history").starts_with(include_str!("kept/history")));
}

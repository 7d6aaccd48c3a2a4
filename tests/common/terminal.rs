//! Runs the binary on a pseudo-terminal. Every step waits for what the binary writes, and never for the clock.

use std::path::Path;
use std::process::Command;

use rexpect::process::WaitStatus;
use rexpect::session::PtySession;

/// The line editor writes this, to turn on bracketed paste, once it has taken over the terminal.
const READY: &str = "\x1b[?2004h";
/// It writes this when it has accepted a line.
const ACCEPTED: &str = "\x1b[?2004l";

pub struct Terminal(pub PtySession);

impl Terminal {
    /// Starts in `folder`, which also holds the history. The result includes what came before the first prompt.
    pub fn start(folder: &Path, arguments: &[&str]) -> (Terminal, String) {
        let mut command = Command::new(super::BINARY);
        command.args(arguments).current_dir(folder).env("SPRAGUE_HISTORY", folder.join("state/history"));
        Terminal::run(command)
    }

    /// The same for a command that has been set up.
    pub fn run(mut command: Command) -> (Terminal, String) {
        super::heed_ctrl_c();
        command.env("TERM", "xterm").env("NO_COLOR", "1");
        let mut terminal = Terminal(rexpect::session::spawn_command(command, Some(120_000)).unwrap());
        let greeting = terminal.prompt();
        (terminal, greeting)
    }

    pub fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap().replace('\r', "")
    }

    /// Waits for the next prompt, and gives what was written before it.
    #[track_caller]
    pub fn prompt(&mut self) -> String {
        self.expect(READY)
    }

    /// Types keys and Enter, and gives the answer.
    #[track_caller]
    pub fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.expect(ACCEPTED);
        // A slow machine may have drawn the progress line, and erased it.
        self.prompt().rsplit("\x1b[2K").next().unwrap().trim().into()
    }

    /// Waits for the end of the process, and gives its exit status.
    #[track_caller]
    pub fn status(mut self) -> i32 {
        self.0.exp_eof().unwrap();
        match self.0.process().wait().unwrap() {
            WaitStatus::Exited(_, status) => status,
            other => panic!("the process ended with {other:?}"),
        }
    }
}

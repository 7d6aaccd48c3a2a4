//! Where entries and moves come from: a line editor on a terminal, or else piped input.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use etcetera::BaseStrategy;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, ColorMode, CompletionType, Config, Editor, EventHandler, KeyCode, KeyEvent, Modifiers};

use super::editing::{Assistant, Indenter};
use super::piped::Piped;
use crate::cli::options::Options;
use crate::cli::streams;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::limits::Stop;

const HISTORY_SIZE: usize = 10_000;

pub enum Console {
    Terminal(Box<Terminal>),
    Piped(Piped),
}

pub struct Terminal {
    editor: Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
    stop: Stop,
    has_failed: bool,
}

pub enum Reply {
    Text(String),
    Interrupted,
    End,
}

impl Console {
    pub fn new(options: &Options, stop: &Stop, keeps_history: bool) -> Console {
        let terminal = io::stdin().is_terminal().then(|| Terminal::new(options, stop, keeps_history).ok()).flatten();
        terminal.map_or_else(|| Console::Piped(Piped::new(stop)), |terminal| Console::Terminal(terminal.into()))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Console::Terminal(_))
    }

    /// A whole entry, and the number of lines of piped input before it.
    pub fn entry(&mut self, engine: &Engine) -> Result<(Reply, usize), Diagnostic> {
        let terminal = match self {
            Console::Piped(piped) => return piped.entry(),
            Console::Terminal(terminal) => terminal,
        };
        terminal.editor.helper_mut().into_iter().for_each(|assistant| assistant.expect_entry(engine));
        let reply = terminal.read(">>> ")?;
        if let Reply::Text(text) = &reply {
            terminal.remember(text);
        }
        Ok((reply, 0))
    }

    /// One line that is not a piece of program. Only a terminal shows the prompt.
    pub fn line(&mut self, prompt: &str) -> Result<Reply, Diagnostic> {
        match self {
            Console::Piped(piped) => piped.line(),
            Console::Terminal(terminal) => {
                terminal.editor.helper_mut().into_iter().for_each(Assistant::expect_line);
                terminal.read(prompt)
            }
        }
    }
}

impl Terminal {
    fn new(options: &Options, stop: &Stop, keeps_history: bool) -> rustyline::Result<Terminal> {
        let config = Config::builder()
            .max_history_size(HISTORY_SIZE)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if options.screen().color { ColorMode::Forced } else { ColorMode::Disabled })
            // Where results go to a file, the prompt must not follow them there.
            .behavior(if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm });
        let mut editor = Editor::with_config(config.build())?;
        let assistant = Assistant::default();
        for key in [KeyCode::Enter, KeyCode::Char('}')] {
            let indenter = Box::new(Indenter::new(&assistant));
            editor.bind_sequence(KeyEvent(key, Modifiers::NONE), EventHandler::Conditional(indenter));
        }
        editor.set_helper(Some(assistant));
        let history = if keeps_history { history_file() } else { None };
        if let Some(path) = history.as_ref().filter(|path| path.is_file()) {
            // The REPL works without a history.
            let _ = editor.load_history(path);
        }
        Ok(Terminal { editor, history, stop: stop.clone(), has_failed: false })
    }

    fn read(&mut self, prompt: &str) -> Result<Reply, Diagnostic> {
        if self.has_failed {
            return Ok(Reply::End);
        }
        // A failure to write is reported by the next write.
        let _ = streams::flush();
        let result = self.editor.readline(prompt);
        // A Ctrl-C from before this line was not meant for it.
        self.stop.clear();
        match result {
            Ok(text) => Ok(Reply::Text(text)),
            Err(ReadlineError::Interrupted) => Ok(Reply::Interrupted),
            Err(ReadlineError::Eof) => Ok(Reply::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Err(Diagnostic::new("the terminal sent text that is not UTF-8").help("set its encoding to UTF-8"))
            }
            Err(error) => {
                self.has_failed = true;
                Err(Diagnostic::new(format!("cannot read from the terminal: {error}")))
            }
        }
    }

    /// Adds an entry to the file at once, so that it survives whatever ends the process.
    fn remember(&mut self, text: &str) {
        if self.editor.add_history_entry(text.trim_end()).is_ok_and(|is_new| is_new)
            && let Some(path) = &self.history
        {
            // The REPL works without a history, so a failure to keep it is not worth a word after every entry.
            let _ = path.parent().map(std::fs::create_dir_all);
            if !path.exists() || path.is_file() {
                let _ = self.editor.append_history(path);
            }
        }
    }
}

/// `SPRAGUE_HISTORY`, where an empty value means none, or else a file in the user's state folder.
fn history_file() -> Option<PathBuf> {
    if let Some(path) = std::env::var_os("SPRAGUE_HISTORY") {
        return (!path.is_empty()).then(|| path.into());
    }
    let file_in = |folder: PathBuf| folder.join("sprague").join("history");
    // Release 0.1 took the first of these variables on every system, and a history that it left stays in use.
    let mut named = ["XDG_STATE_HOME", "LOCALAPPDATA"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    named.find(|folder| folder.is_absolute()).map(file_in).filter(|file| file.is_file()).or_else(|| {
        let folders = etcetera::choose_base_strategy().ok()?;
        // Windows has no state folder, and its cache folder is the local application data.
        Some(file_in(folders.state_dir().unwrap_or_else(|| folders.cache_dir())))
    })
}

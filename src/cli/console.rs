//! Where entries and moves come from: a line editor on a terminal, or else piped input.

mod assistant;
mod editing;
mod piped;

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use etcetera::BaseStrategy;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, ColorMode, CompletionType, Config, Editor, EventHandler, KeyCode, KeyEvent, Modifiers};

pub use self::assistant::Vocabulary;
use self::editing::{Helper, Indenter};
use self::piped::Piped;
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
    editor: Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
    stop: Stop,
    has_failed: bool,
}

pub enum Reply {
    Text(String),
    Interrupted,
    End,
}

/// The input of a program whose stdin is taken by entries or moves.
pub struct NoInput;

impl Read for NoInput {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("stdin holds what you type here; give a program its input with `sprague judge FILE`"))
    }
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
    pub fn entry(&mut self, engine: &Engine, vocabulary: Vocabulary) -> Result<(Reply, usize), Diagnostic> {
        let terminal = match self {
            Console::Piped(piped) => return piped.entry(),
            Console::Terminal(terminal) => terminal,
        };
        terminal.editor.helper_mut().into_iter().for_each(|helper| helper.expect_entry(engine, vocabulary));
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
                terminal.editor.helper_mut().into_iter().for_each(Helper::expect_line);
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
        let helper = Helper::default();
        for key in [KeyCode::Enter, KeyCode::Char('}')] {
            let indenter = Box::new(Indenter::new(&helper));
            editor.bind_sequence(KeyEvent(key, Modifiers::NONE), EventHandler::Conditional(indenter));
        }
        editor.set_helper(Some(helper));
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

/// The path that an argument names. It may be in quotes, and start with `~/`.
pub fn path(argument: &str) -> PathBuf {
    let unquoted = ['"', '\''].into_iter().find_map(|quote| argument.strip_prefix(quote)?.strip_suffix(quote));
    let text = unquoted.unwrap_or(argument);
    text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| text.into())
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

//! The file's side of a stress test: its `generate`, its brute force and its `accepts`.
//!
//! Each call sees the program as a new process would. The engine, and what it has solved, is kept between calls only
//! if no top-level variable could carry anything over.

use std::cell::RefCell;
use std::io::{self, Cursor};
use std::path::Path;
use std::rc::Rc;

use super::{MOST_SHOWN, excerpt};
use crate::check::tree::VariableId;
use crate::check::{ScopeId, Signature};
use crate::cli::options::Options;
use crate::cli::programs::{origin, read};
use crate::data::Data;
use crate::diagnostic::{Diagnostic, ErrorKind, Sources};
use crate::engine::{Action, Engine, Errors};
use crate::input::Input;
use crate::ir::Type;
use crate::limits::Stop;
use crate::load::File;
use crate::session;
use crate::syntax::ast::DefinitionKind;
use crate::world::{Event, Host, Random};

/// An engine holds the text of each call of `accepts`, so it is replaced once it has been given this many bytes.
const MOST_TEXT: usize = 4 << 20;

/// One input, and the random choices that made it.
#[derive(Clone)]
pub struct Case {
    pub input: String,
    pub choices: Vec<u64>,
}

pub struct Problem<'a> {
    options: &'a Options,
    stop: &'a Stop,
    file: File,
    engine: Engine,
    output: Rc<RefCell<String>>,
    /// `generate`, and the function that answers.
    functions: Vec<(&'static str, Vec<Action>)>,
    has_accepts: bool,
    has_state: bool,
    has_run: bool,
    text_given: usize,
}

/// Keeps what a program prints.
struct Recorder(Rc<RefCell<String>>, Options);

impl Host for Recorder {
    fn show(&mut self, event: Event) -> Result<(), Diagnostic> {
        session::show(event, || self.1.screen(), &mut self.0.borrow_mut())
    }
}

impl Case {
    /// What shrinking makes less.
    pub fn size(&self) -> (usize, usize, &[u64]) {
        (self.input.split_ascii_whitespace().count(), self.choices.len(), &self.choices)
    }
}

impl<'a> Problem<'a> {
    pub fn new(options: &'a Options, stop: &'a Stop, path: &Path) -> Result<Problem<'a>, Errors> {
        let (file, output) = (read(&origin(path))?, Rc::default());
        Ok(Problem {
            engine: start(options, stop, &output),
            options,
            stop,
            file,
            output,
            functions: Vec::new(),
            has_accepts: false,
            has_state: false,
            has_run: false,
            text_given: 0,
        })
    }

    pub fn sources(&self) -> &Sources {
        &self.engine.sources
    }

    /// Checks the file, and finds its functions.
    pub fn load(&mut self) -> Result<(), Errors> {
        self.engine.load(self.file.clone(), &[])?;
        let checker = self.engine.environment().checker().clone();
        let find =
            |name| Ok::<_, Diagnostic>(checker.find_call(ScopeId::MAIN, name)?.map(|id| &checker.definitions[id.0]));
        let missing = |what, help| Diagnostic::new(format!("`{}` has no {what}", self.file.origin.name())).help(help);
        let generate = find("generate")?.ok_or_else(|| {
            missing("`fn generate()`", "write one that prints a small input: `fn generate() { print(random(1..=20)) }`")
        })?;
        let (name, answer) = match (find("brute_force")?, find("judge")?) {
            (Some(brute_force), _) => ("brute_force", brute_force),
            (None, Some(judge)) => ("judge", judge),
            (None, None) => {
                let help = "write one that reads an input and prints the right answer";
                return Err(missing("`fn brute_force()` or `fn judge()`", help).into());
            }
        };
        for function in [generate, answer] {
            let is_plain = function.kind == DefinitionKind::Function && function.parameters.is_empty();
            require(function, is_plain, "a plain `fn` without parameters")?;
        }
        if let Some(accepts) = find("accepts")? {
            let takes_texts = accepts.parameters.iter().map(|it| (&it.ty, it.is_var)).eq([(&Type::Str, false); 3]);
            let form = "`fn accepts(input: str, expected: str, got: str) -> bool`";
            require(accepts, takes_texts && accepts.result == Type::Bool, form).map_err(|error| {
                error.note(format!("it is `{accepts}`")).help("write out the types of its parameters")
            })?;
            self.has_accepts = true;
        }
        let mut variables = checker.variables.iter().zip(0..);
        self.has_state = variables.any(|(it, id)| it.is_var || !checker.is_repeatable(VariableId(id)));
        self.functions.clear();
        for name in ["generate", name] {
            let call = self.engine.load(File::from_text("<stress>", &format!("{name}()"))?, &[])?;
            self.functions.push((name, call));
        }
        Ok(())
    }

    pub fn generate(&mut self, random: Random) -> Result<Case, Errors> {
        let input = self.call(0, "", random)?;
        Ok(Case { input, choices: self.engine.world.borrow_mut().random.take_record() })
    }

    /// The output that is expected.
    pub fn answer(&mut self, input: &str) -> Result<String, Errors> {
        self.call(1, input, self.usual_random()).map_err(|errors| noting(errors, "input", input))
    }

    /// What the file's `accepts` says, if it has one.
    pub fn accepts(&mut self, input: &str, expected: &str, got: &str) -> Result<Option<bool>, Errors> {
        if !self.has_accepts {
            return Ok(None);
        }
        self.prepare(input, self.usual_random())?;
        let call = format!("accepts{}", Data::Tuple([input, expected, got].map(|it| Data::Str(it.into())).into()));
        self.text_given += call.len();
        let verdict = self
            .engine
            .evaluate(File::from_text("<stress>", &call)?)
            .map_err(|errors| noting(noting(blaming(errors, "accepts"), "input", input), "command's output", got))?;
        Ok(Some(verdict.1[0] != 0))
    }

    fn usual_random(&self) -> Random {
        Random::new(self.engine.settings.seed)
    }

    /// What one of the functions prints.
    fn call(&mut self, function: usize, input: &str, random: Random) -> Result<String, Errors> {
        self.prepare(input, random)?;
        let (name, actions) = &self.functions[function];
        let result = actions.iter().try_for_each(|&action| self.engine.run(action));
        match result {
            Err(error) if error.kind != ErrorKind::Exit(0) => Err(blaming(error.into(), name)),
            _ => Ok(self.output.take()),
        }
    }

    fn prepare(&mut self, input: &str, random: Random) -> Result<(), Errors> {
        let is_full = self.text_given > MOST_TEXT || self.stop.allowance() < self.stop.memory_limit() / 2;
        if std::mem::replace(&mut self.has_run, true) && (self.has_state || is_full) {
            (self.engine, self.text_given) = (start(self.options, self.stop, &self.output), 0);
            self.load()?;
        }
        self.output.take();
        let mut world = self.engine.world.borrow_mut();
        world.input = Input::new(Box::new(Cursor::new(input.to_string())), self.stop.clone());
        world.random = random;
        Ok(())
    }
}

fn start(options: &Options, stop: &Stop, output: &Rc<RefCell<String>>) -> Engine {
    options.engine(stop, Box::new(Recorder(output.clone(), options.clone())), Box::new(io::empty()))
}

fn require(function: &Signature, is_fit: bool, form: &str) -> Result<(), Diagnostic> {
    if is_fit { Ok(()) } else { Err(Diagnostic::new(format!("`{}` must be {form}", function.name)).at(function.span)) }
}

/// Says whose mistake an error is. A failed `check` there is no verdict on the command, so it loses its status.
fn blaming(mut errors: Errors, function: &str) -> Errors {
    let error = &mut errors[0];
    if matches!(error.kind, ErrorKind::Limit | ErrorKind::Interrupted) {
        error.notes.push(format!("`{function}` was running"));
    } else {
        (error.kind, error.message) = (ErrorKind::Invalid, format!("`{function}` failed: {}", error.message));
    }
    errors
}

fn noting(mut errors: Errors, what: &str, text: &str) -> Errors {
    errors[0].notes.push(format!("the {what} was:\n{}", excerpt(text.trim_end(), MOST_SHOWN)));
    errors
}

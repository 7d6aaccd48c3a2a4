//! The commands of the REPL, which start with a colon.

use std::path::Path;

use super::{Command, Repl, editor, help, refusal, saving};
use crate::check::ScopeId;
use crate::cli::console::{Reply, path};
use crate::cli::{play, stats};
use crate::data::Side;
use crate::diagnostic::Diagnostic;
use crate::engine::Errors;
use crate::front::DeclarationKind;
use crate::load::{File, Origin};
use crate::platform::files;

type Result<T = ()> = std::result::Result<T, Errors>;

const fn command(
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    run: fn(&mut Repl, &str) -> Result,
) -> Command {
    Command { name, arguments, help, run }
}

/// A command may be shortened, and then means the first that fits.
pub(super) static COMMANDS: [Command; 10] = [
    command("help", "[NAME]", "this screen, or help on a name", |repl, name| {
        repl.say(&help::about(&repl.engine, &COMMANDS, name)?)
    }),
    command("load", "FILE", "take over the definitions of a file or a bundled game", |repl, file| {
        repl.load(Origin::named(&path(file)))
    }),
    command("reload", "", "read the loaded and imported files again", |repl, _| repl.reload()),
    command("edit", "[FILE]", "edit a file, or the definitions so far, and load the result", |repl, file| {
        repl.edit(file)
    }),
    command("save", "FILE", "write the definitions and variables to a .game file", |repl, file| repl.save(file)),
    command("list", "", "show the definitions and variables", |repl, _| repl.list()),
    command("type", "EXPR", "show a type, without running anything", |repl, text| {
        let ty = repl.engine.type_of(File::from_text("<type>", text)?)?;
        repl.say(&ty.to_string())
    }),
    command("stats", "", "show what has been solved, and how", |repl, _| {
        repl.say(&stats::text(&repl.engine.machine.stats(), repl.elapsed))
    }),
    command("play", "EXPR [--second] [--side right]", "play against the solver", |repl, text| repl.play(text)),
    command("quit", "", "leave; so does Ctrl-D", |repl, text| repl.quit(text)),
];

impl Repl<'_> {
    /// Carries out a command, which is given without its colon.
    pub(super) fn command(&mut self, text: &str) -> Result {
        let (name, argument) =
            text.split_once(char::is_whitespace).map_or((text, ""), |(name, rest)| (name, rest.trim()));
        let name = match name {
            "exit" => "quit",
            "?" => "help",
            name => name,
        };
        let Some(command) = COMMANDS.iter().find(|command| command.name.starts_with(name)) else {
            let names = COMMANDS.each_ref().map(|command| format!(":{}", command.name));
            let error = Diagnostic::new(format!("there is no command `:{name}`")).help("`:help` lists the commands");
            return Err(vec![error.suggest(&format!(":{name}"), names.iter().map(String::as_str))]);
        };
        let usage = format!("`:{} {}`: {}", command.name, command.arguments, command.help);
        match (command.arguments, argument) {
            ("", "") => (command.run)(self, argument),
            ("", _) => Err(vec![Diagnostic::new(format!("`:{}` takes no argument", command.name))]),
            (wanted, "") if !wanted.starts_with('[') => {
                Err(refusal(format!("`:{}` needs an argument", command.name), usage))
            }
            _ => (command.run)(self, argument),
        }
    }

    pub(super) fn quit(&mut self, _: &str) -> Result {
        self.has_ended = true;
        Ok(())
    }

    /// A file with a mistake in it is remembered too, so that `:edit` and `:reload` can mend it.
    pub(super) fn load(&mut self, origin: Origin) -> Result {
        origin.read()?;
        let identity = origin.identity();
        self.files.retain(|file| {
            file.identity() != identity
                && self
                    .engine
                    .environment()
                    .declarations()
                    .iter()
                    .any(|declaration| declaration.from == Some(file.identity()))
        });
        self.files.push(origin.clone());
        self.timed(|engine| engine.adopt(std::slice::from_ref(&origin), false))?;
        let loaded = self
            .engine
            .environment()
            .declarations()
            .iter()
            .filter(|declaration| declaration.from.as_ref() == Some(&identity));
        let names: Vec<&str> = loaded
            .flat_map(|declaration| {
                if let DeclarationKind::Definition(it) = &declaration.kind {
                    vec![it.name.text.as_str()]
                } else {
                    declaration.variables()
                }
            })
            .collect();
        let names =
            if names.is_empty() { "no definitions".into() } else { crate::draw::shortened(&names.join(", "), 200) };
        self.remark(&format!("Loaded {}: {names}", origin.name()));
        Ok(())
    }

    fn reload(&mut self) -> Result {
        if self.files.is_empty() && self.engine.environment().checker().scope(ScopeId::MAIN).imports.is_empty() {
            return Err(refusal("no file has been loaded or imported", "load one with `:load FILE`"));
        }
        let files = self.files.clone();
        self.timed(|engine| engine.adopt(&files, false))?;
        let names: Vec<String> = files.iter().map(Origin::name).collect();
        self.remark(&format!("Reloaded {}", if names.is_empty() { "the imports".into() } else { names.join(", ") }));
        Ok(())
    }

    fn edit(&mut self, file: &str) -> Result {
        let latest = self
            .files
            .iter()
            .rev()
            .find_map(|file| if let Origin::Path(path) = file { Some(path.clone()) } else { None });
        if let Some(path) = if file.is_empty() { latest } else { Some(path(file)) } {
            self.run_editor(&path)?;
            return self.load(Origin::Path(path));
        }
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                let file = tempfile::Builder::new().prefix("sprague-").suffix(".game").tempfile();
                let draft = file.map_err(|error| cannot_write(&std::env::temp_dir(), &error))?.into_temp_path();
                let text = saving::program(&mut self.engine, &draft)?;
                files::write(&draft, &text).map_err(|error| cannot_write(&draft, &error))?;
                draft
            }
        };
        self.run_editor(&draft)?;
        let origin = Origin::Path(draft.to_path_buf());
        let Err(mut errors) = self.timed(|engine| engine.adopt(&[origin], true)) else {
            self.files.clear();
            return Ok(());
        };
        self.draft = Some(draft);
        errors.last_mut().into_iter().for_each(|error| error.notes.push("`:edit` takes you back to this text".into()));
        Err(errors)
    }

    fn run_editor(&self, file: &Path) -> Result {
        let edited = editor::edit(file, self.console.is_terminal());
        // Ctrl-C in the editor reaches this process too.
        self.engine.machine.stop.clear();
        Ok(edited?)
    }

    fn save(&mut self, file: &str) -> Result {
        let mut path = path(file);
        if path.extension().is_none() && !path.exists() {
            path.set_extension("game");
        }
        let (name, text) = (path.display(), saving::program(&mut self.engine, &path)?);
        saving::verify(&self.engine, &path, &text)?;
        if path.is_file() {
            if !self.console.is_terminal() {
                return Err(refusal(
                    format!("`{name}` exists, and piped input cannot be asked about it"),
                    "choose another name, or remove the file first",
                ));
            }
            let reply = self.console.line(&format!("{name} exists. Overwrite it? [y/N] "))?;
            if !matches!(reply, Reply::Text(answer) if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")) {
                self.remark("Nothing was saved.");
                return Ok(());
            }
        }
        files::write(&path, &text).map_err(|error| cannot_write(&path, &error))?;
        self.remark(&format!("Saved {name}"));
        Ok(())
    }

    fn list(&mut self) -> Result {
        if self.engine.environment().declarations().is_empty() {
            self.remark("Nothing has been defined yet.");
            return Ok(());
        }
        self.say(&saving::listing(&self.engine))
    }

    fn play(&mut self, mut text: &str) -> Result {
        let (mut side, mut solver_first) = (None, false);
        loop {
            let named = |side: Side| {
                let rest = text.strip_suffix(&side.to_string())?.trim_end().trim_end_matches('=');
                Some((rest.strip_suffix("--side")?.trim_end(), side))
            };
            if let Some((rest, chosen)) = named(Side::Left).or_else(|| named(Side::Right)) {
                (text, side) = (rest, Some(chosen));
            } else if let Some(rest) = text.strip_suffix("--second") {
                (text, solver_first) = (rest.trim_end(), true);
            } else {
                return play::play(self.options, &mut self.engine, &mut self.console, text, side, solver_first);
            }
        }
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Errors {
    vec![Diagnostic::new(format!("cannot write `{}`: {error}", path.display()))]
}

//! The solvers against answers found without them: a theory-free search of random games, published values, and the
//! evaluator with no shortcuts.

mod batches;
mod boards;
mod budgets;
mod compounds;
mod data;
mod kinds;
mod known_values;
mod misere;
mod oracle;
mod patches;
mod plan;
mod repeats;
mod rewrites;
mod rules;
mod search;
mod sharing;
mod shortcuts;
mod tokens;

use sprague::{Data, Error, Options, Session};

/// `PROPERTY_ROUNDS=20` tries twenty times as many games.
fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("PROPERTY_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

fn eager() -> Options {
    Options::new().strategy(true, &["threads"])
}

fn pick<'a>(random: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// The evaluator with no shortcuts.
fn plain() -> Options {
    Options::new().jit(false).shortcuts(false)
}

/// One program, loaded in several sessions that must agree.
struct Sessions {
    sessions: Vec<Session>,
    source: String,
}

impl Sessions {
    /// Both back ends, as users have them.
    fn new(source: &str) -> Sessions {
        Sessions::with([Options::new(), Options::new().jit(false)], source)
    }

    /// Native code, as users have it and eager, against the evaluator with only the theory of sums.
    fn against_plain(source: &str) -> Sessions {
        let names = Session::new().shortcuts().into_iter().map(|(name, _)| name);
        let theory = ["nim", "xor", "smith", "values", "misere", "jia", "suspense"];
        let off: Vec<&str> = names.filter(|name| !theory.contains(name)).collect();
        Sessions::with([Options::new(), eager(), Options::new().jit(false).strategy(false, &off)], source)
    }

    fn with(options: impl IntoIterator<Item = Options>, source: &str) -> Sessions {
        let sessions = options.into_iter().map(Session::with_options).collect();
        let mut all = Sessions { sessions, source: source.into() };
        all.all(source);
        all
    }

    /// The results of each session.
    fn each(&mut self, text: &str) -> Vec<Vec<Data>> {
        let expect = |(index, result): (usize, Result<_, Error>)| {
            result.unwrap_or_else(|error| panic!("{}\n{text}\nin session {index}: {error}", self.source))
        };
        self.sessions.iter_mut().map(|session| session.eval(text)).enumerate().map(expect).collect()
    }

    /// The results, on which the sessions must agree.
    fn all(&mut self, text: &str) -> Vec<Data> {
        let mut results = self.each(text);
        for (index, result) in results.iter().enumerate() {
            assert_eq!(*result, results[0], "session {index} differs on {text} in\n{}", self.source);
        }
        results.swap_remove(0)
    }

    /// Whether all give the same results. If not, all must give the same error.
    fn agree_or_fail(&mut self, text: &str) -> bool {
        let cause = |error: Error| error.to_string().lines().take(5).collect::<String>();
        let results: Vec<_> = self.sessions.iter_mut().map(|session| session.eval(text).map_err(cause)).collect();
        assert!(results.iter().all(|it| *it == results[0]), "{text} gave {results:#?} in\n{}", self.source);
        results[0].is_ok()
    }

    /// Whether the eager session of [`Sessions::against_plain`] has taken a shortcut.
    fn has_taken(&self, shortcut: &str) -> bool {
        self.sessions[1].shortcuts().contains(&(shortcut, true))
    }

    fn one(&mut self, text: &str) -> Data {
        self.all(text).remove(0)
    }

    fn expect(&mut self, text: &str, expected: impl ToString) {
        assert_eq!(self.one(text).to_string(), expected.to_string(), "{text} in\n{}", self.source);
    }

    /// All must refuse, with a diagnostic that has this fragment.
    fn refuses(&mut self, text: &str, fragment: &str) {
        for session in &mut self.sessions {
            let error = session.eval(text).expect_err(text).to_string();
            assert!(error.contains(fragment), "{text} gave\n{error}\nin\n{}", self.source);
        }
    }
}

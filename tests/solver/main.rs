//! The solvers against answers found without them: a theory-free search of random games, published values, and the
//! plain evaluator.

mod kinds;
mod known_values;
mod oracle;
mod rules;
mod sharing;
mod shortcuts;

use sprague::{Data, Error, Options, Session};

/// One program, loaded on both back ends.
struct Both {
    sessions: [Session; 2],
    source: String,
}

impl Both {
    fn new(source: &str) -> Both {
        let sessions = [true, false].map(|jit| Session::with_options(Options::new().jit(jit)));
        let mut both = Both { sessions, source: source.into() };
        both.all(source);
        both
    }

    /// The results, on which the back ends must agree.
    fn all(&mut self, text: &str) -> Vec<Data> {
        let [native, plain] = self.sessions.each_mut().map(|session| session.eval(text));
        let expect =
            |result: Result<_, Error>| result.unwrap_or_else(|error| panic!("{}\n{text}\n{error}", self.source));
        let (native, plain) = (expect(native), expect(plain));
        assert_eq!(native, plain, "the back ends differ on {text} in\n{}", self.source);
        native
    }

    fn one(&mut self, text: &str) -> Data {
        self.all(text).remove(0)
    }

    fn expect(&mut self, text: &str, expected: impl ToString) {
        assert_eq!(self.one(text).to_string(), expected.to_string(), "{text} in\n{}", self.source);
    }

    /// Both back ends must refuse, with a diagnostic that has this fragment.
    fn refuses(&mut self, text: &str, fragment: &str) {
        for session in &mut self.sessions {
            let error = session.eval(text).expect_err(text).to_string();
            assert!(error.contains(fragment), "{text} gave\n{error}\nin\n{}", self.source);
        }
    }
}

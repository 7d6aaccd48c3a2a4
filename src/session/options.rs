//! The choices that a session is made with.

use std::time::Duration;

use crate::engine::Settings;
use crate::strategy::Strategy;

/// How a [`Session`](crate::Session) runs programs.
///
/// ```
/// use std::time::Duration;
/// use sprague::{ErrorKind, Options, Session};
///
/// let mut session = Session::with_options(Options::new().timeout(Duration::from_millis(50)));
/// assert_eq!(session.eval("while true {}").unwrap_err().kind(), ErrorKind::Limit);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) settings: Settings,
}

impl Options {
    /// Native code, the seed 0, no time limit, and half of the available memory.
    pub fn new() -> Options {
        Options::default()
    }

    /// Whether to compile programs to native code, where the machine and the `jit` feature allow it. The answers are
    /// the same without.
    pub fn jit(mut self, enabled: bool) -> Options {
        self.settings.no_jit = !enabled;
        self
    }

    /// Whether the solver may use its theorems and its other shortcuts. Without them it runs the rules as they are
    /// written, and searches whole positions. The answers are the same, where it finds them within the limits.
    pub fn shortcuts(mut self, enabled: bool) -> Options {
        self.settings.strategy = if enabled { Strategy::default() } else { Strategy::plain() };
        self
    }

    /// For the project's own tests, and no part of the API: switches off the shortcuts with these names, and takes the
    /// others as early as they can be if `is_eager`.
    #[doc(hidden)]
    pub fn strategy(mut self, is_eager: bool, without: &[&str]) -> Options {
        self.settings.strategy = Strategy::named(is_eager, |name| without.contains(&name));
        self
    }

    /// The most threads that may share the cases of a long `check`, `table`, `plot` or `guess`. By default there is
    /// one for each core. The results are those of one thread.
    pub fn threads(mut self, most: usize) -> Options {
        self.settings.threads = Some(most.clamp(1, 1024));
        self
    }

    /// The seed of `random`.
    pub fn seed(mut self, seed: u64) -> Options {
        self.settings.seed = seed;
        self
    }

    /// The longest time that each call may take.
    pub fn timeout(mut self, limit: Duration) -> Options {
        self.settings.timeout = Some(limit);
        self
    }

    /// The most memory, in bytes, that the whole process may use during a call. The caller's own memory and that of
    /// other sessions count too.
    pub fn max_memory(mut self, bytes: usize) -> Options {
        self.settings.max_memory = Some(bytes);
        self
    }
}

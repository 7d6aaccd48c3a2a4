//! The line on a terminal's stderr that shows that long work is still going on.
//!
//! It appears after a second in which nothing was written and no input was awaited, and it is erased before anything
//! is written, so it never mixes with output.

use std::io::{self, IsTerminal};
use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::machine::Progress;
use crate::platform::threads::spawn_helper;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

static COUNTER: LazyLock<Progress> = LazyLock::new(Progress::default);
static LINE: Mutex<Option<Line>> = Mutex::new(None);

/// Shows the progress of every engine that `Options::engine` has made, until it is dropped.
#[must_use]
pub struct ProgressLine(());

struct Line {
    start: Instant,
    positions_at_start: u64,
    quiet_since: Instant,
    awaits_input: bool,
    task: String,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn start() -> ProgressLine {
        static PAINTER: Once = Once::new();
        if io::stderr().is_terminal() {
            let (start, positions_at_start) = (Instant::now(), COUNTER.positions());
            *line() = Some(Line {
                start,
                positions_at_start,
                quiet_since: start,
                awaits_input: false,
                task: "working".into(),
                bar: None,
            });
            PAINTER.call_once(|| drop(spawn_helper("progress", keep_drawing)));
        }
        ProgressLine(())
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        line().take().iter_mut().for_each(Line::hide);
    }
}

/// Where engines count their positions.
pub fn counter() -> Progress {
    COUNTER.clone()
}

/// Says what the work is at present.
pub fn describe(task: String) {
    if let Some(line) = line().as_mut() {
        line.task = task;
    }
}

/// Erases the line, and keeps it away for a second.
pub fn hide() {
    line().iter_mut().for_each(Line::hide);
}

/// Keeps the line away during a wait for input, since the user may be typing.
pub fn awaiting_input<T>(wait: impl FnOnce() -> T) -> T {
    let set = |awaits_input| {
        if let Some(line) = line().as_mut() {
            line.hide();
            line.awaits_input = awaits_input;
        }
    };
    set(true);
    let result = wait();
    set(false);
    result
}

fn line() -> MutexGuard<'static, Option<Line>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn keep_drawing() {
    loop {
        std::thread::sleep(REDRAW_INTERVAL);
        line().iter_mut().for_each(Line::draw);
    }
}

impl Line {
    fn draw(&mut self) {
        if self.awaits_input || self.quiet_since.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {msg}").expect("the template is well formed");
            ProgressBar::new_spinner().with_style(style)
        });
        let positions = match COUNTER.positions() - self.positions_at_start {
            0 => String::new(),
            count => format!(", {} positions", HumanCount(count)),
        };
        let moves = COUNTER.first_moves().map(|(settled, all)| format!(", {settled} of {all} first moves settled"));
        let (seconds, moves) = (self.start.elapsed().as_secs(), moves.unwrap_or_default());
        bar.set_message(format!("{}: {seconds} s{positions}{moves} (Ctrl-C stops)", self.task));
        bar.tick();
    }

    fn hide(&mut self) {
        self.quiet_since = Instant::now();
        self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
    }
}

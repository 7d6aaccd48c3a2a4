//! Runs the built binary as a user would.

// Each test file is a crate of its own, and uses only a part of this.
#![allow(dead_code)]

#[cfg(unix)]
pub mod terminal;

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Once;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sprague");

/// The flags that choose native code, and the reference evaluator.
pub const BACK_ENDS: [&[&str]; 2] = [&[], &["--no-jit"]];

/// What a finished process left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// -1 if a signal ended the process.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts the exit status, and that stderr has each of `fragments`.
    #[track_caller]
    pub fn fails(self, status: i32, fragments: &[&str]) -> Run {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for fragment in fragments {
            assert!(self.stderr.contains(fragment), "`{fragment}` is not in:\n{}", self.stderr);
        }
        self
    }
}

/// The binary with arguments, for a test that needs to set more.
pub fn command(arguments: &[impl AsRef<OsStr>]) -> Command {
    heed_ctrl_c();
    let mut command = Command::new(BINARY);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Lets the processes that this one starts hear Ctrl-C. They would inherit an order to ignore it, but not a handler.
pub fn heed_ctrl_c() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| ctrlc::set_handler(|| std::process::exit(130)).unwrap());
}

/// Runs a command to its end, with `stdin` as its input.
pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let mut child = command.spawn().unwrap();
    let (pipe, stdin) = (child.stdin.take(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // A program need not read all of its input.
        scope.spawn(move || pipe.map(|mut pipe| pipe.write_all(stdin)));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A temporary folder that holds these files, to run commands in.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        finish(command(arguments).current_dir(&self.0), stdin)
    }
}

pub fn run(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    finish(&mut command(arguments), stdin)
}

/// Runs on both back ends, which must agree on the status and on stdout. The result is that of native code.
#[track_caller]
pub fn run_both(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    let [native, evaluated] = BACK_ENDS.map(|flags| run(&[flags, arguments].concat(), &stdin));
    assert_eq!(
        (native.status, &native.stdout),
        (evaluated.status, &evaluated.stdout),
        "the back ends differ on {arguments:?}:\n{}\n{}",
        native.stderr,
        evaluated.stderr
    );
    native
}

/// `sprague eval` of one text, on both back ends.
#[track_caller]
pub fn eval(text: &str) -> Run {
    run_both(&["eval", text], "")
}

/// Games of many kinds, for `explain` and `play`.
pub const GAMES: &str = r#"
game heap(n) { move heap(a) + heap(n - a) as f"split off {a}" for a in 1..(n + 1) / 2 }
game coins(row: [int], i, j) { score 0 if i > j; move with i = i + 1 gain row[i]; move with j = j - 1 gain row[j] }
game cake(w, h) {
  left move cake(a, h) + cake(w - a, h) for a in 1..w
  right move cake(w, b) + cake(w, h - b) for b in 1..h
}
game paper(w, h) {
  move victory if w == 1 or h == 1
  move paper(a, h) + paper(w - a, h) for a in 1..w
  move paper(w, b) + paper(w, h - b) for b in 1..h
}
game boxes(n) { move boxes(n - 1) again as "close" if n % 3 == 0 and n > 0; move boxes(n - 1) as "pass" if n > 0 }
game ring(n) { move ring((n + 1) % 3); move nim(1) if n == 1 }
game back(n) { move back(n + 1) if n == 1; move back(k) for k in 0..n; move nim(1) if n == 2 }
game tied(n) { draw if n == 0; move tied(n - 1) }
game race(n) { winner right if n == 0; move race(n - 1) }
"#;

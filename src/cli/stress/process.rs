//! Runs the command under test on one input, within limits on its time and its output.
//!
//! Its three streams are temporary files, so it can never block on a pipe, and nothing that it leaves behind can hold
//! one open.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::cli::options::Options;
use crate::diagnostic::Diagnostic;
use crate::limits::Stop;

/// The pause between two looks at the command grows with its age, from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_micros(200), Duration::from_millis(4)];
/// The bytes that are kept of stderr, and of an output that was cut off.
const KEPT: u64 = 16 << 10;
/// The bytes that a command may write to stderr.
const MOST_STDERR: u64 = 256 << 20;

pub struct Solution<'a> {
    /// The program, and then its arguments.
    pub command: &'a [OsString],
    pub time_limit: Duration,
    pub options: &'a Options,
    pub stop: &'a Stop,
}

pub struct Run {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// It printed too much.
    Flooded,
}

/// A running command. Dropping it ends the command and, on Unix, all that it has started.
struct Running(Child);

impl Solution<'_> {
    /// The command may print `most` bytes.
    pub fn run(&self, input: &str, most: u64) -> Result<Run, Diagnostic> {
        let (mut command, [stdout, stderr]) = self.prepare(input).map_err(unusable_file)?;
        let mut running = Running(command.spawn().map_err(|error| self.cannot_start(&error))?);
        let start = Instant::now();
        let ending = loop {
            self.stop.check().map_err(|reason| self.options.settings().stopped(reason))?;
            let (age, status) = (start.elapsed(), running.0.try_wait());
            let status = status.map_err(|error| Diagnostic::new(format!("cannot wait for the command: {error}")))?;
            let exceeds = |file: &File, most| file.metadata().map(|it| it.len() > most).map_err(unusable_file);
            match status {
                _ if exceeds(&stdout, most)? || exceeds(&stderr, MOST_STDERR)? => break Ending::Flooded,
                Some(status) => break Ending::Exited(status),
                None if age > self.time_limit => break Ending::TimedOut,
                None => std::thread::sleep((age / 8).clamp(PAUSES[0], PAUSES[1])),
            }
        };
        drop(running);
        let kept = if let Ending::Exited(_) = ending { most } else { KEPT };
        let [stdout, stderr] = [text(stdout, kept), text(stderr, KEPT)].map(|text| text.map_err(unusable_file));
        Ok(Run { ending, stdout: stdout?, stderr: stderr? })
    }

    /// The command, and the files for its stdout and its stderr.
    fn prepare(&self, input: &str) -> io::Result<(Command, [File; 2])> {
        let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok((command, [stdout, stderr]))
    }

    fn cannot_start(&self, cause: &io::Error) -> Diagnostic {
        let program = Path::new(&self.command[0]);
        let (name, is_bare) = (program.display(), program.components().count() == 1);
        let error = Diagnostic::new(format!("cannot start `{name}`: {cause}"));
        match cause.kind() {
            ErrorKind::NotFound if is_bare && program.is_file() => {
                error.help(format!("a program in this folder is written `./{name}`"))
            }
            ErrorKind::NotFound if name.to_string().contains(' ') => {
                error.help("no shell reads the command, so give each of its words as an argument, without quotes")
            }
            _ if program.is_file() => error.help("compile it first, or name its interpreter, as in `-- python3 a.py`"),
            _ => error,
        }
    }
}

impl Drop for Running {
    /// Each step fails if there is nothing left to end.
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use nix::sys::signal::{Signal, killpg};
            let _ = killpg(nix::unistd::Pid::from_raw(self.0.id().cast_signed()), Signal::SIGKILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn text(mut file: File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn unusable_file(cause: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot use a temporary file for the command's input or output: {cause}"))
}

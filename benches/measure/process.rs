//! Runs programs and takes their CPU time and peak memory.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use wait4::Wait4;

/// The number of runs behind each median.
pub const RUNS: usize = 3;

pub struct Run {
    pub output: String,
    pub seconds: f64,
    pub megabytes: f64,
}

pub fn benches() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches")
}

pub fn sprague(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sprague"));
    command.args(arguments).stdin(Stdio::null());
    command
}

pub fn measure(command: &mut Command) -> Run {
    let (mut child, mut output) = (command.stdout(Stdio::piped()).spawn().expect("the program starts"), String::new());
    child.stdout.take().expect("its output is piped").read_to_string(&mut output).expect("its output is text");
    let end = child.wait4().expect("the program ends");
    assert!(end.status.success(), "{command:?} failed");
    Run {
        output,
        seconds: (end.rusage.utime + end.rusage.stime).as_secs_f64(),
        megabytes: end.rusage.maxrss as f64 / f64::from(1 << 20),
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A C++ program, built as a contest would build it.
pub struct Baseline(TempDir);

impl Baseline {
    pub fn build(source: &str) -> Baseline {
        let folder = tempfile::tempdir().expect("a scratch folder can be made");
        std::fs::write(folder.path().join("main.cpp"), source).expect("the source can be written");
        // The largest baselines have arrays of over 2 GB, which the usual code model cannot address.
        let model = if cfg!(target_arch = "x86_64") { &["-mcmodel=medium"][..] } else { &[] };
        measure(
            Command::new("g++").current_dir(&folder).args(["-O2", "-std=c++17", "-o", "main", "main.cpp"]).args(model),
        );
        Baseline(folder)
    }

    pub fn command(&self) -> Command {
        Command::new(self.0.path().join("main"))
    }
}

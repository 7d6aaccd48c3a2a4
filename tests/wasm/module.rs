//! A WebAssembly module that tests the library where it has no process. `.ci/targets` builds it and runs it under Node.
//!
//! The host gives it a clock and a way to print, and runs each case in an instance of its own, so that a trap fails
//! one case alone.
#![cfg(target_family = "wasm")]

mod cases;

use std::time::Duration;

use sprague::{Data, Options, Session};

use self::cases::{Case, Expected};

// SAFETY: The host defines both with these signatures, and `print` only reads the bytes.
#[allow(unsafe_code)]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn print(text: *const u8, length: usize);
}

/// The number of cases.
// SAFETY: No other symbol has this name.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub extern "C" fn case_count() -> usize {
    cases::all().len()
}

/// Whether a case passes.
// SAFETY: No other symbol has this name.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub extern "C" fn run_case(index: usize) -> bool {
    std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
    let case = cases::all().swap_remove(index);
    say(&case.name);
    run(&case).inspect_err(|complaint| say(&format!("FAILED: {complaint}"))).is_ok()
}

fn run(case: &Case) -> Result<(), String> {
    let options = Options::new().timeout(case.timeout).max_memory(case.megabytes << 20);
    let mut session = Session::with_options(options);
    if !session.eval("1").is_err_and(|error| error.message().contains("needs a clock")) {
        return Err("a time limit was accepted without a clock".into());
    }
    sprague::set_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    session.set_input("2 30 12");
    let last = |results: Vec<Data>| results.last().map(Data::to_string).unwrap_or_default();
    match (session.eval(&case.program).map(last), case.expected) {
        (Ok(_), Expected::Success) => {}
        (Ok(found), Expected::Result(text)) if found == text => {}
        (Err(error), Expected::Error(words)) if error.message().contains(words) => {}
        (found, expected) => return Err(format!("expected {expected:?}, found {found:?}")),
    }
    // Whatever has happened, the session carries on.
    match session.eval("len([0; 1_000_000])").map(last) {
        Ok(found) if found == "1000000" => Ok(()),
        found => Err(format!("the next call gave {found:?}")),
    }
}

fn say(text: &str) {
    print(text.as_ptr(), text.len());
}

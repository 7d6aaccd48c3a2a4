//! What the user sees of each mistake. A file of `tests/diagnostics` holds bad programs, with an empty line between
//! them; its snapshot shows each above its error. `INSTA_UPDATE=always cargo test` rewrites the snapshots.

use std::fs;

use sprague::{ErrorKind, Options, Session};

#[test]
fn bad_programs_are_refused() {
    insta::glob!("diagnostics/*.game", |path| {
        let kind = match path.file_stem().and_then(|stem| stem.to_str()) {
            Some("checks") => ErrorKind::CheckFailed,
            Some("limits") => ErrorKind::Limit,
            _ => ErrorKind::Invalid,
        };
        let text = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let shown: Vec<String> = text.trim().split("\n\n").map(|program| refusal(program, kind)).collect();
        insta::with_settings!({ snapshot_path => "diagnostics/snapshots", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("errors", shown.join("\n\n\n"));
        });
    });
}

fn refusal(program: &str, kind: ErrorKind) -> String {
    let [native, evaluated] = [true, false].map(|jit| {
        let mut session = Session::with_options(Options::new().jit(jit).max_memory(512 << 20));
        session.eval(program).expect_err(program)
    });
    assert_eq!((native.kind(), evaluated.kind()), (kind, kind), "{native}");
    assert_eq!(native.to_string(), evaluated.to_string(), "the back ends differ on\n{program}");
    assert!(native.location().is_some(), "{native}");
    format!("{program}\n\n{native}")
}

//! Random programs and texts, from fixed seeds, and the inputs on which the fuzzer has found faults.

#[path = "programs/oracle.rs"]
mod oracle;

use std::fs;

#[test]
fn the_back_ends_agree_on_random_programs() {
    let bytes = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..600).map(|_| random.u8(..)).collect::<Vec<_>>()
    };
    let seeds = std::env::var("PROGRAM_SEEDS").map_or(40, |count| count.parse().unwrap());
    let completed: usize = (0..seeds).map(|seed| oracle::compare_back_ends(&bytes(seed))).sum();
    assert!(completed as u64 > 2 * seeds, "only {completed} entries ran to their end");
}

/// A finding is named after its fuzz target, as in `check-deep-nesting`.
#[test]
fn the_findings_of_the_fuzzer_are_mended() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/findings")).unwrap().map(Result::unwrap) {
        let (name, bytes) = (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
        println!("{name}");
        match name.split('-').next() {
            Some("check") => oracle::check_text(&bytes),
            Some("notation") => oracle::read_notation(&bytes),
            Some("programs") => _ = oracle::compare_back_ends(&bytes),
            _ => panic!("`{name}` does not start with the name of a fuzz target"),
        }
    }
}

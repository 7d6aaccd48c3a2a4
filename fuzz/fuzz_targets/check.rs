//! Any text through the parser, the checker and the lowering.

#![no_main]

#[expect(dead_code, reason = "each target uses one of the checks")]
#[path = "../../tests/programs/oracle.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    oracle::check_text(bytes);
});

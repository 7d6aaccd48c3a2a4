//! The REPL.

pub fn run(_: &super::Options, _: &crate::limits::Stop, _: Option<&std::path::Path>) -> u8 {
    2
}

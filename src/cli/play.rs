//! A game against the solver.

pub fn run(
    _: &super::Options,
    _: &crate::limits::Stop,
    _: Option<&std::path::Path>,
    _: &str,
    _: Option<crate::data::Side>,
    _: bool,
) -> u8 {
    2
}

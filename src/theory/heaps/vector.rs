//! Runs plain loops with the widest vector instructions that the processor has.
//!
//! The loops are ordinary safe code, compiled once for each instruction set, so every variant gives the same answer.

/// Runs `job`. Only code that is inlined into it gains, so the closure and its callees need `#[inline(always)]`.
#[multiversion::multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
pub fn with_vectors<R, F: FnOnce() -> R>(job: F) -> R {
    job()
}

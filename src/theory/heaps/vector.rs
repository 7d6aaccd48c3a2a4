//! Runs plain loops with the widest vector instructions that the processor has.
//!
//! The loops are ordinary safe code, compiled once for each instruction set, so every variant gives the same answer.

/// Runs `job`. Only code that is inlined into it gains, so the closure and its callees need `#[inline(always)]`.
#[inline]
pub fn with_vectors<R, F: FnOnce() -> R>(job: F) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        let variant: unsafe fn(F) -> R = if is_x86_feature_detected!("avx512bw") { with_avx512 } else { with_avx2 };
        #[allow(unsafe_code)]
        // SAFETY: A variant asks only that the processor has its instructions, which has just been checked.
        return unsafe { variant(job) };
    }
    job()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<R, F: FnOnce() -> R>(job: F) -> R {
    job()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw")]
fn with_avx512<R, F: FnOnce() -> R>(job: F) -> R {
    job()
}

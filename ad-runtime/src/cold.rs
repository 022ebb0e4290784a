//! Cold paths that cost a hot loop no registers.
//!
//! Under the usual convention of x86-64 every call may overwrite all vector registers, so a loop with
//! even a rare call keeps its floats in memory. Under that of Windows, as on ARM, the callee saves many.

/// Runs a cold path. The closure has copies of its numbers, so the hot path need not put them in memory.
#[cfg(target_arch = "x86_64")]
#[cold]
#[inline(never)]
pub(crate) extern "win64-unwind" fn apart<R>(compute: impl FnOnce() -> R) -> R {
    compute()
}

#[cfg(not(target_arch = "x86_64"))]
#[cold]
#[inline(never)]
pub(crate) fn apart<R>(compute: impl FnOnce() -> R) -> R {
    compute()
}

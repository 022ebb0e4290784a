//! Facts about a body. Nothing here writes code.

pub mod liveness;
pub mod storage;
pub mod sums;

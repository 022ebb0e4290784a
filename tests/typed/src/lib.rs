//! The library's API, with the macros of the engine on typed shadows. A crate that imports this one
//! under the name `ad_runtime` runs on that engine unchanged.

pub use engine::__typed::prelude::{self, *};
pub use engine::{__private, __typed, last_tape_size};

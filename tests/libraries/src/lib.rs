//! The tests of the optional libraries are in `tests`.

/// The code in the manual's pages on libraries.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/libraries.md")]
#[doc = include_str!("../../../docs/other-crates.md")]
struct Manual;

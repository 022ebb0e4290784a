//! The code in the manual's pages on solvers is tested here.

#[cfg(doctest)]
#[doc = include_str!("../../docs/roots.md")]
#[doc = include_str!("../../docs/sparsity.md")]
struct Manual;

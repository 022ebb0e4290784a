//! The macros themselves: each puts derivatives beside the user's item, or in an operator's place.

mod derivative;
pub mod derive;
pub mod items;
pub mod operators;
mod overloads;
pub mod rules;
mod shapes;
mod signature;

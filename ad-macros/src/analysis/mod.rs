//! Where derivatives flow. `tracked` decides what gets code, and `witness` what is refused.

mod formulas;
pub mod live;
pub mod stored;
pub mod tracked;
pub mod witness;

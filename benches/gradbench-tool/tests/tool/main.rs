//! Drives the binary through the protocol, as an eval does.

mod driver;
mod gradients;
mod inputs;
mod malformed;
mod nested;
mod protocol;
mod values;

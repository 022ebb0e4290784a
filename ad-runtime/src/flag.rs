//! Booleans that are types, so that the compiler can refuse a call and pick a tangent's type.

/// A boolean known to the type checker.
pub trait Flag: Copy + Default + 'static {
    const IS_SET: bool;
    type And<B: Flag>: Flag;
    type Or<B: Flag>: Flag;
    type Not: Flag;
}

#[derive(Clone, Copy, Default)]
pub struct Yes;

#[derive(Clone, Copy, Default)]
pub struct No;

impl Flag for Yes {
    const IS_SET: bool = true;
    type And<B: Flag> = B;
    type Or<B: Flag> = Yes;
    type Not = No;
}

impl Flag for No {
    const IS_SET: bool = false;
    type And<B: Flag> = No;
    type Or<B: Flag> = B;
    type Not = Yes;
}

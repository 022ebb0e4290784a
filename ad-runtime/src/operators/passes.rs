//! A body as a function of flat floats, which is all that `solvers` sees of it.

use super::arguments::Repeatable;
use super::body::{Answer, Inputs, enter};
use crate::mode::{Forward, Jet, Mode, Reverse, Tail};
use crate::order::{Order, WideFirst};
use crate::seeds::{Digest, each_float};
use crate::tangent::Tangent;
use crate::tape::Tape;

pub type Columns = Forward<WideFirst>;

/// A body in one mode.
pub trait Body<M: Mode, X, Y>: for<'i> Fn(X, Inputs<'i, M, 1>) -> Answer<'i, M, Y> {}

impl<M: Mode, X, Y, F: for<'i> Fn(X, Inputs<'i, M, 1>) -> Answer<'i, M, Y>> Body<M, X, Y> for F {}

/// Runs of a body at one point, each on a fresh tape. They have to give the same value.
pub struct Passes<'t, X, Y> {
    tape: &'t Tape,
    pub at: X,
    /// Names the body in a panic.
    what: &'static str,
    first: Option<(Y, Digest)>,
}

impl<'t, X: Repeatable, Y: Tangent> Passes<'t, X, Y> {
    pub fn new(tape: &'t Tape, at: X, what: &'static str) -> Self {
        Passes { tape, at, what, first: None }
    }

    /// `seed` gives the tangents of each input, and `read` gets each output.
    #[inline]
    pub fn push<O: Order>(
        &mut self,
        body: &impl Body<Forward<O>, X, Y>,
        seed: impl Fn(usize) -> O::Tail,
        mut read: impl FnMut(usize, O::Number),
    ) {
        let (tape, mut output) = (self.tape.inner(), 0);
        let (value, source) =
            body(self.at.clone(), enter(&tape, &self.at, counted::<Forward<O>>(seed)).0);
        each_float(&value, source, |number, _| {
            read(output, number);
            output += 1;
        });
        self.confirm(value);
    }

    /// `weigh` gives the cotangent of each output, and `read` gets that of each input.
    #[cfg_attr(not(feature = "sparse"), expect(dead_code))]
    pub fn pull<O: Order>(
        &mut self,
        body: &impl Body<Reverse<O>, X, Y>,
        seed: impl Fn(usize) -> O::Tail,
        weigh: impl Fn(usize) -> O::Number,
        mut read: impl FnMut(usize, Jet<Reverse<O>>),
    ) {
        let (tape, mut output) = (self.tape.inner(), 0);
        let (inputs, point) = enter(&tape, &self.at, counted::<Reverse<O>>(seed));
        let (value, source) = body(self.at.clone(), inputs);
        each_float(&value, source, |_, float| {
            float.add(weigh(output));
            output += 1;
        });
        inputs.sweep();
        point.bars().enumerate().for_each(|(input, bar)| read(input, bar));
        self.confirm(value);
    }

    fn confirm(&mut self, value: Y) {
        let digest = Digest::of(&value);
        self.first.get_or_insert((value, digest)).1.confirm(digest, self.what);
    }

    pub fn value(self) -> Y {
        self.first.expect("the body has run").0
    }
}

#[inline]
fn counted<M: Mode>(seed: impl Fn(usize) -> Tail<M>) -> impl FnMut() -> Tail<M> {
    let mut count = 0;
    move || {
        count += 1;
        seed(count - 1)
    }
}

//! Associated functions of other crates, such as `Vector3::new`.
//!
//! Their names come with many signatures, so no trait could give them hidden siblings. Instead the
//! fallback packs its arguments, and a probe finds a rule by the owner, the name and their types.

use super::calls::Unruled;
use super::probe::{Both, Probe};
use super::steps::Named;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::{Cx, Source};

/// The derivative of `Self::NAME(arguments)`.
pub trait Constructor<const NAME: u64, Arguments> {
    type Output;

    fn construct<'t, M: Mode>(
        arguments: Arguments,
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
    ) -> (Self::Output, Source<'t, M>);
}

pub struct Constructing<const NAME: u64>;

/// Leaves an outcome as it is.
pub struct Passing;

impl<S: Constructor<NAME, A>, A, C, const NAME: u64> Probe<Both<Unruled<S, A, C>, Named<0, NAME>>> {
    #[inline]
    pub fn constructor(&self) -> Constructing<NAME> {
        Constructing
    }
}

// Level 1 has the operators.
impl<T> Probe<T, 2> {
    #[inline]
    pub fn constructor(&self) -> Passing {
        Passing
    }
}

impl<const NAME: u64> Constructing<NAME> {
    #[inline]
    pub fn run<'t, M: Mode, S: Constructor<NAME, A>, A, const N: usize>(
        self,
        Unruled { arguments, call, .. }: Unruled<S, A, Call<'t, M, N>>,
    ) -> Ruled<'t, M, S::Output, N> {
        call.defer(|cx, sources| S::construct(arguments, cx, &sources))
    }
}

impl Passing {
    #[inline]
    pub fn run<T>(self, outcome: T) -> T {
        outcome
    }
}

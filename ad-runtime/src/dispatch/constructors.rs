//! Associated functions of other crates, such as `Vector3::new`.
//!
//! Their names come with many signatures, so no trait could give them hidden siblings. Instead the
//! fallback packs its arguments, and a probe finds a rule by the owner, the name and their types.

use super::calls::Unruled;
use super::probe::{Both, Probe, answers};
use super::steps::Named;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::{Cx, Source};
use crate::typed::{Back, Given, PullFor};

/// The derivative of `Self::NAME(arguments)`.
pub trait Constructor<const NAME: u64, Arguments> {
    type Output;

    fn construct<'t, M: Mode>(
        arguments: Arguments,
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
    ) -> (Self::Output, Source<'t, M>);
}

/// The same, on typed shadows. It comes first.
pub trait FlatConstructor<const NAME: u64, Arguments> {
    type Output;
    type Pullback<'t, M: Mode, C: Given<'t, M>>: PullFor<'t, M, C>;

    fn construct<'t, M: Mode, C: Given<'t, M>>(
        arguments: Arguments,
        call: C,
    ) -> Constructed<'t, M, C, Self, NAME, Arguments>;
}

type Constructed<'t, M, C, S, const NAME: u64, A> = (
    <S as FlatConstructor<NAME, A>>::Output,
    <C as Given<'t, M>>::Result,
    Back<<S as FlatConstructor<NAME, A>>::Pullback<'t, M, C>>,
);

pub struct Constructing<const NAME: u64>;

#[derive(Default)]
pub struct ConstructingFlat<const NAME: u64>;

answers! { constructor:
    0 [S: FlatConstructor<NAME, A>, A, const NAME: u64] Both<Unruled<S, A>, Named<0, NAME>>
        => ConstructingFlat<NAME>;
}

impl<const NAME: u64> ConstructingFlat<NAME> {
    #[inline(always)]
    pub fn run<'t, M: Mode, S: FlatConstructor<NAME, A>, A, E, C: Given<'t, M>>(
        self,
        Unruled { arguments, .. }: Unruled<S, A>,
        (_, call): (E, C),
    ) -> Constructed<'t, M, C, S, NAME, A> {
        S::construct(arguments, call)
    }
}

/// Leaves an outcome as it is.
pub struct Unchanged;

impl<S: Constructor<NAME, A>, A, const NAME: u64> Probe<Both<Unruled<S, A>, Named<0, NAME>>, 1> {
    #[inline]
    pub fn constructor(&self) -> Constructing<NAME> {
        Constructing
    }
}

// Level 2 has the operators.
impl<T> Probe<T, 3> {
    #[inline]
    pub fn constructor(&self) -> Unchanged {
        Unchanged
    }
}

impl<const NAME: u64> Constructing<NAME> {
    #[inline]
    pub fn run<'t, M: Mode, S: Constructor<NAME, A>, A, const N: usize>(
        self,
        Unruled { arguments, .. }: Unruled<S, A>,
        (call, _): (Call<'t, M, N>, impl Sized),
    ) -> Ruled<'t, M, S::Output, N> {
        call.defer(|cx, sources| S::construct(arguments, cx, &sources))
    }
}

impl Unchanged {
    #[inline]
    pub fn run<T>(self, outcome: T, _: impl Sized) -> T {
        outcome
    }
}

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

impl<T> Probe<T, 1> {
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

/// `[generics] Owner { fn name[more generics](arguments) -> Output where [..] = rule; }`. A rule is
/// one of:
///
/// - `|cx, sources| source`, beside the plain function;
/// - `formula expression`, on the arguments lifted, beside the plain function;
/// - `pair |cx, sources| (value, source)`.
macro_rules! constructors {
    ($($generics:tt $owner:ty { $(
        fn $name:ident $([$($more:tt)*])? ($($argument:ident: $type:ty),*) -> $output:ty
        $(where [$($clause:tt)*])? = $($form:ident)? { $($rule:tt)* };
    )* })*) => {$($(
        $crate::dispatch::constructors!(@one $generics [$($($more)*)?] [$($($clause)*)?] $owner,
            $name($($argument: $type),*) -> $output, [$($form)?] $($rule)*);
    )*)*};
    (@one $generics:tt $more:tt $clause:tt $owner:ty, $name:ident($($argument:ident: $type:ty),*)
        -> $output:ty, [formula] $formula:expr) => {
        $crate::dispatch::constructors!(@one $generics $more $clause $owner,
            $name($($argument: $type),*) -> $output, [] |cx, sources| {
                $crate::formula::formula!(cx, sources, |$($argument = $argument),*| $formula)
            });
    };
    (@one $generics:tt $more:tt $clause:tt $owner:ty, $name:ident($($argument:ident: $type:ty),*)
        -> $output:ty, [] |$cx:pat_param, $sources:pat_param| $source:expr) => {
        $crate::dispatch::constructors!(@one $generics $more $clause $owner,
            $name($($argument: $type),*) -> $output, [pair] |$cx, $sources| {
                let source = $source;
                (<$owner>::$name($($argument),*), source)
            });
    };
    (@one [$($generics:tt)*] [$($more:tt)*] [$($clause:tt)*] $owner:ty,
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty,
        [pair] |$cx:pat_param, $sources:pat_param| $pair:expr) => {
        impl<'a, $($generics)*, $($more)*>
            $crate::dispatch::Constructor<{ $crate::structure::key(stringify!($name)) }, ($($type,)*)>
            for $owner
        where
            $($clause)*
        {
            type Output = $output;

            #[inline]
            fn construct<'t, M: $crate::mode::Mode>(
                ($($argument,)*): ($($type,)*),
                $cx: $crate::shadow::Cx<'t, M>,
                $sources: &[$crate::shadow::Source<'t, M>],
            ) -> ($output, $crate::shadow::Source<'t, M>) {
                $pair
            }
        }
    };
}
pub(crate) use constructors;

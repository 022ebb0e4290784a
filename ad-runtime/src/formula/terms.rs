//! Operators on the types of other crates, which take owned values and references alike.

use crate::dispatch::Operand;
use crate::mode::Mode;
use crate::shadow::{Cx, Source};

/// An operand, seen past any reference. Every scalar is seen as an `f64`, and so is the `()` of a
/// unary operator.
pub trait Term {
    type Core;

    fn with<R>(&self, visit: impl FnOnce(&Self::Core) -> R) -> R;
}

impl<T: Operand> Term for T {
    type Core = f64;

    #[inline]
    fn with<R>(&self, visit: impl FnOnce(&f64) -> R) -> R {
        visit(&self.number())
    }
}

/// The shadow of `self Op other`. It comes first, so it leaves any panic to the operator.
pub trait Combine<Op, B> {
    fn combine<'t, M: Mode>(
        &self,
        other: &B,
        cx: Cx<'t, M>,
        sources: [Source<'t, M>; 2],
    ) -> Source<'t, M>;
}

/// Gives a type every operator that it has a `Combine` for. After `+=`, `settle` makes its shadow
/// out of the old one and the result's.
macro_rules! terms {
    ($([$($generics:tt)*] $type:ty $(where [$($clause:tt)*])? $(, $settle:path)?;)*) => {$(
        $crate::formula::terms!(@term [$($generics)*] [$($($clause)*)?] $type, $type);
        $crate::formula::terms!(@term [$($generics)*] [$($($clause)*)?] &$type, $type);

        impl<Op: $crate::dispatch::ApplyInPlace<Self, B>, B: $crate::formula::Term, $($generics)*>
            $crate::dispatch::Compound<Op, B> for $type
        where
            Self: $crate::formula::Combine<Op, B::Core>,
            $($($clause)*)?
        {
            type Pullback<'t, M: $crate::mode::Mode> =
                $crate::pullback::Deferred<'t, M, 2>;

            #[inline]
            fn compound<'t, M: $crate::mode::Mode>(
                &mut self,
                other: B,
                call: $crate::pullback::Call<'t, M, 2>,
            ) -> $crate::pullback::Ruled<'t, M, (), 2> {
                call.defer(|cx, sources| {
                    let new = other.with(|other| $crate::formula::Combine::combine(self, other, cx, sources));
                    Op::apply_in_place(self, other);
                    $(let new = $settle(self, cx, sources[0], new);)?
                    ((), new)
                })
            }
        }
    )*};
    (@term [$($generics:tt)*] [$($clause:tt)*] $type:ty, $core:ty) => {
        impl<$($generics)*> $crate::formula::Term for $type where $($clause)* {
            type Core = $core;

            #[inline]
            fn with<Seen>(&self, visit: impl FnOnce(&$core) -> Seen) -> Seen {
                visit(self)
            }
        }

        $crate::formula::terms!(@binary [B: $crate::formula::Term, $($generics)*]
            [$core: $crate::formula::Combine<Op, B::Core>, $($clause)*] $type, B);
    };
    // A scalar on the left.
    (@scaled [$($generics:tt)*] $type:ty $(where [$($clause:tt)*])?) => {
        $crate::formula::terms!(@binary [A: $crate::dispatch::Operand, $($generics)*]
            [f64: $crate::formula::Combine<Op, $type>, $($($clause)*)?] A, $type);
        $crate::formula::terms!(@binary [A: $crate::dispatch::Operand, $($generics)*]
            [f64: $crate::formula::Combine<Op, $type>, $($($clause)*)?] A, &'r $type);
    };
    (@binary [$($generics:tt)*] [$($clause:tt)*] $left:ty, $right:ty) => {
        impl<'r, Op: $crate::dispatch::Apply<Self, $right>, $($generics)*>
            $crate::dispatch::Binary<Op, $right> for $left
        where
            $($clause)*
        {
            type Value = Op::Output;
            type Pullback<'t, M: $crate::mode::Mode> =
                $crate::pullback::Deferred<'t, M, 2>;

            #[inline]
            fn binary<'t, M: $crate::mode::Mode>(
                self,
                other: $right,
                call: $crate::pullback::Call<'t, M, 2>,
            ) -> $crate::pullback::Ruled<'t, M, Op::Output, 2> {
                use $crate::formula::{Combine, Term};
                call.defer(|cx, sources| {
                    let source = Term::with(&self, |a| Term::with(&other, |b| Combine::combine(a, b, cx, sources)));
                    (Op::apply(self, other), source)
                })
            }
        }
    };
}

/// `[generics] Left, Right: Op ..;` for operators that run as they are on lifted operands.
macro_rules! combine {
    ($($generics:tt $left:ty, $right:ty: $($operator:ident)+;)*) => {$($(
        $crate::formula::combine!(@one $generics $left, $right, $operator);
    )+)*};
    (@one $generics:tt $left:ty, $right:ty, Neg) => {
        $crate::formula::combine!(@formula $generics $left, $right, Neg, |a, _| -a);
    };
    (@one $generics:tt $left:ty, $right:ty, $operator:ident) => {
        $crate::formula::combine!(@formula $generics $left, $right, $operator,
            |a, b| <$crate::real::arithmetic::$operator as $crate::dispatch::Apply<_, _>>::apply(a, b));
    };
    (@formula [$($generics:tt)*] $left:ty, $right:ty, $operator:ident,
        |$a:pat_param, $b:pat_param| $formula:expr) => {
        impl<$($generics)*> $crate::formula::Combine<$crate::real::arithmetic::$operator, $right> for $left {
            #[inline]
            fn combine<'t, M: $crate::mode::Mode>(
                &self,
                other: &$right,
                cx: $crate::shadow::Cx<'t, M>,
                [left, right]: [$crate::shadow::Source<'t, M>; 2],
            ) -> $crate::shadow::Source<'t, M> {
                $crate::formula::formula!(cx, |at| {
                    let ($a, $b) = (at.lift(self, left), at.lift(other, right));
                    $formula
                })
            }
        }
    };
}
pub(crate) use {combine, terms};

//! How many levels of tangents travel beside each float.

use crate::flag::{Flag, No, Yes};
#[cfg(feature = "sparse")]
use crate::number::Trace;
use crate::number::{Dual, Number};
#[cfg(feature = "sparse")]
use ad_sparse::Support;
use std::marker::PhantomData;

pub trait Order: Copy + 'static {
    type Number: Number<Lower = NumberOf<Self::Lower>>;
    /// A `Number` without its value, which stays in the user's variable.
    type Tail: Copy + 'static;
    /// One level more. The highest order is its own successor, so that recursion through an
    /// operator needs finitely many instances.
    type Next: Order;
    /// One level fewer. `Base` is its own predecessor.
    type Lower: Order;
    type HasTails: Flag;
    const NO_TAIL: Self::Tail;
    const LEVELS: usize;

    fn any<F: ByOrder>(value: F::At<Self>) -> AnyOrder<F>;

    fn join(value: f64, tail: Self::Tail) -> Self::Number;
    fn tail(number: Self::Number) -> Self::Tail;

    #[inline]
    fn is_same(a: Self::Tail, b: Self::Tail) -> bool {
        (Self::join(0.0, a) - Self::join(0.0, b)).is_zero()
    }

    /// `value + ε tangent`, at the next order.
    fn raise(value: Self::Number, tangent: Self::Number) -> NumberOf<Self::Next>;
    fn unraise(number: NumberOf<Self::Next>) -> (Self::Number, Self::Number);
}

pub type NumberOf<O> = <O as Order>::Number;

/// No tangents.
#[derive(Clone, Copy)]
pub struct Base;

/// One more level than `O`, with `W` directions.
#[derive(Clone, Copy)]
pub struct Up<O, const W: usize = 1>(PhantomData<O>);

pub type First = Up<Base>;
pub type Second = Up<First>;
pub type Third = Up<Second>;
pub type Fourth = Up<Third>;

/// How many columns of a Jacobian or a Hessian one pass gives.
pub const WIDTH: usize = 8;

pub type WideFirst = Up<Base, WIDTH>;
pub type WideSecond = Up<WideFirst>;
pub type WideThird = Up<WideSecond>;
pub type WideFourth = Up<WideThird>;

/// In place of a first level of tangents, the inputs that each float depends on.
#[cfg(feature = "sparse")]
#[derive(Clone, Copy)]
pub struct Traced;

#[cfg(feature = "sparse")]
pub type TracedSecond = Up<Traced>;
#[cfg(feature = "sparse")]
pub type TracedThird = Up<TracedSecond>;
#[cfg(feature = "sparse")]
pub type TracedFourth = Up<TracedThird>;

/// A type for each order.
pub trait ByOrder {
    type At<O: Order>;
}

/// One of those, for code that cannot be generic.
pub enum AnyOrder<F: ByOrder> {
    Base(F::At<Base>),
    First(F::At<First>),
    Second(F::At<Second>),
    Third(F::At<Third>),
    Fourth(F::At<Fourth>),
    WideFirst(F::At<WideFirst>),
    WideSecond(F::At<WideSecond>),
    WideThird(F::At<WideThird>),
    WideFourth(F::At<WideFourth>),
    #[cfg(feature = "sparse")]
    Traced(F::At<Traced>),
    #[cfg(feature = "sparse")]
    TracedSecond(F::At<TracedSecond>),
    #[cfg(feature = "sparse")]
    TracedThird(F::At<TracedThird>),
    #[cfg(feature = "sparse")]
    TracedFourth(F::At<TracedFourth>),
}

macro_rules! successor {
    ($next:ident) => {
        type Next = $next;

        #[inline]
        fn raise(value: Self::Number, tangent: Self::Number) -> NumberOf<$next> {
            Dual(value, [tangent])
        }

        #[inline]
        fn unraise(number: NumberOf<$next>) -> (Self::Number, Self::Number) {
            (number.0, number.1[0])
        }
    };
    () => {
        type Next = Self;

        fn raise(_: Self::Number, _: Self::Number) -> Self::Number {
            too_deep()
        }

        fn unraise(_: Self::Number) -> (Self::Number, Self::Number) {
            too_deep()
        }
    };
}

fn too_deep() -> ! {
    panic!("derivative operators are nested too deeply: the highest order is 4")
}

impl Order for Base {
    type Number = f64;
    type Tail = ();
    type Lower = Base;
    type HasTails = No;
    const NO_TAIL: () = ();
    const LEVELS: usize = 0;

    successor!(First);

    #[inline]
    fn any<F: ByOrder>(value: F::At<Self>) -> AnyOrder<F> {
        AnyOrder::Base(value)
    }

    #[inline(always)]
    fn join(value: f64, (): ()) -> f64 {
        value
    }

    #[inline(always)]
    fn tail(_: f64) {}
}

macro_rules! orders {
    ($($name:ident = $lower:ident, $width:tt => $($next:ident)?;)*) => {$(
        impl Order for Up<$lower, $width> {
            type Number = Dual<NumberOf<$lower>, $width>;
            type Tail = (<$lower as Order>::Tail, [NumberOf<$lower>; $width]);
            type Lower = $lower;
            type HasTails = Yes;
            const NO_TAIL: Self::Tail = ($lower::NO_TAIL, [Number::ZERO; $width]);
            const LEVELS: usize = $lower::LEVELS + 1;

            successor!($($next)?);

            #[inline]
            fn any<F: ByOrder>(value: F::At<Self>) -> AnyOrder<F> {
                AnyOrder::$name(value)
            }

            #[inline]
            fn join(value: f64, (tail, tangents): Self::Tail) -> Self::Number {
                Dual($lower::join(value, tail), tangents)
            }

            #[inline]
            fn tail(Dual(lower, tangents): Self::Number) -> Self::Tail {
                ($lower::tail(lower), tangents)
            }
        }
    )*};
}

orders! {
    First = Base, 1 => Second;
    Second = First, 1 => Third;
    Third = Second, 1 => Fourth;
    Fourth = Third, 1 => ;
    WideFirst = Base, WIDTH => WideSecond;
    WideSecond = WideFirst, 1 => WideThird;
    WideThird = WideSecond, 1 => WideFourth;
    WideFourth = WideThird, 1 => ;
}

#[cfg(feature = "sparse")]
impl Order for Traced {
    type Number = Trace;
    type Tail = Support;
    type Lower = Traced;
    type HasTails = Yes;
    const NO_TAIL: Support = Support::CONSTANT;
    const LEVELS: usize = 1;

    successor!(TracedSecond);

    #[inline]
    fn any<F: ByOrder>(value: F::At<Self>) -> AnyOrder<F> {
        AnyOrder::Traced(value)
    }

    #[inline]
    fn join(value: f64, support: Support) -> Trace {
        Trace(value, support)
    }

    /// The tail may be joined to a value that is not zero.
    #[inline]
    fn tail(Trace(_, support): Trace) -> Support {
        support.union(Support::CONSTANT)
    }

    fn is_same(a: Support, b: Support) -> bool {
        a == b
    }
}

#[cfg(feature = "sparse")]
orders! {
    TracedSecond = Traced, 1 => TracedThird;
    TracedThird = TracedSecond, 1 => TracedFourth;
    TracedFourth = TracedThird, 1 => ;
}

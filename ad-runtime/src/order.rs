//! How many levels of tangents travel beside each float.

use crate::dynamic::Listed;
use crate::number::{Dual, Number};
use std::marker::PhantomData;

pub trait Order: Listed + Copy + 'static {
    type Number: Number;
    /// A `Number` without its value, which stays in the user's variable.
    type Tail: Copy + 'static;
    /// One level more. The highest order is its own successor, so that recursion through an
    /// operator needs finitely many instances.
    type Next: Order;
    /// One level fewer. `Base` is its own predecessor.
    type Lower: Order;
    const NO_TAIL: Self::Tail;
    const LEVELS: usize;

    fn join(value: f64, tail: Self::Tail) -> Self::Number;
    fn tail(number: Self::Number) -> Self::Tail;

    /// `value + ε tangent`, at the next order.
    fn raise(value: Self::Number, tangent: Self::Number) -> NumberOf<Self::Next>;
    fn unraise(number: NumberOf<Self::Next>) -> (Self::Number, Self::Number);

    /// `value + ε tangent`, from the order below. `Base` drops the tangent.
    fn pair(value: NumberOf<Self::Lower>, tangent: NumberOf<Self::Lower>) -> Self::Number;
    fn unpair(number: Self::Number) -> (NumberOf<Self::Lower>, NumberOf<Self::Lower>);
}

pub type NumberOf<O> = <O as Order>::Number;

/// No tangents.
#[derive(Clone, Copy)]
pub struct Base;

/// One more level than `O`.
#[derive(Clone, Copy)]
pub struct Up<O>(PhantomData<O>);

pub type First = Up<Base>;
pub type Second = Up<First>;
pub type Third = Up<Second>;
pub type Fourth = Up<Third>;

macro_rules! successor {
    ($next:ident) => {
        type Next = $next;

        #[inline]
        fn raise(value: Self::Number, tangent: Self::Number) -> NumberOf<$next> {
            $next::pair(value, tangent)
        }

        #[inline]
        fn unraise(number: NumberOf<$next>) -> (Self::Number, Self::Number) {
            $next::unpair(number)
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
    const NO_TAIL: () = ();
    const LEVELS: usize = 0;

    successor!(First);

    #[inline(always)]
    fn join(value: f64, (): ()) -> f64 {
        value
    }

    #[inline(always)]
    fn tail(_: f64) {}

    fn pair(value: f64, _: f64) -> f64 {
        value
    }

    fn unpair(number: f64) -> (f64, f64) {
        (number, 0.0)
    }
}

macro_rules! orders {
    ($($lower:ident => $($next:ident)?;)*) => {$(
        impl Order for Up<$lower> {
            type Number = Dual<NumberOf<$lower>, 1>;
            type Tail = (<$lower as Order>::Tail, NumberOf<$lower>);
            type Lower = $lower;
            const NO_TAIL: Self::Tail = ($lower::NO_TAIL, Number::ZERO);
            const LEVELS: usize = $lower::LEVELS + 1;

            successor!($($next)?);

            #[inline]
            fn join(value: f64, (tail, tangent): Self::Tail) -> Self::Number {
                Dual($lower::join(value, tail), [tangent])
            }

            #[inline]
            fn tail(Dual(lower, [tangent]): Self::Number) -> Self::Tail {
                ($lower::tail(lower), tangent)
            }

            #[inline]
            fn pair(value: NumberOf<$lower>, tangent: NumberOf<$lower>) -> Self::Number {
                Dual(value, [tangent])
            }

            #[inline]
            fn unpair(Dual(value, [tangent]): Self::Number) -> (NumberOf<$lower>, NumberOf<$lower>) {
                (value, tangent)
            }
        }
    )*};
}

orders! {
    Base => Second;
    First => Third;
    Second => Fourth;
    Third => ;
}

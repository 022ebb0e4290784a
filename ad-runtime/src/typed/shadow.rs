//! What generated code keeps in its variables: a shadow in the forward sweep, and an adjoint in the
//! backward one.
//!
//! The shape `K` is known when a function is checked, and decides what is refused. The *live* flag
//! `L` is known when it is instantiated, and says whether the value varies in this call.

use super::gate::{If, Or, copyable, when};
use super::mode::{Cx, Mode};
use super::shape::{Nil, Shape};
use crate::flag::{Flag, No};
use crate::number::Number;
use std::marker::PhantomData;

pub struct Shadow<'t, M: Mode, L: Flag, K: Shape>(pub(super) If<L, K::Of<'t, M>>);

pub struct Adjoint<M: Mode, L: Flag, K: Shape>(pub(super) If<L, K::Bar<M>>);

copyable! {
    ['t, M: Mode, L: Flag, K: Shape] Shadow<'t, M, L, K>,
    [M: Mode, L: Flag, K: Shape] Adjoint<M, L, K>,
}

impl<'t, M: Mode, L: Flag, K: Shape> Shadow<'t, M, L, K> {
    #[inline(always)]
    pub(super) fn constant() -> Self {
        Shadow(when!(L, K::constant::<M>()))
    }

    #[inline(always)]
    pub(super) fn or_constant(self) -> K::Of<'t, M> {
        if const { L::IS_SET } { self.0.open() } else { K::constant::<M>() }
    }

    /// The same shadow under another flag.
    #[inline(always)]
    pub(super) fn widened<To: Flag>(self) -> Shadow<'t, M, To, K> {
        const {
            assert!(
                To::IS_SET || !L::IS_SET || !K::Active::IS_SET,
                "an active value is written to a place that was taken for a constant"
            );
        }
        Shadow(when!(To, self.or_constant()))
    }
}

impl<M: Mode, L: Flag, K: Shape> Adjoint<M, L, K> {
    #[inline(always)]
    pub(super) fn or_zero(self) -> K::Bar<M> {
        if const { L::IS_SET } { self.0.open() } else { K::zero::<M>() }
    }

    /// The same adjoint under another flag.
    #[inline(always)]
    pub(super) fn regated<To: Flag>(self) -> Adjoint<M, To, K> {
        Adjoint(when!(To, self.or_zero()))
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a constant of any type.
    #[inline(always)]
    pub fn nil(self) -> Shadow<'t, M, No, Nil> {
        Shadow::constant()
    }

    #[inline(always)]
    pub fn constant<L: Flag, K: Shape>(self) -> Shadow<'t, M, L, K> {
        Shadow::constant()
    }
}

/// Says what shape a shadow has, once its value has a type.
#[inline(always)]
pub fn pin<M: Mode, L: Flag, K: Shape>(_: Shadow<'_, M, L, K>, _: PhantomData<K>) {}

/// An adjoint, or a tuple of them.
pub trait Adjoints: Copy + 'static {
    fn zero() -> Self;
    /// The sum of the values of its floats.
    fn total(self) -> f64;
}

impl<M: Mode, L: Flag, K: Shape> Adjoints for Adjoint<M, L, K> {
    #[inline(always)]
    fn zero() -> Self {
        Adjoint(when!(L, K::zero::<M>()))
    }

    #[inline(always)]
    fn total(self) -> f64 {
        let mut total = f64::ZERO;
        if let Some(mut bar) = self.0.get() {
            K::each::<M>(&mut bar, &mut |float| total += float.value());
        }
        total
    }
}

#[inline(always)]
pub fn zero<M: Mode, L: Flag, K: Shape>() -> Adjoint<M, L, K> {
    Adjoints::zero()
}

#[inline(always)]
pub fn add<M: Mode, L: Flag, K: Shape>(sum: &mut Adjoint<M, L, K>, term: Adjoint<M, L, K>) {
    if const { L::IS_SET } {
        K::add::<M>(sum.0.open_mut(), term.0.open());
    }
}

#[inline(always)]
pub fn take<M: Mode, L: Flag, K: Shape>(sum: &mut Adjoint<M, L, K>) -> Adjoint<M, L, K> {
    std::mem::replace(sum, zero())
}

/// A shadow, or a tuple of them.
pub trait Shadows: Copy {
    type Adjoints: Adjoints;
    type Active: Flag;
    type Lends: Flag;
}

impl<M: Mode, L: Flag, K: Shape> Shadows for Shadow<'_, M, L, K> {
    type Adjoints = Adjoint<M, L, K>;
    type Active = K::Active;
    type Lends = K::Lends;
}

macro_rules! tuples {
    () => {
        impl Adjoints for () {
            #[inline(always)]
            fn zero() {}

            #[inline(always)]
            fn total(self) -> f64 {
                f64::ZERO
            }
        }

        impl Shadows for () {
            type Adjoints = ();
            type Active = No;
            type Lends = No;
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: Adjoints, $($rest: Adjoints),*> Adjoints for ($first, $($rest,)*) {
            #[inline(always)]
            fn zero() -> Self {
                ($first::zero(), $($rest::zero(),)*)
            }

            #[inline(always)]
            #[expect(non_snake_case, reason = "each part is named after its type")]
            fn total(self) -> f64 {
                let ($first, $($rest,)*) = self;
                $first.total() $(+ $rest.total())*
            }
        }

        impl<$first: Shadows, $($rest: Shadows),*> Shadows for ($first, $($rest,)*) {
            type Adjoints = ($first::Adjoints, $($rest::Adjoints,)*);
            type Active = Or<$first::Active, <($($rest,)*) as Shadows>::Active>;
            type Lends = Or<$first::Lends, <($($rest,)*) as Shadows>::Lends>;
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T);

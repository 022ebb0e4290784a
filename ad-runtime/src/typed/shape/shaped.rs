//! Which shape each type has.

use super::{Array, Float, FloatSlot, Inert, Mut, Nil, Seq, Shape};
use crate::dispatch::Probe;
use crate::flag::{No, Yes};
use crate::typed::gate::{Not, unrolled};
use crate::typed::memory::Memory;
use crate::typed::mode::Mode;
use std::marker::PhantomData;

pub type ShapeOf<T> = <T as Shaped>::Shape;
pub type SlotOf<'t, M, T> = <ShapeOf<T> as Shape>::Slot<'t, M>;

/// Sees the slots of a value's floats, a row at a time.
pub trait Visitor<'s, M: Mode>: FnMut(&'s [FloatSlot<M>]) {}

impl<'s, M: Mode, F: FnMut(&'s [FloatSlot<M>])> Visitor<'s, M> for F {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Tangent`",
    label = "derive `Tangent` for this type, or make it a constant with `#[tangent(skip)]`"
)]
pub trait Shaped {
    type Shape: Shape;
    /// How many floats it has, if the type settles that and they all travel by value.
    const FLOATS: Option<usize>;

    /// Visits its floats in flat order. Constant sequences get slots on the way.
    fn visit<'s, 't: 's, M: Mode>(
        &self,
        slot: &'s SlotOf<'t, M, Self>,
        tape: &'t Memory<'t>,
        visitor: &mut impl Visitor<'s, M>,
    );

    /// Stands in for specialisation: floats override it to work in bulk.
    #[inline]
    fn visit_slice<'s, 't: 's, M: Mode>(
        items: &[Self],
        slots: &'s [SlotOf<'t, M, Self>],
        tape: &'t Memory<'t>,
        visitor: &mut impl Visitor<'s, M>,
    ) where
        Self: Sized,
    {
        items.iter().zip(slots).for_each(|(item, slot)| item.visit::<M>(slot, tape, visitor));
    }
}

/// The `FLOATS` of a type with these parts.
pub const fn total_floats(mut parts: &[Option<usize>]) -> Option<usize> {
    let mut total = 0;
    while let [first, rest @ ..] = parts {
        let Some(floats) = first else { return None };
        (total, parts) = (total + *floats, rest);
    }
    Some(total)
}

/// `[generics] Type => Shape, FLOATS, |value, slot, tape, visitor| visit;`
macro_rules! shaped {
    ($([$($generics:tt)*] $type:ty => $shape:ty, $floats:expr,
        |$value:pat_param, $slot:pat_param, $tape:pat_param, $visitor:pat_param| $visit:expr;)*) => {$(
        impl<$($generics)*> $crate::typed::shape::Shaped for $type {
            type Shape = $shape;
            const FLOATS: Option<usize> = $floats;

            #[inline(always)]
            fn visit<'s, 't: 's, M: $crate::typed::mode::Mode>(
                &self,
                $slot: &'s $crate::typed::shape::SlotOf<'t, M, Self>,
                $tape: &'t $crate::typed::memory::Memory<'t>,
                $visitor: &mut impl $crate::typed::shape::Visitor<'s, M>,
            ) {
                let $value = self;
                $visit
            }
        }
    )*};
}
pub(in crate::typed) use shaped;

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Shaped for $float {
            type Shape = Float;
            const FLOATS: Option<usize> = Some(1);

            #[inline(always)]
            fn visit<'s, 't: 's, M: Mode>(
                &self,
                slot: &'s FloatSlot<M>,
                _: &'t Memory<'t>,
                visitor: &mut impl Visitor<'s, M>,
            ) {
                visitor(std::slice::from_ref(slot));
            }

            #[inline(always)]
            fn visit_slice<'s, 't: 's, M: Mode>(
                items: &[Self],
                slots: &'s [FloatSlot<M>],
                _: &'t Memory<'t>,
                visitor: &mut impl Visitor<'s, M>,
            ) {
                visitor(&slots[..items.len()]);
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! inactive {
    ($($([$($generics:tt)*])? $type:ty),*) => {
        shaped! { $([$($($generics)*)?] $type => Inert, Some(0), |_, _, _, _| ();)* }
    };
}
inactive!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
inactive!((), bool, char, str, String, std::cmp::Ordering, crate::tangent::private::NoTangent);

shaped! {
    [T: ?Sized] PhantomData<T> => Inert, Some(0), |_, _, _, _| ();
    [] std::ops::Range<usize> => Inert, Some(0), |_, _, _, _| ();
    [T: Shaped + ?Sized] &T => T::Shape, T::FLOATS,
        |value, slot, tape, visitor| T::visit::<M>(value, slot, tape, visitor);
    [T: Shaped + ?Sized] &mut T => Mut<T::Shape>, None, |value, slot, tape, visitor| {
        let blank = || tape.put(T::Shape::slot::<M>(T::Shape::constant::<M>()));
        let target = slot.get().unwrap_or_else(blank);
        slot.set(Some(target));
        T::visit::<M>(value, target, tape, visitor);
    };
    [T: Shaped] [T] => Seq<T::Shape>, None, |items, slot, tape, visitor| {
        let mut slots = slot.get();
        Seq::<T::Shape>::make_writable::<M>(&mut slots, items.len(), tape);
        slot.set(slots);
        T::visit_slice::<M>(items, slots, tape, visitor);
    };
    [T: Shaped] Vec<T> => Seq<T::Shape>, None,
        |items, slot, tape, visitor| items[..].visit::<M>(slot, tape, visitor);
    [T: Shaped, const N: usize] [T; N] => Array<T::Shape, N>, total_floats(&[T::FLOATS; N]),
        |items, slots, tape, visitor| unrolled::<N>(
            #[inline(always)]
            |index| items[index].visit::<M>(&slots[index], tape, visitor),
        );
    [T: Shaped] Option<T> => (T::Shape,), None, |value, slot, tape, visitor| {
        value.iter().for_each(|value| value.visit::<M>(&slot.0, tape, visitor));
    };
    [T: Shaped, E] Result<T, E> => (T::Shape,), None, |value, slot, tape, visitor| {
        value.iter().for_each(|value| value.visit::<M>(&slot.0, tape, visitor));
    };
}

macro_rules! tuples {
    ([$($done:ident $at:tt)*]) => {};
    ([$($done:ident $at:tt)*] $next:ident $next_at:tt $($rest:tt)*) => {
        tuples!(@one $($done $at)* $next $next_at);
        tuples!([$($done $at)* $next $next_at] $($rest)*);
    };
    (@one $($T:ident $at:tt)*) => {
        shaped! {
            [$($T: Shaped),*] ($($T,)*) => ($($T::Shape,)*), total_floats(&[$($T::FLOATS),*]),
                |value, slot, tape, visitor| { $(value.$at.visit::<M>(&slot.$at, tape, visitor);)* };
        }
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

/// A type without a shape counts as `Nil`, which no active value fits. A signature cannot call a
/// probe, so it asks for the shape of `Asked<{ Probe::<T>::IS_SHAPED }, T>`.
pub struct Asked<const IS_SHAPED: bool, T: ?Sized>(PhantomData<T>);

pub trait Answer {
    type Shape: Shape;
}

impl<T: Shaped + ?Sized> Answer for Asked<true, T> {
    type Shape = T::Shape;
}

impl<T: ?Sized> Answer for Asked<false, T> {
    type Shape = Nil;
}

/// Gives `IS_SHAPED` to the probes that have no inherent one.
pub trait Unshaped {
    const IS_SHAPED: bool = false;
}

impl<T: ?Sized> Unshaped for Probe<T> {}

impl<T: Shaped + ?Sized> Probe<T> {
    pub const IS_SHAPED: bool = true;

    #[inline(always)]
    pub fn shape(&self) -> PhantomData<T::Shape> {
        PhantomData
    }

    /// Whether the type is known to hold no float.
    pub fn is_inert(&self) -> Not<<T::Shape as Shape>::Active> {
        Default::default()
    }

    pub fn is_shaped(&self) -> Yes {
        Yes
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline(always)]
    pub fn shape(&self) -> PhantomData<Nil> {
        PhantomData
    }

    pub fn is_inert(&self) -> No {
        No
    }

    pub fn is_shaped(&self) -> No {
        No
    }
}

/// The shape of `$type`, or `Nil`. The type may name no generic parameter.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_shape_or_nil {
    ($type:ty) => {
        <$crate::__typed::Asked<
            {
                #[allow(unused_imports)]
                use $crate::__typed::Unshaped as _;
                <$crate::__typed::Probe<$type>>::IS_SHAPED
            },
            $type,
        > as $crate::__typed::Answer>::Shape
    };
}
pub use crate::__ad_shape_or_nil as shape_or_nil;

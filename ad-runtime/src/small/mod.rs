//! The commonest operations on other crates' small types, on flat shadows. Each has a slower rule too,
//! which generic code and the less common operands get.
#![expect(clippy::type_complexity, reason = "the types are the computation")]
#![cfg_attr(
    not(all(feature = "glam", feature = "nalgebra")),
    allow(dead_code, unused_imports, unused_macros, reason = "some laws serve only one of them")
)]

mod impls;
mod law;
mod lengths;
mod methods;
mod polynomials;
mod smooth;

pub(crate) use impls::{flat_constructors, laws, listing, overloads};
pub use law::*;
pub use lengths::*;
pub use methods::HasMethod;
pub(crate) use methods::method_laws;
pub use polynomials::*;
pub use smooth::{AxisAngle, Formula, Numbers, Smooth};

use crate::array::unrolled;
use crate::cold::apart;
use crate::dispatch::{Operand, Probe};
use crate::flag::{And, Flag, Kept, No, Or, Yes, when};
use crate::formula::{Guarded, Holds};
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::shadow::{Cx, Link};
use crate::shape::{Blank, Float, FloatsOf, Shape, Shaped};
use crate::tape::{Row, reloaded};
use crate::typed::{
    Back, Converted, Cotangent, Cotangents, Given, Hidden, Hint, Pull, Signature, Signed, Typed,
    TypedCall,
};
use std::marker::PhantomData;

/// A flat value, or a reference to one.
pub trait Small {
    /// The type that its laws name: itself without references, or `f64` for any float.
    type Core;
    type Shape: Shape;

    /// Writes its floats, in the order of its shape.
    fn spell(&self, floats: &mut [f64]);
}

impl<T: Small> Small for &T {
    type Core = T::Core;
    type Shape = T::Shape;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spell(&self, floats: &mut [f64]) {
        T::spell(self, floats);
    }
}

/// The other operand of a unary operation.
impl Small for () {
    type Core = ();
    type Shape = Blank;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spell(&self, _: &mut [f64]) {}
}

/// `Primitive` would overlap with references.
macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Small for $float {
            type Core = f64;
            type Shape = Float;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn spell(&self, floats: &mut [f64]) {
                floats[0] = self.number();
            }
        }
    )*};
}
floats!(f32 f64);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn spell_all<T: Primitive, const N: usize>(values: &[T; N], floats: &mut [f64]) {
    unrolled!([(); N], |index| floats[index] = values[index].number());
}

impl<T: Primitive, const N: usize> Small for [T; N]
where
    Self: Shaped,
{
    type Core = Self;
    type Shape = <Self as Shaped>::Shape;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spell(&self, floats: &mut [f64]) {
        spell_all(self, floats);
    }
}

impl<T: Small> Probe<T> {
    /// The shape of what a law has just made. It is flat even where a stored value of its type is not.
    pub fn fresh_shape_or<K>(&self, _: Hint<K>) -> Hint<T::Shape> {
        PhantomData
    }
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn fresh_shape_or<K>(&self, otherwise: Hint<K>) -> Hint<K> {
        otherwise
    }
}

/// The law of the operator or the method `What`, on this core and on the core `B`.
pub trait Obeys<What, B> {
    type Law: Law;
}

pub type LawOf<A, What, B> = <<A as Small>::Core as Obeys<What, <B as Small>::Core>>::Law;

type Floats<K, T> = <K as Shape>::Floats<T>;
type Second<S> = <S as Signature>::Rest;
type Varies<S, L> = And<L, <S as Signature>::Live>;
type Entered<'t, M, S, L, K> =
    Converted<'t, M, <S as Signature>::Live, <S as Signature>::Shape, Varies<S, L>, K>;

/// Whether the backward sweep needs the first of the operands `Own` and `Other`.
type IsKept<W, Own, Other, L> =
    Or<And<<W as Law>::NeedsOwn, Varies<Own, L>>, And<<W as Law>::NeedsOther, Varies<Other, L>>>;

type MayExcept<M, W, S, L> = And<
    <<W as Law>::Exception as Exception>::IsPossible<
        <<S as Signature>::Shape as Shape>::Flat,
        <<M as Mode>::Order as Order>::HasTails,
    >,
    Or<Varies<S, L>, Varies<Second<S>, L>>,
>;

/// The pullback of the law `W`, from the shapes `A` and `B` to `Y`, in a call with the arguments `S`.
#[derive(Clone, Copy)]
pub struct Obeyed<
    't,
    M: Mode,
    S: Signature,
    L: Flag,
    K: Shape,
    W: Law,
    A: Shape,
    B: Shape,
    Y: Shape,
> {
    entered: (Entered<'t, M, S, L, A>, Entered<'t, M, Second<S>, L, B>),
    first: Kept<IsKept<W, S, Second<S>, L>, Floats<A, M::Bar>>,
    second: Kept<IsKept<W, Second<S>, S, L>, Floats<B, M::Bar>>,
    notes: Kept<L, W::Notes<M::Bar>>,
    exception: Kept<MayExcept<M, W, S, L>, Option<Hidden<'t, M, S, L, K>>>,
    result: Converted<'t, M, L, Y, L, K>,
}

pub type ObeyedFor<'t, M, C, W, A, B, Y> = Obeyed<
    't,
    M,
    <C as Signed>::Inputs,
    <C as Signed>::Live,
    <C as Signed>::Shape,
    W,
    <A as Small>::Shape,
    <B as Small>::Shape,
    <Y as Small>::Shape,
>;

#[cfg_attr(not(debug_assertions), inline(always))]
fn mapped<K: Shape, T: Copy + 'static>(blank: T, mut item: impl FnMut(usize) -> T) -> Floats<K, T> {
    let mut row = Floats::<K, T>::filled(blank);
    let items = row.items_mut();
    unrolled!(FloatsOf<K>, |index| items[index] = item(index));
    row
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn converted<K: Shape, T: Copy + 'static, U: Number>(
    row: Floats<K, T>,
    convert: impl Fn(T) -> U,
) -> Floats<K, U> {
    mapped::<K, _>(
        U::ZERO,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| convert(row.items()[index]),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn renoted<W: Law, T: Number, U: Number>(
    notes: W::Notes<T>,
    convert: impl Fn(T) -> U,
) -> W::Notes<U> {
    let mut row = W::Notes::<U>::filled(U::ZERO);
    row.items_mut().iter_mut().zip(notes.items()).for_each(|(to, &from)| *to = convert(from));
    row
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn has_nan<K: Shape, N: Number>(row: Floats<K, N>) -> bool {
    let mut found = false;
    unrolled!(FloatsOf<K>, |index| found |= row.items()[index].has_nan());
    found
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn spelt<X: Small>(value: &X) -> Floats<X::Shape, f64> {
    let mut floats = Floats::<X::Shape, f64>::filled(0.0);
    value.spell(floats.items_mut());
    floats
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn jets<M: Mode, L: Flag, K: Shape>(
    floats: Floats<K, f64>,
    shadow: Typed<'_, M, L, K>,
) -> Floats<K, Jet<M>> {
    let tails = shadow.tails();
    mapped::<K, _>(
        Number::ZERO,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| M::Order::join(floats.items()[index], tails.items()[index]),
    )
}

/// The shadow of an exception, and its pullback.
#[cfg_attr(not(debug_assertions), inline(always))]
fn by_rule<'t, M: Mode, E: Exception, S: Signature, L: Flag, K: Shape>(
    call: TypedCall<'t, M, S, L, K>,
    operands: [&[f64]; 2],
) -> (Typed<'t, M, L, K>, Hidden<'t, M, S, L, K>) {
    let passing = call.pass::<2, _, _>(No, Yes);
    let ((), shadow, pullback) =
        passing.erased().defer(|cx, sources| ((), E::rule(cx, operands, sources)));
    let (shadow, pullback) = passing.finish((shadow, pullback));
    (shadow, call.cx.hide(No, pullback))
}

/// The shadow of a `Y` that follows from two operands by the law `W`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn obey<'t, M: Mode, C: Given<'t, M>, W: Law, A: Small, B: Small, Y: Small>(
    call: C,
    (a, b): (&A, &B),
) -> (C::Result, Back<ObeyedFor<'t, M, C, W, A, B, Y>>) {
    let call = call.typed();
    let (cx, (first, rest)) = (call.cx, call.shadows.split());
    let (link, floats) = (first.link(), (spelt(a), spelt(b)));
    let (first, second) = (cx.reshape(PhantomData, first), cx.reshape(PhantomData, rest.split().0));
    let (a, b) =
        (jets::<M, _, A::Shape>(floats.0, first.0), jets::<M, _, B::Shape>(floats.1, second.0));
    let mut shadow = Typed::constant();
    if const { C::Live::IS_SET && M::Order::LEVELS > 0 } {
        let outputs = ObeyedFor::<M, C, W, A, B, Y>::push_safely(a, b);
        let tails = mapped::<Y::Shape, _>(
            M::Order::NO_TAIL,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| M::Order::tail(outputs.items()[index]),
        );
        shadow = Typed::new(tails, Link::NONE);
    }
    let ((mut shadow, result), mut exception) = (call.reshaped(shadow), None);
    if const { MayExcept::<M, W, C::Inputs, C::Live>::IS_SET }
        && W::Exception::applies(cx, [floats.0.items(), floats.1.items()], link)
    {
        let ruled = apart(move || {
            by_rule::<M, W::Exception, _, _, _>(call, [floats.0.items(), floats.1.items()])
        });
        (shadow, exception) = (ruled.0, Some(ruled.1));
    }
    let pullback = Obeyed {
        entered: (first.1, second.1),
        first: when!(IsKept<W, C::Inputs, Second<C::Inputs>, C::Live>, converted::<A::Shape, _, _>(a, M::keep)),
        second: when!(IsKept<W, Second<C::Inputs>, C::Inputs, C::Live>, converted::<B::Shape, _, _>(b, M::keep)),
        notes: when!(C::Live, ObeyedFor::<M, C, W, A, B, Y>::note_safely(a, b)),
        result,
        exception: MayExcept::<M, W, C::Inputs, C::Live>::keep(exception),
    };
    (C::result(shadow), Back(pullback))
}

/// A law runs without guards, and again with them only if it has given a NaN.
impl<M: Mode, S: Signature, L: Flag, K: Shape, W: Law, A: Shape, B: Shape, Y: Shape>
    Obeyed<'_, M, S, L, K, W, A, B, Y>
{
    const VARY: [bool; 2] = [Varies::<S, L>::IS_SET, Varies::<Second<S>, L>::IS_SET];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<T: Number, N: Holds<T>>(a: Floats<A, T>, b: Floats<B, T>) -> Floats<Y, T> {
        let (a, b) = (converted::<A, _, _>(a, N::holding), converted::<B, _, _>(b, N::holding));
        let mut outputs = Floats::<Y, N>::filled(N::ZERO);
        W::push([a.items(), b.items()], Self::VARY, outputs.items_mut());
        converted::<Y, _, _>(outputs, N::held)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_safely<T: Number>(a: Floats<A, T>, b: Floats<B, T>) -> Floats<Y, T> {
        let outputs = Self::push::<T, T>(a, b);
        if const { W::HAS_PRODUCTS } && has_nan::<Y, T>(outputs) {
            return apart(move || Self::push::<T, Guarded<T>>(a, b));
        }
        outputs
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note<N: Holds<Jet<M>>>(a: Floats<A, Jet<M>>, b: Floats<B, Jet<M>>) -> W::Notes<M::Bar> {
        let (a, b) = (converted::<A, _, _>(a, N::holding), converted::<B, _, _>(b, N::holding));
        let mut notes = W::Notes::<N>::filled(N::ZERO);
        W::note([a.items(), b.items()], notes.items_mut());
        renoted::<W, _, _>(notes, |note| M::keep(note.held()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note_safely(a: Floats<A, Jet<M>>, b: Floats<B, Jet<M>>) -> W::Notes<M::Bar> {
        if const { !M::REVERSE || W::Notes::<f64>::LEN == 0 } {
            return Row::filled(M::Bar::ZERO);
        }
        let notes = Self::note::<Jet<M>>(a, b);
        if const { M::Order::LEVELS > 0 } && notes.items().iter().any(|note| note.has_nan()) {
            return apart(move || Self::note::<Guarded<Jet<M>>>(a, b));
        }
        notes
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sums<N: Holds<M::Bar>>(
        self,
        bars: Floats<Y, M::Bar>,
    ) -> (Floats<A, M::Bar>, Floats<B, M::Bar>) {
        let a =
            IsKept::<W, S, Second<S>, L>::recall(self.first).unwrap_or(Row::filled(M::Bar::ZERO));
        let b =
            IsKept::<W, Second<S>, S, L>::recall(self.second).unwrap_or(Row::filled(M::Bar::ZERO));
        let (a, b) = (converted::<A, _, _>(a, N::holding), converted::<B, _, _>(b, N::holding));
        let bars = converted::<Y, _, _>(bars, N::holding);
        let mut sums = (Floats::<A, N>::filled(N::ZERO), Floats::<B, N>::filled(N::ZERO));
        let notes = renoted::<W, _, _>(L::open(self.notes), N::holding);
        W::pull(
            [a.items(), b.items(), notes.items()],
            Self::VARY,
            bars.items(),
            [sums.0.items_mut(), sums.1.items_mut()],
        );
        (converted::<A, _, _>(sums.0, N::held), converted::<B, _, _>(sums.1, N::held))
    }
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape, W: Law, A: Shape, B: Shape, Y: Shape> Pull<'t, M>
    for Obeyed<'t, M, S, L, K, W, A, B, Y>
{
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        if const { !L::IS_SET } {
            return Cotangents::zeros();
        }
        if let Some(Some(rule)) = MayExcept::<M, W, S, L>::recall(self.exception) {
            return apart(move || rule.pull(cx, bar));
        }
        let bars = self.result.back(cx, bar).bars();
        let mut sums = self.sums::<M::Bar>(bars);
        if const { W::HAS_PRODUCTS } && has_nan::<A, _>(sums.0) | has_nan::<B, _>(sums.1) {
            // Without the copy, the hot path would store its sums where the call returns them.
            sums = reloaded(&apart(move || self.sums::<Guarded<M::Bar>>(bars)));
        }
        let second =
            Cotangents::join(self.entered.1.back(cx, Cotangent::new(sums.1)), Cotangents::zeros());
        Cotangents::join(self.entered.0.back(cx, Cotangent::new(sums.0)), second)
    }
}

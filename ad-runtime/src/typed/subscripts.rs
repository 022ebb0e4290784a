//! `container[index]`, where the macro does not know the container's type.

use super::reads::Read;
use super::register::{Cotangent, Typed, zero};
use super::signature::FirstBar;
use super::{Back, Cotangents, Given, Pull, PullFor, Signature, Signed};
use super::{Hint, Policy};
use crate::dispatch::{Both, Pending, Probe, Reference, answers};
use crate::flag::{And, Flag, No, Yes};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::shape::{InBlock, Key, Nth, Shape, Unkeyed};
use crate::structure::Class;
use std::marker::PhantomData;
use std::ops::Deref;

/// The derivative of an annotated `Index`. Its call has the container and the index.
pub trait Subscript<I> {
    fn __ad_subscript<'t, M: Mode, C: Given<'t, M>>(
        &self,
        index: I,
        call: C,
    ) -> (C::Result, Back<impl PullFor<'t, M, C> + use<'t, Self, I, M, C>>);
}

/// A container whose elements lie in the order of its slots, and of its row if it is flat. A `usize`
/// is its own position.
pub trait Positioned<I> {
    fn position(&self, index: &I) -> usize;
}

macro_rules! positioned {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> $crate::typed::Positioned<usize> for $type {
            #[inline(always)]
            fn position(&self, index: &usize) -> usize {
                *index
            }
        }
    )*};
}
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub(crate) use positioned;

positioned!([T, const N: usize] [T; N], [T] [T], [T] Vec<T>);

impl<T: Positioned<I> + ?Sized, I> Probe<Both<T, I>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(&self, container: &T, index: &I) -> usize {
        container.position(index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn literal_key<const INDEX: usize>(&self) -> Nth<INDEX> {
        Nth
    }
}

/// A container that knows the slot of each element, whatever its strides.
pub trait Strided<I> {
    /// Any slot will do for an index that is out of range.
    fn slot(&self, index: &I) -> usize;
}

impl<T: Strided<I> + ?Sized, I> Probe<Both<T, I>, 1> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(&self, container: &T, index: &I) -> InBlock {
        InBlock(container.slot(index))
    }
}

impl<T: ?Sized, I> Probe<Both<T, I>, 2> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(&self, _: &T, _: &I) -> Unkeyed {
        Unkeyed
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn literal_key<const INDEX: usize>(&self) -> Unkeyed {
        Unkeyed
    }
}

/// How a container is indexed. If its `Index` is annotated, that may call the function that uses it.
///
/// Generated code calls the `Subscript` itself. A function in between would return a type that holds
/// the container's lifetimes.
#[derive(Clone, Copy, Default)]
pub struct Indexing<IsAnnotated, IsReference> {
    pub recurs: IsAnnotated,
    is_reference: PhantomData<IsReference>,
}

answers! { indexing:
    0 [T: Subscript<I> + ?Sized, I] Both<T, I> => Indexing<Yes, No>;
    1 [T: Reference<Target: Subscript<I>>, I] Both<T, I> => Indexing<Yes, Yes>;
    2 [T: ?Sized, I] Both<T, I> => Indexing<No, No>;
}

macro_rules! containers {
    ($($flags:ty, [$($bound:tt)*] |$container:pat_param, $key:pat_param, $find:pat_param| -> $type:ty $body:block)*) => {$(
        impl $flags {
            /// What has the method of `Subscript`. Without an annotated one, the element is at the key
            /// in a flat container, and else where the closure finds it.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn container<'c, 't, M: Mode, T: $($bound)*, Q, E: Flag, F>(
                self,
                _: Cx<'t, M>,
                ($container, $key): (&'c T, (Q, Class)),
                $find: F,
            ) -> $type
            where
                F: Fn(Source<'t, M>) -> (Source<'t, M>, Pending<E>),
            $body
        }
    )*};
}

containers! {
    Indexing<Yes, No>, [?Sized] |container, _, _| -> &'c T { container }
    Indexing<Yes, Yes>, [Deref] |container, _, _| -> &'c T::Target { container }
    Indexing<No, No>, [?Sized] |_, key, find| -> ByRule<Q, F> { ByRule(key, find) }
}

pub struct ByRule<Q, F>((Q, Class), F);

impl<Q: Key, F> ByRule<Q, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_subscript<'t, M: Mode, C: Given<'t, M>, E: Flag>(
        &self,
        _: impl Sized,
        call: C,
    ) -> (C::Result, Back<ElementFor<'t, M, C, Q, E>>)
    where
        F: Fn(Source<'t, M>) -> (Source<'t, M>, Pending<E>),
    {
        let call = call.typed();
        let reading = call.cx.reading(PhantomData, &call.shadows.split().0, ((), self.0.0));
        let (source, pending) = self.1(reading.far());
        let (part, read) = reading.taken(reading.nearer(source, self.0.1.of_element()).split());
        (C::result(part), Back(Found { pending, read }))
    }
}

/// The pullback of an element that a rule has found. `E` is set if that may leave events.
#[derive(Clone, Copy)]
pub struct Found<'t, M: Mode, S: Signature, L: Flag, K: Shape, Q: Key, E: Flag> {
    pending: Pending<E>,
    read: Read<'t, M, S::Live, S::Shape, ((), Q), L, Hint<K>>,
}

type ElementFor<'t, M, C, Q, E> =
    Found<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape, Q, E>;

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape, Q: Key, E: Flag> Pull<'t, M>
    for Found<'t, M, S, L, K, Q, E>
{
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        let mut whole = zero();
        self.pull_into(cx, bar, &mut whole, &[]);
        Cotangents::join(whole, Cotangents::zeros())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_into(
        self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, L, K>,
        container: &mut FirstBar<M, S>,
        indices: &[Option<usize>],
    ) {
        self.read.undo_around(
            container,
            bar,
            indices,
            #[cfg_attr(not(debug_assertions), inline(always))]
            || self.pending.unwind(cx),
        );
    }
}

/// The shape of an element of this container.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn element_hint<M: Mode, L: Flag, K: Shape, P: Policy>(
    _: P,
    _: Typed<'_, M, L, K>,
) -> Hint<P::Shape<And<<P::Inline as Shape>::Flat, K::Flat>>> {
    PhantomData
}

impl<T: ?Sized, I> Probe<Both<T, I>> {
    /// The container's type.
    pub fn first(&self) -> Probe<T> {
        Probe::default()
    }
}

//! Which fields, elements and pointers a derivative can be followed through.

use super::probe::{Both, Probe, default};
use super::wrappers::Via;
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::shadow::{Cx, Link, Source};
use crate::shape::{Followed, Key, Whole};
use crate::structure::{Carrier, Class, Classed, Field};
use crate::tape::Mark;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

/// A step into a part of a value.
pub struct Step<Followed, Known, Declared = No, T: ?Sized = ()> {
    /// Whether a derivative can lie behind it.
    pub followed: Followed,
    /// `No` if the value may be active, but the step goes through code that has no derivative.
    pub known: Known,
    /// Whether the value's type has a place for the part in its tangent, or skips it on purpose.
    pub declared: Declared,
    kind: PhantomData<fn(&T)>,
}

impl<F: Flag, K: Flag, D: Flag, T: ?Sized> Default for Step<F, K, D, T> {
    #[inline]
    fn default() -> Self {
        Step { followed: default(), known: default(), declared: default(), kind: PhantomData }
    }
}

/// Names a field by `key`s.
pub struct Named<const VARIANT: u64, const NAME: u64>;

pub trait Position {
    const INDEX: usize;
    type Key: Key;
    /// The step that comes before, if the position is in a wrapper's field.
    const VIA: Via = Via(None);
}

impl Position for () {
    const INDEX: usize = 0;
    type Key = Whole;
}

impl<T: Field<V, N> + ?Sized, const V: u64, const N: u64> Position for Both<T, Named<V, N>> {
    const INDEX: usize = T::INDEX;
    type Key = T::Key;
}

impl<T: Field<V, N> + ?Sized, const V: u64, const N: u64> Probe<Both<T, Named<V, N>>> {
    #[inline]
    pub fn field(&self) -> Step<T::Followed, Yes, Yes, Both<T, Named<V, N>>> {
        default()
    }
}

impl<F: Flag, K, D, P: Position> Step<F, K, D, P> {
    /// The field's slot, unless it is a constant.
    #[inline]
    pub fn index(self) -> Option<usize> {
        F::IS_SET.then_some(P::INDEX)
    }

    #[inline(always)]
    pub fn key(self) -> Followed<F, P::Key> {
        default()
    }

    #[inline]
    pub fn via(self) -> Via {
        P::VIA
    }

    #[inline]
    pub fn path(self) -> (Via, Option<usize>) {
        (P::VIA, self.index())
    }
}

/// `Box`, `Rc`, `Arc` and references, which have the shadow of what they point to.
impl<T: Classed + Deref, U: ?Sized> Probe<Both<T, U>>
where
    T: Deref<Target = <T as Classed>::Pointee>,
{
    #[inline]
    pub fn pointer(&self) -> Step<Yes, Yes, Yes> {
        default()
    }
}

/// A container whose elements can be followed.
pub trait Indexed<I> {
    /// Whether finding an element may leave events.
    type Eventful: Flag;

    /// `class` is `Class::Float` only if the element is a float.
    fn element<'t, M: Mode>(
        &self,
        index: I,
        cx: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> Source<'t, M>;
}

pub trait IndexedMut<I> {
    fn element_mut<'t, M: Mode>(
        &mut self,
        index: I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M>;
}

macro_rules! through_pointers {
    ($($pointer:ty),*; $($exclusive:ty),*) => {
        $(impl<T: Indexed<I> + ?Sized, I> Indexed<I> for $pointer {
            type Eventful = T::Eventful;

            #[inline]
            fn element<'t, M: Mode>(&self, index: I, cx: Cx<'t, M>, whole: Source<'t, M>, class: Class)
                -> Source<'t, M> {
                T::element(self, index, cx, whole, class)
            }
        })*
        $(impl<T: IndexedMut<I> + ?Sized, I> IndexedMut<I> for $exclusive {
            #[inline]
            fn element_mut<'t, M: Mode>(&mut self, index: I, cx: Cx<'t, M>, whole: Link<'t, M>)
                -> Link<'t, M> {
                T::element_mut(self, index, cx, whole)
            }
        })*
    };
}
through_pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>; &mut T, Box<T>);

/// An index that is followed.
#[derive(Clone, Copy, Default)]
pub struct Element {
    pub followed: Yes,
    pub known: Yes,
    pub declared: Yes,
}

impl<T: Indexed<I> + ?Sized, I> Probe<Both<T, I>> {
    #[inline]
    pub fn element(&self) -> Element {
        default()
    }
}

impl<T: IndexedMut<I> + ?Sized, I> Probe<Both<T, I>> {
    #[inline]
    pub fn element_mut(&self) -> Element {
        default()
    }
}

macro_rules! not_followed {
    ($level:literal [$($bound:tt)*] $known:ident: $($method:ident)*) => {
        impl<T: ?Sized + $($bound)*, U: ?Sized> Probe<Both<T, U>, $level> {$(
            #[inline]
            pub fn $method(&self) -> Step<No, $known> {
                default()
            }
        )*}
    };
}
// The levels before these are those of wrappers.
not_followed!(2 [Carrier] No: field);
not_followed!(3 [] No: pointer element element_mut);
// A struct without a tangent is a constant: it cannot be built from active values.
not_followed!(3 [] Yes: field);

/// The events that finding an element left.
#[derive(Clone, Copy)]
pub struct Pending<E: Flag>(E::Kept<Mark>);

impl<E: Flag> Pending<E> {
    #[inline(always)]
    pub fn unwind<M: Mode>(self, cx: Cx<'_, M>) {
        if const { E::IS_SET } {
            cx.unwind(E::open(self.0));
        }
    }
}

impl Element {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<'t, M: Mode, T: Indexed<I> + ?Sized, I: Clone>(
        self,
        container: &T,
        index: &I,
        cx: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> (Source<'t, M>, Pending<T::Eventful>) {
        let pending = Pending(T::Eventful::keep(cx.mark()));
        (container.element(index.clone(), cx, whole, class), pending)
    }

    #[inline]
    pub fn open<'t, M: Mode, T: IndexedMut<I> + ?Sized, I: Clone>(
        self,
        container: &mut T,
        index: &I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        container.element_mut(index.clone(), cx, whole)
    }
}

impl<K: Flag> Step<No, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<'t, M: Mode, T: ?Sized, I>(
        self,
        _: &T,
        _: &I,
        _: Cx<'t, M>,
        _: Source<'t, M>,
        _: Class,
    ) -> (Source<'t, M>, Pending<No>) {
        (Source::CONSTANT, Pending(()))
    }

    #[inline]
    pub fn open<'t, M: Mode, T: ?Sized, I>(
        self,
        _: &T,
        _: &I,
        _: Cx<'t, M>,
        _: Link<'t, M>,
    ) -> Link<'t, M> {
        Link::NONE
    }
}

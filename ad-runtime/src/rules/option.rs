//! The methods of `Option`, and those of `bool` that make one.

use super::parts::*;
use super::pointers::Transparent;
use crate::iteration::{Items, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use std::ops::DerefMut;
use std::option;

/// A `&mut` to the payload of the variant at `place`.
pub fn payload_mut<'t, M: Mode>(cx: Cx<'t, M>, place: Source<'t, M>) -> Source<'t, M> {
    Elements::open(cx, place, 1).place(0)
}

/// A `&mut` to what that payload, a `T`, derefs to.
pub fn target_mut<'t, T, M: Mode>(cx: Cx<'t, M>, place: Source<'t, M>) -> Source<'t, M> {
    if is_reference::<T>() { place.part(0) } else { payload_mut(cx, place) }
}

#[rules(Option)]
impl<T> Option<T> {
    fn unwrap(self, [this]: Sources) -> T {
        (self.unwrap(), payload(this))
    }

    fn expect(self, message: &str, [this, _]: Sources) -> T {
        (self.expect(message), payload(this))
    }

    fn unwrap_or(self, default: T, [this, that]: Sources) -> T {
        unpacked((self, this)).unwrap_or((default, that))
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, f: F, [this, _]: Sources) -> T {
        unpacked((self, this)).unwrap_or_else(|| cx.invoke([], f))
    }

    fn unwrap_or_default(self, [this]: Sources) -> T
    where
        T: Default,
    {
        unpacked((self, this)).unwrap_or_else(|| constant(T::default()))
    }

    fn map<U, F: FnOnce(T) -> U>(self, f: F, [this, _]: Sources) -> Option<U> {
        packed(cx, unpacked((self, this)).map(|pair| apply(cx, pair, f)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F, [this, that, _]: Sources) -> U {
        unpacked((self, this)).map_or((default, that), |pair| apply(cx, pair, f))
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(
        self,
        default: D,
        f: F,
        [this, _, _]: Sources,
    ) -> U {
        unpacked((self, this)).map_or_else(|| cx.invoke([], default), |pair| apply(cx, pair, f))
    }

    fn inspect<F: FnOnce(&T)>(self, f: F, [this, _]: Sources) -> Option<T> {
        packed(cx, unpacked((self, this)).inspect(|pair| ask(cx, pair, f)))
    }

    fn filter<P: FnOnce(&T) -> bool>(self, f: P, [this, _]: Sources) -> Option<T> {
        packed(cx, unpacked((self, this)).filter(|pair| ask(cx, pair, f)))
    }

    fn is_some_and(self, f: impl FnOnce(T) -> bool, [this, _]: Sources) -> bool {
        constant(unpacked((self, this)).is_some_and(|pair| apply(cx, pair, f).0))
    }

    fn is_none_or(self, f: impl FnOnce(T) -> bool, [this, _]: Sources) -> bool {
        constant(unpacked((self, this)).is_none_or(|pair| apply(cx, pair, f).0))
    }

    fn and<U>(self, other: Option<U>, [_, that]: Sources) -> Option<U> {
        (self.and(other), that)
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F, [this, _]: Sources) -> Option<U> {
        unpacked((self, this)).map_or(constant(None), |pair| apply(cx, pair, f))
    }

    fn or(self, other: Option<T>, [this, that]: Sources) -> Option<T> {
        if self.is_some() { (self, taken(this)) } else { (other, that) }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, f: F, [this, _]: Sources) -> Option<T> {
        if self.is_some() { (self, taken(this)) } else { cx.invoke([], f) }
    }

    fn xor(self, other: Option<T>, [this, that]: Sources) -> Option<T> {
        let source = if self.is_some() { taken(this) } else { that };
        (self.xor(other), source)
    }

    fn zip<U>(self, other: Option<U>, [this, that]: Sources) -> Option<(T, U)> {
        optional(cx, self.zip(other), || gather(cx, [payload(this), payload(that)]))
    }

    fn ok_or<E>(self, error: E, [this, that]: Sources) -> Result<T, E> {
        let source = if self.is_some() { taken(this) } else { gather(cx, [that]) };
        (self.ok_or(error), source)
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, f: F, [this, _]: Sources) -> Result<T, E> {
        match self {
            Some(value) => (Ok(value), taken(this)),
            None => {
                let (error, source) = cx.invoke([], f);
                (Err(error), gather(cx, [source]))
            }
        }
    }

    fn as_ref(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.as_ref(), || element(this, 0))
    }

    fn as_mut(&mut self, [this]: Sources) -> Option<&mut T> {
        optional(cx, self.as_mut(), || payload_mut(cx, this))
    }

    fn as_deref(&self, [this]: Sources) -> Option<&T::Target>
    where
        T: Transparent,
    {
        optional(cx, self.as_deref(), || element(this, 0))
    }

    fn as_deref_mut(&mut self, [this]: Sources) -> Option<&mut T::Target>
    where
        T: Transparent + DerefMut,
    {
        optional(cx, self.as_deref_mut(), || target_mut::<T, M>(cx, this))
    }

    fn iter(&self, [this]: Sources) -> Traced<'t, M, Items<'t, M, option::Iter<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn iter_mut(&mut self, [this]: Sources) -> Traced<'t, M, Items<'t, M, option::IterMut<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn take(&mut self, [this]: Sources) -> Option<T> {
        (self.take(), exchange(cx, this.shadow.link.slot_of::<Self>(), Source::CONSTANT))
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, f: P, [this, _]: Sources) -> Option<T> {
        match self.take_if(|value| apply(cx, (value, payload_mut(cx, this)), f).0) {
            None => constant(None),
            taken => (taken, exchange(cx, this.shadow.link.slot_of::<Self>(), Source::CONSTANT)),
        }
    }

    fn replace(&mut self, value: T, [this, that]: Sources) -> Option<T> {
        (self.replace(value), exchange(cx, this.shadow.link.slot_of::<Self>(), gather(cx, [that])))
    }

    fn insert(&mut self, value: T, [this, that]: Sources) -> &mut T {
        Elements::open(cx, this, 1).set(0, that);
        (self.insert(value), payload_mut(cx, this))
    }

    fn get_or_insert(&mut self, value: T, [this, that]: Sources) -> &mut T {
        if self.is_none() {
            Elements::open(cx, this, 1).set(0, that);
        }
        (self.get_or_insert(value), payload_mut(cx, this))
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, f: F, [this, _]: Sources) -> &mut T {
        let value = self.get_or_insert_with(|| {
            let (value, source) = cx.invoke([], f);
            Elements::open(cx, this, 1).set(0, source);
            value
        });
        (value, payload_mut(cx, this))
    }
}

macro_rules! references {
    ($name:ident $($exclusive:ident)?) => {
        #[rules($name)]
        impl<T> Option<&$($exclusive)? T> {
            fn copied(self, [this]: Sources) -> Option<T>
            where
                T: Copy,
            {
                optional(cx, self.copied(), || cloned::<T, M>(this.part(0)))
            }

            fn cloned(self, [this]: Sources) -> Option<T>
            where
                T: Clone,
            {
                optional(cx, self.cloned(), || cloned::<T, M>(this.part(0)))
            }
        }
    };
}
references!(OptionRef);
references!(OptionMut mut);

#[rules(OptionOption)]
impl<T> Option<Option<T>> {
    fn flatten(self, [this]: Sources) -> Option<T> {
        (self.flatten(), payload(this))
    }
}

#[rules(OptionResult)]
impl<T, E> Option<Result<T, E>> {
    fn transpose(self, [this]: Sources) -> Result<Option<T>, E> {
        let source = if let Some(Err(_)) = self { payload(this) } else { taken(this) };
        (self.transpose(), source)
    }
}

#[rules(OptionPair)]
impl<A, B> Option<(A, B)> {
    fn unzip(self, [this]: Sources) -> (Option<A>, Option<B>) {
        let halves = [0, 1].map(|index| gather(cx, [payload(this).part(index)]));
        (self.unzip(), gather(cx, halves))
    }
}

#[rules(Bool)]
impl bool {
    fn then<T, F: FnOnce() -> T>(self, f: F, _: Sources) -> Option<T> {
        packed(cx, self.then(|| cx.invoke([], f)))
    }

    fn then_some<T>(self, value: T, [_, that]: Sources) -> Option<T> {
        optional(cx, self.then_some(value), || that)
    }
}

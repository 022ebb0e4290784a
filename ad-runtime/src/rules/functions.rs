//! The free functions of std. Each has a companion of its name, as an annotated function has.

pub use super::choices::{max, max_by, min, min_by};
use super::cloning::{Repeated, Repeating, Token};
use super::parts::{Elements, cloned, constant, exchange, lent, load, shared, store};
use super::stages::*;
use crate::iteration::{Pair, Traced};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::Source;
use ad_macros::rules;
use std::{array, hint, iter, mem, slice};

#[rules]
fn swap<T>(a: &mut T, b: &mut T, [first, second]: Sources) {
    let [first, second] = [first, second].map(|place| place.shadow.link.slot_of::<T>());
    store(cx, second, exchange(cx, first, load(second)));
    mem::swap(a, b);
    constant(())
}

#[rules]
fn replace<T>(target: &mut T, value: T, [place, new]: Sources) -> T {
    (mem::replace(target, value), exchange(cx, place.shadow.link.slot_of::<T>(), new))
}

#[rules]
fn take<T: Default>(target: &mut T, [place]: Sources) -> T {
    (mem::take(target), exchange(cx, place.shadow.link.slot_of::<T>(), Source::CONSTANT))
}

#[rules]
fn drop<T>(value: T, _: Sources) {
    mem::drop(value);
    constant(())
}

#[rules]
fn black_box<T>(value: T, [source]: Sources) -> T {
    (hint::black_box(value), source)
}

#[rules]
fn identity<T>(value: T, [source]: Sources) -> T {
    (value, source)
}

#[rules]
fn from_ref<T>(value: &T, [source]: Sources) -> &[T] {
    let only = Elements::build(cx, 1, |_| cloned::<T, M>(source));
    (slice::from_ref(value), lent(only.owner()))
}

#[rules]
fn array_from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F, _: Sources) -> [T; N] {
    let elements = Elements::new(cx, N);
    let values = array::from_fn(|index| {
        let (value, source) = cx.invoke([Source::CONSTANT], || f(index));
        elements.set(index, source);
        value
    });
    (values, elements.owner())
}

#[rules]
fn zip<A: IntoIterator, B: IntoIterator>(
    a: A,
    b: B,
    [first, second]: Sources,
) -> Zipped<'t, M, A::IntoIter, B::IntoIter> {
    cx.trace(staged(cx, cx.items(a, first).zip(cx.items(b, second)), Pairing))
}

#[rules]
fn once<T>(value: T, [source]: Sources) -> Traced<'t, M, iter::Once<Pair<'t, M, T>>> {
    // The iterator may be cloned.
    cx.trace(iter::once((value, shared(source))))
}

#[rules]
fn repeat<T: Clone>(value: T, [source]: Sources) -> Repeated<'t, M, iter::Repeat<Token>, T> {
    cx.trace(staged(cx, iter::repeat(Token::CLONE), Repeating::new(value, source)))
}

#[rules]
fn repeat_n<T: Clone>(
    value: T,
    count: usize,
    [source, _]: Sources,
) -> Repeated<'t, M, iter::RepeatN<Token>, T> {
    cx.trace(staged(cx, iter::repeat_n(Token::ORIGINAL, count), Repeating::new(value, source)))
}

/// A stage that needs no input.
pub(super) type Endless<'t, M, S> = Staged<'t, M, iter::Repeat<()>, S>;

#[rules]
fn repeat_with<T, F: FnMut() -> T>(
    f: F,
    _: Sources,
) -> Traced<'t, M, Endless<'t, M, Generating<F>>> {
    cx.trace(staged(cx, iter::repeat(()), Generating(f)))
}

#[rules]
fn iter_from_fn<T, F: FnMut() -> Option<T>>(
    f: F,
    _: Sources,
) -> Traced<'t, M, Until<Staged<'t, M, Endless<'t, M, Generating<F>>, Unpacking>>> {
    cx.trace(Until::new(staged(cx, staged(cx, iter::repeat(()), Generating(f)), Unpacking)))
}

#[rules]
fn successors<T, F: FnMut(&T) -> Option<T>>(
    first: Option<T>,
    f: F,
    [source, _]: Sources,
) -> Traced<'t, M, Succeeding<'t, M, T, F>> {
    cx.trace(Succeeding(cx, first, Held(source), f))
}

/// What `.into_iter()` becomes where the receiver's type is generic.
pub fn iterate<I: IntoIterator>(iterable: I) -> I::IntoIter {
    iterable.into_iter()
}

#[rules]
fn iterate<I: IntoIterator>(
    iterable: I,
    [source]: Sources,
) -> Traced<'t, M, crate::iteration::Items<'t, M, I::IntoIter>> {
    cx.trace(cx.items(iterable, source))
}

/// Has a method for each function that may be imported under another name.
pub struct Renamed;

macro_rules! renamed {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $result:ty, $count:literal;)*) => {$(
        impl Renamed {
            #[inline]
            pub fn $name<'t, M: Mode, $($generics)*>(self, $($argument: $type,)* call: Call<'t, M, $count>)
                -> Ruled<'t, M, $result, $count>
            {
                $name::__Companion.derivative($($argument,)* call)
            }
        }
    )*};
}

renamed! {
    swap[T](a: &mut T, b: &mut T) -> (), 2;
    replace[T](target: &mut T, value: T) -> T, 2;
    take[T: Default](target: &mut T) -> T, 1;
    zip[A: IntoIterator, B: IntoIterator](a: A, b: B) -> Zipped<'t, M, A::IntoIter, B::IntoIter>, 2;
}

//! The methods of `Result`.

use super::option::payload_mut;
use super::parts::*;
use super::pointers::Transparent;
use crate::iteration::{Items, Pair, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use std::fmt::Debug;
use std::result;

/// A payload of either variant, with its source.
type Either<'t, M, T, E> = Result<Pair<'t, M, T>, Pair<'t, M, E>>;

fn split<M: Mode, T, E>(result: Result<T, E>, source: Source<'_, M>) -> Either<'_, M, T, E> {
    let source = payload(source);
    result.map(|value| (value, source)).map_err(|error| (error, source))
}

fn join<'t, M: Mode, T, E>(
    cx: Cx<'t, M>,
    either: Either<'t, M, T, E>,
) -> Pair<'t, M, Result<T, E>> {
    match either {
        Ok((value, source)) => (Ok(value), gather(cx, [source])),
        Err((error, source)) => (Err(error), gather(cx, [source])),
    }
}

#[rules(Result)]
impl<T, E> Result<T, E> {
    fn unwrap(self, [this]: Sources) -> T
    where
        E: Debug,
    {
        (self.unwrap(), payload(this))
    }

    fn expect(self, message: &str, [this, _]: Sources) -> T
    where
        E: Debug,
    {
        (self.expect(message), payload(this))
    }

    fn unwrap_err(self, [this]: Sources) -> E
    where
        T: Debug,
    {
        (self.unwrap_err(), payload(this))
    }

    fn expect_err(self, message: &str, [this, _]: Sources) -> E
    where
        T: Debug,
    {
        (self.expect_err(message), payload(this))
    }

    fn unwrap_or(self, default: T, [this, that]: Sources) -> T {
        split(self, this).unwrap_or((default, that))
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, f: F, [this, _]: Sources) -> T {
        split(self, this).unwrap_or_else(|error| apply(cx, error, f))
    }

    fn unwrap_or_default(self, [this]: Sources) -> T
    where
        T: Default,
    {
        split(self, this).unwrap_or_else(|_| constant(T::default()))
    }

    fn ok(self, [this]: Sources) -> Option<T> {
        (self.ok(), taken(this))
    }

    fn err(self, [this]: Sources) -> Option<E> {
        (self.err(), taken(this))
    }

    fn map<U, F: FnOnce(T) -> U>(self, f: F, [this, _]: Sources) -> Result<U, E> {
        join(cx, split(self, this).map(|pair| apply(cx, pair, f)))
    }

    fn map_err<F, O: FnOnce(E) -> F>(self, f: O, [this, _]: Sources) -> Result<T, F> {
        join(cx, split(self, this).map_err(|error| apply(cx, error, f)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F, [this, that, _]: Sources) -> U {
        split(self, this).map_or((default, that), |pair| apply(cx, pair, f))
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(
        self,
        default: D,
        f: F,
        [this, _, _]: Sources,
    ) -> U {
        split(self, this).map_or_else(|error| apply(cx, error, default), |pair| apply(cx, pair, f))
    }

    fn inspect<F: FnOnce(&T)>(self, f: F, [this, _]: Sources) -> Result<T, E> {
        join(cx, split(self, this).inspect(|pair| ask(cx, pair, f)))
    }

    fn inspect_err<F: FnOnce(&E)>(self, f: F, [this, _]: Sources) -> Result<T, E> {
        join(cx, split(self, this).inspect_err(|error| ask(cx, error, f)))
    }

    fn is_ok_and(self, f: impl FnOnce(T) -> bool, [this, _]: Sources) -> bool {
        constant(split(self, this).is_ok_and(|pair| apply(cx, pair, f).0))
    }

    fn is_err_and(self, f: impl FnOnce(E) -> bool, [this, _]: Sources) -> bool {
        constant(split(self, this).is_err_and(|error| apply(cx, error, f).0))
    }

    fn and<U>(self, other: Result<U, E>, [this, that]: Sources) -> Result<U, E> {
        let source = if self.is_ok() { that } else { taken(this) };
        (self.and(other), source)
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F, [this, _]: Sources) -> Result<U, E> {
        match self {
            Ok(value) => apply(cx, (value, payload(this)), f),
            Err(error) => (Err(error), taken(this)),
        }
    }

    fn or<F>(self, other: Result<T, F>, [this, that]: Sources) -> Result<T, F> {
        let source = if self.is_ok() { taken(this) } else { that };
        (self.or(other), source)
    }

    fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, f: O, [this, _]: Sources) -> Result<T, F> {
        match self {
            Ok(value) => (Ok(value), taken(this)),
            Err(error) => apply(cx, (error, payload(this)), f),
        }
    }

    fn as_ref(&self, [this]: Sources) -> Result<&T, &E> {
        (self.as_ref(), gather(cx, [element(this, 0)]))
    }

    fn as_mut(&mut self, [this]: Sources) -> Result<&mut T, &mut E> {
        (self.as_mut(), gather(cx, [payload_mut(cx, this)]))
    }

    fn as_deref(&self, [this]: Sources) -> Result<&T::Target, &E>
    where
        T: Transparent,
    {
        (self.as_deref(), gather(cx, [element(this, 0)]))
    }

    fn iter(&self, [this]: Sources) -> Traced<'t, M, Items<'t, M, result::Iter<'_, T>>> {
        cx.trace(cx.items(self, this))
    }
}

#[rules(ResultRef)]
impl<T, E> Result<&T, E> {
    fn copied(self, [this]: Sources) -> Result<T, E>
    where
        T: Copy,
    {
        join(cx, split(self, this).map(|(value, source)| (*value, cloned::<T, M>(source))))
    }

    fn cloned(self, [this]: Sources) -> Result<T, E>
    where
        T: Clone,
    {
        join(cx, split(self, this).map(|(value, source)| (value.clone(), cloned::<T, M>(source))))
    }
}

#[rules(ResultOption)]
impl<T, E> Result<Option<T>, E> {
    fn transpose(self, [this]: Sources) -> Option<Result<T, E>> {
        let source = if self.is_ok() { taken(this) } else { gather(cx, [taken(this)]) };
        (self.transpose(), source)
    }
}

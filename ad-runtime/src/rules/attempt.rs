//! What can stop an iteration early.

use super::parts::{gather, payload};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::Cx;
use std::ops::ControlFlow;

/// Stands for `Try`, which is not stable.
pub trait Attempt: Sized {
    type Output;

    fn succeed(output: Self::Output) -> Self;
    fn proceed(self) -> Result<Self::Output, Self>;
}

macro_rules! attempts {
    ($([$($generics:tt)*] $type:ty: $success:path;)*) => {$(
        impl<$($generics)*> Attempt for $type {
            type Output = T;

            #[inline]
            fn succeed(output: T) -> Self {
                $success(output)
            }

            #[inline]
            fn proceed(self) -> Result<T, Self> {
                match self {
                    $success(output) => Ok(output),
                    stop => Err(stop),
                }
            }
        }
    )*};
}

attempts! {
    [T] Option<T>: Some;
    [T, E] Result<T, E>: Ok;
    [T, B] ControlFlow<B, T>: ControlFlow::Continue;
}

/// The payloads before the first error, which is kept.
pub struct Successes<'t, M: Mode, I, E> {
    pairs: I,
    error: Option<Pair<'t, M, E>>,
}

impl<'t, M: Mode, T, E, I> Iterator for Successes<'t, M, I, E>
where
    I: Iterator<Item = Pair<'t, M, Result<T, E>>>,
{
    type Item = Pair<'t, M, T>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (result, source) = self.pairs.next()?;
        let success = result.map_err(|error| self.error = Some((error, source))).ok()?;
        Some((success, payload(source)))
    }
}

/// What `consume` makes of the payloads, or else the first error.
pub fn until_error<'t, M: Mode, I, E, R>(
    cx: Cx<'t, M>,
    pairs: I,
    consume: impl FnOnce(&mut Successes<'t, M, I, E>) -> Pair<'t, M, R>,
) -> Pair<'t, M, Result<R, E>> {
    let mut successes = Successes { pairs, error: None };
    let (value, source) = consume(&mut successes);
    match successes.error {
        Some((error, source)) => (Err(error), source),
        None => (Ok(value), gather(cx, [source])),
    }
}

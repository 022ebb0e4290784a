//! The iterators that clone their items. Generated code, which knows the items' type, may have them
//! compare each clone with its original.

use super::parts::{cloned, shared};
use super::stages::{Staged, stages};
use crate::dispatch::{CloneCheck, Probe, Watch, answers};
use crate::flag::{No, Settled, Yes};
use crate::iteration::{Pair, Traced};
use crate::mode::Mode;
use crate::shadow::Source;
use crate::tangent::Tangent;

/// The stage of `cloned`, with its check.
pub struct Cloning<T>(pub Option<fn(&T, &T)>);

impl<T> Clone for Cloning<T> {
    fn clone(&self) -> Self {
        Cloning(self.0)
    }
}

impl<T: Clone> Cloning<T> {
    #[inline]
    fn clone_of(&self, original: &T) -> T {
        let clone = original.clone();
        if let Some(check) = self.0 {
            check(&clone, original);
        }
        clone
    }
}

/// What std repeats in the place of the user's value. It tells when std would give that value itself.
pub struct Token {
    is_original: bool,
}

impl Token {
    pub const ORIGINAL: Token = Token { is_original: true };
    pub const CLONE: Token = Token { is_original: false };
}

impl Clone for Token {
    #[inline]
    fn clone(&self) -> Token {
        Token::CLONE
    }
}

/// The stage of `repeat` and `repeat_n`.
#[derive(Clone)]
pub struct Repeating<'t, M: Mode, T> {
    value: Option<T>,
    source: Source<'t, M>,
    cloning: Cloning<T>,
}

impl<'t, M: Mode, T> Repeating<'t, M, T> {
    #[inline]
    pub fn new(value: T, source: Source<'t, M>) -> Self {
        Repeating { value: Some(value), source: shared(source), cloning: Cloning(None) }
    }
}

pub type Repeated<'t, M, I, T> = Traced<'t, M, Staged<'t, M, I, Repeating<'t, M, T>>>;

stages! {
    ['a, T: Clone] Cloning<T>, pure: true, Pair<'t, M, &'a T> => Pair<'t, M, T>,
    |cloning, _, (item, source)| (cloning.clone_of(item), cloned::<T, M>(source));

    [T: Clone] Repeating<'t, M, T>, pure: true, Token => Pair<'t, M, T>,
    |Repeating { value, source, cloning }, _, token| {
        let item = match token.is_original {
            true => value.take(),
            false => value.as_ref().map(|original| cloning.clone_of(original)),
        };
        (item.expect("the original is the last item"), *source)
    };
}

/// An iterator that has a `Cloning`.
pub trait Cloner {
    type Cloned;

    fn cloning(&mut self) -> &mut Cloning<Self::Cloned>;
}

impl<M: Mode, I, T> Cloner for Traced<'_, M, Staged<'_, M, I, Cloning<T>>> {
    type Cloned = T;

    fn cloning(&mut self) -> &mut Cloning<T> {
        &mut self.pairs.stage
    }
}

impl<M: Mode, I, T> Cloner for Repeated<'_, M, I, T> {
    type Cloned = T;

    fn cloning(&mut self) -> &mut Cloning<T> {
        &mut self.pairs.stage.cloning
    }
}

answers! { clones_fields:
    0 [I: Cloner<Cloned: Copy>] I => No;
    1 [I: Cloner<Cloned: Tangent<Active: Settled>>] I => <I::Cloned as Tangent>::Active;
    2 [I: Cloner<Cloned: Tangent>] I => Yes;
    3 [T] T => No;
}

impl<I: Cloner<Cloned: Tangent>> Watch<I> for Yes {
    fn watch(self, iterator: &mut I) {
        iterator.cloning().0 = Some(|clone, original| Yes.check_clone(clone, original));
    }
}

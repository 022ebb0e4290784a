//! The keys of a collection, and an error that `?` converts, keep no derivative. These probes tell
//! when their types could have held one.

use super::arithmetic::Operand;
use super::probe::{Both, Probe, answers};
use crate::flag::{No, Settled, Yes};
use crate::tangent::Tangent;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::convert::Infallible;

/// What `collect`, `unzip` and `partition` may return.
pub trait Keyed {
    type Key;
}

macro_rules! keyed {
    ($([$($generics:tt)*] $type:ty => $key:ty;)*) => {$(
        impl<$($generics)*> Keyed for $type {
            type Key = $key;
        }
    )*};
}

keyed! {
    [K, V, S] HashMap<K, V, S> => K;
    [K, V] BTreeMap<K, V> => K;
    [K, S] HashSet<K, S> => K;
    [K] BTreeSet<K> => K;
    [C: Keyed] Option<C> => C::Key;
    [C: Keyed, E] Result<C, E> => C::Key;
    [A: Keyed, B: Keyed] (A, B) => (A::Key, B::Key);
    [T] Vec<T> => ();
    [T] VecDeque<T> => ();
}

// The type of an integer literal may not be known yet, so each `Yes` follows a `No` that it takes.
answers! {
    has_active_keys:
    0 [C: Keyed<Key: Tangent<Active = No>>] C => No;
    1 [C: Keyed<Key: Tangent<Active = Yes>>] C => Yes;
    2 [T: ?Sized] T => No;
}

type Conversion<E, T, F> = Both<Result<Infallible, E>, Result<T, F>>;

answers! {
    converts_floats:
    0 [T, E] Conversion<E, T, E> => No;
    1 [T, E: Tangent<Active = No>, F] Conversion<E, T, F> => No;
    2 [T, E: Tangent<Active = Yes>, F: Tangent<Active = Yes>] Conversion<E, T, F> => Yes;
    3 [T] T => No;
}

// Whether a body's result is two floats, or a float and more of them.
answers! { has_second_float:
    0 [T: Operand] T => No;
    1 [A, B: Tangent<Active: Settled>] (A, B) => B::Active;
    2 [A, B: Tangent<Active: Settled>] Option<(A, B)> => B::Active;
    3 [A, B: Tangent<Active: Settled>, E] Result<(A, B), E> => B::Active;
    4 [T] T => No;
}

//! Clones, and sequences that repeat an item.

use super::places::parts;
use crate::flag::No;
use crate::typed::memory::Chores;
use crate::typed::mode::Mode;
use crate::typed::shape::{Array, Copies, Seq, Shape};

/// A clone of the whole.
#[derive(Clone, Copy)]
pub struct Cloned;

/// `[whole; N]`.
#[derive(Clone, Copy)]
pub struct Repeated<const N: usize>;

/// `vec![whole; len]`.
#[derive(Clone, Copy)]
pub struct Filled(pub usize);

impl<const N: usize> Repeated<N> {
    #[inline(always)]
    pub fn like<T>(_: &[T; N]) -> Self {
        Repeated
    }
}

parts! {
    impl[K: Shape] K [Cloned, No] => K {
        site: Chores<'t, ()>;
        open(whole, _, tape) {
            let mut copies = Copies::new(tape);
            (copies.of::<M, K>(*whole), copies.undo)
        }
        close(_, _, _) {}
        unopen(copied, whole, bar) {
            copied.run(());
            K::add::<M>(whole, bar);
        }
        unclose(_, _) { K::zero::<M>() }
    }

    // The item is `Copy`, so any sequence in it is behind a `&`, and can be shared.
    impl[K: Shape, const N: usize] K [Repeated<N>, No] => Array<K, N> {
        site: ();
        open(whole, _, _) { ([*whole; N], ()) }
        close(_, _, _) {}
        unopen(_, whole, bars) { bars.into_iter().for_each(|bar| K::add::<M>(whole, bar)) }
        unclose(_, _) { Array::<K, N>::zero::<M>() }
    }

    impl[K: Shape] K [Filled, No] => Seq<K> {
        site: (&'t [K::Slot<'t, M>], Chores<'t, ()>);
        open(whole, Filled(len), tape) {
            let mut copies = Copies::new(tape);
            let slots = &*tape.fill(len, |_| K::slot::<M>(copies.of::<M, K>(*whole)));
            (slots, (slots, copies.undo))
        }
        close(_, _, _) {}
        unopen((slots, copied), whole, _) {
            copied.run(());
            slots.iter().for_each(|slot| K::add::<M>(whole, K::take::<M>(slot)));
        }
        unclose(_, _) {}
    }
}

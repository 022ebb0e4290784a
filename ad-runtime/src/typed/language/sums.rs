//! A loop that only adds to one float needs no log.
//!
//! Every turn gets the same cotangent, so each is undone as soon as it ends, with the cotangent 1.
//! When the loop ends, what that has added to slots is moved aside. The backward sweep scales it by
//! the real cotangent. This is an *early* sum. It needs all slots to be clear when the loop starts, so
//! a sum inside an early one keeps a log.

use super::logs::{Keeping, Log, Turn, Turns};
use crate::flag::Flag;
use crate::number::Number;
use crate::typed::gate::copyable;
use crate::typed::memory::{Chores, Memory};
use crate::typed::mode::{Care, Cx, Mode};
use crate::typed::shadow::{Adjoint, Adjoints, Shadow, Shadows, add};
use crate::typed::shape::{Sequences, Shape};
use std::marker::PhantomData;

/// A shorter loop does not repay the start of an early sum.
const FEWEST_TURNS: usize = 8;

/// A record that is no larger is as cheap as the adjoints that would take its place.
const SMALL_RECORD: usize = 16;

/// The shadows that a loop reads, as `(first, (second, ()))`.
pub trait Sources<'t, M: Mode>: Shadows {
    fn sequences(self, visitor: &mut impl Sequences<'t, M>);
    fn add_scaled(sums: &mut Self::Adjoints, terms: Self::Adjoints, factor: M::Number);
}

impl<'t, M: Mode> Sources<'t, M> for () {
    #[inline(always)]
    fn sequences(self, _: &mut impl Sequences<'t, M>) {}

    #[inline(always)]
    fn add_scaled((): &mut (), (): (), _: M::Number) {}
}

impl<'t, M: Mode, L: Flag, K: Shape, Rest: Sources<'t, M>> Sources<'t, M>
    for (Shadow<'t, M, L, K>, Rest)
{
    #[inline(always)]
    fn sequences(self, visitor: &mut impl Sequences<'t, M>) {
        if let Some(mut shadow) = self.0.0.get() {
            K::sequences::<M>(&mut shadow, visitor);
        }
        self.1.sequences(visitor);
    }

    #[inline(always)]
    fn add_scaled(sums: &mut Self::Adjoints, mut terms: Self::Adjoints, factor: M::Number) {
        if const { L::IS_SET } {
            scale::<M, K>(terms.0.0.open_mut(), factor);
        }
        add(&mut sums.0, terms.0);
        Rest::add_scaled(&mut sums.1, terms.1, factor);
    }
}

#[inline(always)]
fn scale<M: Mode, K: Shape>(bar: &mut K::Bar<M>, factor: M::Number) {
    K::each::<M>(bar, &mut |float| *float = factor.careful_mul(*float));
}

/// Counts the bytes of the slots that it can reach, until they exceed a budget.
struct Budget(Option<usize>);

impl<'t, M: Mode> Sequences<'t, M> for Budget {
    #[inline]
    fn visit<K: Shape>(&mut self, slots: &mut &'t [K::Slot<'t, M>]) {
        self.0 = self.0.and_then(|left| left.checked_sub(size_of_val(*slots)));
        if self.0.is_some() {
            slots.iter().for_each(|slot| K::sequences::<M>(&mut K::load::<M>(slot), self));
        }
    }
}

/// Takes the cotangents out of the slots that it can reach.
struct Harvest<'t, M: Mode> {
    memory: &'t Memory<'t>,
    /// What puts them back, times a factor.
    restore: Chores<'t, M::Number>,
}

impl<'t, M: Mode> Sequences<'t, M> for Harvest<'t, M> {
    #[inline]
    fn visit<K: Shape>(&mut self, &mut slots: &mut &'t [K::Slot<'t, M>]) {
        if K::Inline::IS_SET && !slots.is_empty() {
            let bars = &*self.memory.fill(slots.len(), |index| K::take::<M>(&slots[index]));
            self.restore = self.restore.and(self.memory, move |factor| {
                for (slot, &(mut bar)) in slots.iter().zip(bars) {
                    scale::<M, K>(&mut bar, factor);
                    K::give::<M>(slot, bar);
                }
            });
        }
        slots.iter().for_each(|slot| K::sequences::<M>(&mut K::load::<M>(slot), self));
    }
}

/// Undoes the turn that has this record: from the adjoints of the total and of the sources
/// after it, to those before it.
pub trait Undo<R, T, A>: Fn(Turn, R, (T, A), Care) -> (T, A) + Copy {}

impl<R, T, A, F: Fn(Turn, R, (T, A), Care) -> (T, A) + Copy> Undo<R, T, A> for F {}

/// The log of a loop that adds to a total with the adjoint `T`.
pub struct Sum<'t, M: Mode, G: Keeping, R: Copy + 't, T, S: Shadows, F> {
    cx: Cx<'t, M>,
    sources: S,
    undo: F,
    is_early: bool,
    log: Log<'t, M, G, R>,
    early: S::Adjoints,
    one: T,
}

/// A `Sum` that has ended.
pub struct Summed<'t, M: Mode, G: Keeping, R: Copy + 't, T, S: Shadows, F> {
    undo: F,
    turns: Turns<'t, M, G, R>,
    early: Option<&'t (S::Adjoints, Chores<'t, M::Number>)>,
    total: PhantomData<T>,
}

copyable!(['t, M: Mode, G: Keeping, R: Copy + 't, T, S: Shadows, F: Copy] Summed<'t, M, G, R, T, S, F>);

/// Whether the types allow an early sum. A total that is no float has an addition of its own.
const fn may_be_early<M: Mode, G: Keeping, R, K: Shape, S: Shadows>() -> bool {
    M::Reverse::IS_SET
        && M::Number::LEVELS == 0
        && !G::IS_SHORT
        && size_of::<R>() > SMALL_RECORD
        && K::IS_FLOAT
        && !S::Lends::IS_SET
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub fn sum<G: Keeping, R: Copy, L: Flag, K: Shape, S: Sources<'t, M>, F>(
        self,
        (keeping, expected_turns): (G, usize),
        (_, sources): (Shadow<'t, M, L, K>, S),
        undo: F,
    ) -> Sum<'t, M, G, R, Adjoint<M, L, K>, S, F>
    where
        F: Fn(Turn, R, (Adjoint<M, L, K>, S::Adjoints), Care) -> (Adjoint<M, L, K>, S::Adjoints),
    {
        let mut is_early = false;
        if const { may_be_early::<M, G, R, K, S>() }
            && expected_turns >= FEWEST_TURNS
            && !self.tape.has_cotangents.get()
        {
            let mut budget = Budget(Some(expected_turns.saturating_mul(size_of::<R>()) / 2));
            sources.sequences(&mut budget);
            is_early = budget.0.is_some();
            self.tape.has_cotangents.set(is_early);
        }
        let mut one = Adjoint::<M, L, K>::zero();
        if const { L::IS_SET } {
            K::each::<M>(one.0.open_mut(), &mut |float| *float = Number::constant(1.0));
        }
        let log = self.log(keeping, if is_early { 0 } else { expected_turns });
        Sum { cx: self, sources, undo, is_early, log, early: Adjoints::zero(), one }
    }
}

impl<'t, M: Mode, G: Keeping, R: Copy, L: Flag, K: Shape, S: Sources<'t, M>, F>
    Sum<'t, M, G, R, Adjoint<M, L, K>, S, F>
where
    F: Undo<R, Adjoint<M, L, K>, S::Adjoints>,
{
    #[inline(always)]
    pub fn push(&mut self, turn: usize, record: R) {
        if const { may_be_early::<M, G, R, K, S>() } && self.is_early {
            self.early = (self.undo)(
                Turn::of_unknown_count(turn),
                record,
                (self.one, self.early),
                Care::Guarded,
            )
            .1;
        } else {
            self.log.push(record);
        }
    }

    #[inline(always)]
    pub fn finish(self) -> Summed<'t, M, G, R, Adjoint<M, L, K>, S, F> {
        let mut early = None;
        if const { may_be_early::<M, G, R, K, S>() } && self.is_early {
            let mut harvest = Harvest { memory: self.cx.tape, restore: Chores::NONE };
            self.sources.sequences(&mut harvest);
            self.cx.tape.has_cotangents.set(false);
            early = Some(self.cx.tape.put((self.early, harvest.restore)));
        }
        Summed { undo: self.undo, turns: self.log.finish(), early, total: PhantomData }
    }
}

/// The backward sweep of the whole loop.
#[inline(always)]
pub fn unsum<'t, M: Mode, G: Keeping, R: Copy, L: Flag, K: Shape, S: Sources<'t, M>, F>(
    summed: Summed<'t, M, G, R, Adjoint<M, L, K>, S, F>,
    mut adjoints: (Adjoint<M, L, K>, S::Adjoints),
    care: Care,
) -> (Adjoint<M, L, K>, S::Adjoints)
where
    F: Undo<R, Adjoint<M, L, K>, S::Adjoints>,
{
    if const { may_be_early::<M, G, R, K, S>() }
        && let Some(&(early, restore)) = summed.early
    {
        let mut factor = M::Number::ZERO;
        K::each::<M>(&mut adjoints.0.or_zero(), &mut |float| factor = *float);
        S::add_scaled(&mut adjoints.1, early, factor);
        restore.run(factor);
        return adjoints;
    }
    G::visit(
        summed.turns.0.open(),
        #[inline(always)]
        |turn, &record| adjoints = (summed.undo)(turn, record, adjoints, care),
    );
    adjoints
}

//! Comparisons of floats that are exactly tied. A shortcut such as `if shape == 1.0` hides a slope
//! there, so the checker names them.
//!
//! Generated code reports its comparisons only in the mode without tangents, so the modes that
//! compute derivatives pay nothing.

use crate::dispatch::Operand;
use crate::flag::Flag;
use crate::mode::{Forward, Mode, Tail};
use crate::order::Base;
use crate::pullback::Call;
use crate::shadow::{Cx, Shadow};
use crate::tape::Tape;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;

/// How often each comparison was tied.
pub(super) type Counts = BTreeMap<&'static Location<'static>, usize>;

#[derive(Default)]
struct Record {
    /// The left operands of the comparisons that are under way. NaN stands for any other type.
    operands: Vec<f64>,
    counts: Counts,
}

thread_local! {
    static RECORD: RefCell<Option<Record>> = const { RefCell::new(None) };
}

/// The ties while `run` runs.
pub(super) fn count(run: impl FnOnce()) -> Counts {
    /// Ends the recording after a panic too.
    struct Outer(Option<Record>);

    impl Drop for Outer {
        fn drop(&mut self) {
            RECORD.set(self.0.take());
        }
    }

    let _outer = Outer(RECORD.replace(Some(Record::default())));
    run();
    RECORD.take().unwrap_or_default().counts
}

/// The call of a body that reports its comparisons.
pub fn watched(tape: &Tape) -> Call<'_, Forward<Base>, 1> {
    Cx::new(tape).call([Shadow::CONSTANT])
}

/// Takes the reports of mode `M`.
pub struct Ties<M>(PhantomData<fn() -> M>);

impl<M: Mode> Cx<'_, M> {
    /// It is a reference so that a closure which names it borrows no local variable.
    #[inline(always)]
    pub fn ties(self) -> &'static Ties<M> {
        &Ties(PhantomData)
    }
}

impl<M: Mode> Ties<M> {
    const IS_WATCHED: bool = !M::REVERSE && size_of::<Tail<M>>() == 0;

    #[inline(always)]
    fn report(change: impl FnOnce(&mut Record)) {
        if Self::IS_WATCHED {
            RECORD.with_borrow_mut(|record| record.as_mut().map(change));
        }
    }

    #[inline(always)]
    pub fn left<'a, T: ?Sized>(&self, (operand, number): (&'a T, f64)) -> &'a T {
        Self::report(|record| record.operands.push(number));
        operand
    }

    #[inline(always)]
    #[track_caller]
    pub fn right<'a, T: ?Sized>(&self, (operand, number): (&'a T, f64)) -> &'a T {
        let location = Location::caller();
        Self::report(|record| {
            if record.operands.pop() == Some(number) {
                *record.counts.entry(location).or_default() += 1;
            }
        });
        operand
    }

    /// A float has matched a literal in a pattern.
    #[inline(always)]
    #[track_caller]
    pub fn matched(&self) {
        let location = Location::caller();
        Self::report(|record| *record.counts.entry(location).or_default() += 1);
    }
}

/// An operand of a comparison. Method lookup goes on to `Other` unless it is a number.
pub struct Compared<'a, T: ?Sized>(Other<'a, T>);

pub struct Other<'a, T: ?Sized>(&'a T);

#[inline(always)]
pub fn compared<T: ?Sized>(operand: &T) -> Compared<'_, T> {
    Compared(Other(operand))
}

impl<'a, T: ?Sized> Deref for Compared<'a, T> {
    type Target = Other<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Other<'a, T> {
        &self.0
    }
}

impl<'a, T: Operand> Compared<'a, T> {
    #[inline(always)]
    pub fn numbered(&self) -> (&'a T, f64) {
        (self.0.0, if T::Float::IS_SET { self.0.0.number() } else { f64::NAN })
    }
}

impl<'a, T: ?Sized> Other<'a, T> {
    #[inline(always)]
    pub fn numbered(&self) -> (&'a T, f64) {
        (self.0, f64::NAN)
    }
}

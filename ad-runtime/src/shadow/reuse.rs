//! What a sweep remembers of calls that copy their inputs, so that the next one need not.

use super::block::{Link, Scalar};
use super::write::Adjoint;
use crate::mode::{Embedding, Mode, Tail};
use crate::order::Order;
use crate::tape::{Records, Tape, type_id};
use std::any::TypeId;
use std::cell::Cell;
use std::ptr;

type Along<M> = <<M as Mode>::Along as Embedding<M>>::Inner;

/// A capture's shadow in the mode of a nested operator, and each float's adjoints in both modes.
pub type Mirror<'t, M> = (Link<'t, Along<M>>, Records<'t, (Adjoint<'t, M>, &'t Scalar<Along<M>>)>);

pub struct Reuse<'t, M: Mode> {
    /// The indices of the tape's copies of borrowed arguments.
    pub copies: Recent<usize>,
    /// The tangents and the adjoints of arguments.
    pub floats: Recent<&'t [(Tail<M>, Adjoint<'t, M>)]>,
    pub mirrors: Recent<Mirror<'t, M>>,
    sites: Cell<Option<&'t CallSite<'t>>>,
}

impl<'t, M: Mode> Reuse<'t, M> {
    pub(super) fn new() -> Self {
        let sites = Cell::new(None);
        Reuse { copies: Recent::new(), floats: Recent::new(), mirrors: Recent::new(), sites }
    }

    /// The record of the place in the program where closures of type `F` are written.
    pub fn site<F>(&self, tape: &'t Tape) -> &'t CallSite<'t> {
        let (closure, older) = (type_id::<F>(), self.sites.get());
        let mut known = std::iter::successors(older, |site| site.older);
        known.find(|site| site.closure == closure).unwrap_or_else(|| {
            let [copies, allowance, credit] = [0; 3].map(Cell::new);
            let site = tape.put(CallSite { closure, older, copies, allowance, credit });
            self.sites.set(Some(site));
            site
        })
    }
}

/// The few items that were used last, newest first.
pub struct Recent<T>([Cell<Option<T>>; 8]);

impl<T: Copy> Recent<T> {
    fn new() -> Self {
        Recent([const { Cell::new(None) }; 8])
    }

    pub fn find(&self, is_fit: impl FnMut(T) -> bool) -> Option<T> {
        let position = self.0.iter().map_while(Cell::get).position(is_fit)?;
        self.0[1..=position].iter().for_each(|older| older.swap(&self.0[0]));
        self.0[0].get()
    }

    pub fn push(&self, item: T) {
        self.0.iter().try_fold(item, |newer, cell| cell.replace(Some(newer)));
    }
}

/// A checkpoint or a parallel loop. Its calls run in place, with no copy, for as long as that costs
/// less on average than the copy did.
pub struct CallSite<'t> {
    closure: TypeId,
    older: Option<&'t CallSite<'t>>,
    copies: Cell<usize>,
    /// What a call in place may cost. It is zero while calls are copied.
    allowance: Cell<usize>,
    credit: Cell<usize>,
}

impl CallSite<'_> {
    pub fn runs_in_place(&self) -> bool {
        self.allowance.get() > 0
    }

    /// Counts a call that copies, and returns how many in a row have.
    pub fn count_copy(&self) -> usize {
        self.copies.set(self.copies.get() + 1);
        self.copies.get()
    }

    /// Decides by one call, whose own work cost `work` beside `copy` for its inputs.
    pub fn compare(&self, work: usize, copy: usize) {
        if work < copy {
            self.allowance.set(copy);
            self.credit.set(copy);
            self.copies.set(0);
        }
    }

    /// Accounts for a call in place.
    pub fn charge(&self, work: usize) {
        match self.credit.get().saturating_add(self.allowance.get()).checked_sub(work) {
            Some(credit) => self.credit.set(credit),
            None => self.allowance.set(0),
        }
    }
}

impl<M: Mode> Adjoint<'_, M> {
    pub fn is(self, other: Adjoint<'_, M>) -> bool {
        self.0.map(ptr::from_ref) == other.0.map(ptr::from_ref)
    }
}

pub fn is_same_tail<M: Mode>(a: Tail<M>, b: Tail<M>) -> bool {
    M::Order::is_same(a, b)
}

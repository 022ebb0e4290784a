//! Arguments that are written without a derivative: those of a constant function, and skipped ones.
//! Every float that such an argument borrows mutably becomes a constant.

use super::probe::Probe;
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::Pullback;
use crate::shadow::{Cx, Link, Shadow, Source, Tie};
use crate::structure::Class;
use crate::tangent::Tangent;
use crate::tangent::private::{AnyMap, Walker};
use crate::tape::Mark;
use std::fmt::Debug;

impl<T: Tangent> Probe<T> {
    #[inline]
    pub fn clear<'t, M: Mode>(&self, cx: Cx<'t, M>, value: &T, shadow: Shadow<'t, M>, _: Class) {
        if !shadow.link.is_none() && borrows(value) {
            value.walk(&mut Clearer { cx, place: cx.home(shadow).place(), is_borrowed: false });
        }
    }
}

/// A borrow that may be of a part of a block, and that generic code sees without a `Tangent`.
pub trait Window {
    /// The offsets of its slots.
    fn slots(&self) -> impl Iterator<Item = usize>;
}

impl<T> Window for &mut [T] {
    fn slots(&self) -> impl Iterator<Item = usize> {
        0..self.len()
    }
}

impl<T, const N: usize> Window for &mut [T; N] {
    fn slots(&self) -> impl Iterator<Item = usize> {
        0..N
    }
}

impl<T: Window> Probe<T, 1> {
    pub fn clear<'t, M: Mode>(&self, cx: Cx<'t, M>, value: &T, shadow: Shadow<'t, M>, _: Class) {
        match shadow.link.collapsed().get() {
            Some((Tie::Place, slot)) => cx.assign(slot, Source::CONSTANT),
            Some((Tie::ViewMut, first)) => {
                value.slots().for_each(|offset| cx.assign(first.offset(offset), Source::CONSTANT));
            }
            _ => {}
        }
    }
}

impl<T> Probe<T, 2> {
    #[inline]
    #[track_caller]
    pub fn clear<'t, M: Mode>(&self, cx: Cx<'t, M>, _: &T, shadow: Shadow<'t, M>, class: Class) {
        match shadow.link.collapsed().get() {
            _ if class == Class::Shared => {}
            Some((Tie::Place, slot)) => cx.assign(slot, Source::CONSTANT),
            Some((Tie::ViewMut, _)) => panic!(
                "an active slice or view cannot become a constant through `{}`: bound the type \
                 parameter by `Tangent`",
                std::any::type_name::<T>()
            ),
            _ => {}
        }
    }
}

/// Whether it is or holds a `&mut` or a mutable view.
fn borrows(value: &(impl Tangent + ?Sized)) -> bool {
    struct Search(bool);

    impl Walker for Search {
        fn float(&mut self, _: f64) {}

        fn floats(&mut self, _: &[f64]) {}

        fn shared<T: Tangent + ?Sized>(&mut self, _: &T) {}

        fn exclusive<T: Tangent + ?Sized>(&mut self, _: &T) {
            self.0 = true;
        }

        fn spaced<'a, T: Tangent + 'a>(
            &mut self,
            _: impl ExactSizeIterator<Item = &'a T>,
            _: impl Fn(usize) -> usize,
        ) {
            self.0 = true;
        }
    }

    let mut search = Search(false);
    value.walk(&mut search);
    search.0
}

/// It keeps the links of borrows, so that later writes through them still arrive.
#[derive(Clone, Copy)]
struct Clearer<'t, M: Mode> {
    cx: Cx<'t, M>,
    place: Link<'t, M>,
    is_borrowed: bool,
}

impl<'t, M: Mode> Clearer<'t, M> {
    fn descend(self, place: Link<'t, M>, value: &(impl Tangent + ?Sized)) {
        let mut inner = Clearer { place, ..self };
        match place.collapsed().get() {
            Some((Tie::Place, _)) if !self.is_borrowed && !borrows(value) => {}
            Some((Tie::Place, slot)) if !borrows(value) => self.cx.assign(slot, Source::CONSTANT),
            Some(_) => value.walk(&mut inner),
            None => {}
        }
    }

    fn each<'a, T: Tangent + 'a>(
        self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        let len = items.len();
        for (index, item) in items.enumerate() {
            self.descend(self.cx.part_mut(self.place, slot(index), len), item);
        }
    }
}

impl<M: Mode> Walker for Clearer<'_, M> {
    // A float has a slot of its own, which `descend` clears.
    fn float(&mut self, _: f64) {}

    fn shared<T: Tangent + ?Sized>(&mut self, _: &T) {}

    fn exclusive<T: Tangent + ?Sized>(&mut self, target: &T) {
        Clearer { is_borrowed: true, ..*self }.descend(self.place, target);
    }

    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        self.descend(self.cx.field_mut(self.place, Some(index)), value);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.each(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        Clearer { is_borrowed: true, ..*self }.each(items, slot);
    }

    fn map<'a, C: AnyMap<Key: Debug, Value: Tangent>>(
        &mut self,
        map: &'a C,
        sorted: impl ExactSizeIterator<Item = (&'a C::Key, &'a C::Value)>,
    ) {
        let table = self.cx.open_table(map, self.place);
        for entry in sorted {
            let slot = table.as_ref().and_then(|table| table.slot(map, entry));
            self.descend(slot.map_or(Link::NONE, |slot| slot.place()), entry.1);
        }
    }
}

/// The pullback of a constant function, which only undoes its clearing.
#[derive(Clone, Copy)]
pub struct Cleared(pub Mark);

impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for Cleared {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, _: M::Bar) -> [M::Bar; N] {
        cx.unwind(self.0);
        [M::Bar::ZERO; N]
    }
}

/// The flag `is_exclusive` of a parameter that a custom rule can stand for.
#[diagnostic::on_unimplemented(
    message = "a function with a custom rule cannot take a mutable view or `&mut`",
    label = "return the new value instead"
)]
pub trait ReadOnly {}

impl ReadOnly for crate::flag::No {}

#[inline]
pub fn require_read_only(_: impl ReadOnly) {}

//! The methods of `Tangent`.

use crate::mode::Mode;
use crate::real::arithmetic::{Add, Mul};
use crate::seeds::floats_of;
use crate::shadow::{Cx, Link, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{AnyMap, Walker};
use ad_macros::rules;
use std::fmt::Debug;

#[rules(Tangent)]
impl<T: Tangent + ?Sized> T {
    #[constant]
    fn zero_tangent(&self, _: Sources) -> T::Tangent {
        (self.zero_tangent(), Source::CONSTANT)
    }

    fn to_flat(&self, [this]: Sources) -> Vec<f64> {
        (self.to_flat(), cx.assemble(&floats_of(self, this).1))
    }

    fn set_flat(&mut self, values: &[f64], [this, given]: Sources) {
        self.set_flat(values);
        self.walk(&mut Writer {
            cx,
            place: this.shadow.link,
            sources: floats_of(values, given).1.into_iter(),
        });
        ((), Source::CONSTANT)
    }

    fn move_along(&mut self, direction: &T::Tangent, step: f64, [this, given, scale]: Sources) {
        self.walk(&mut Unconstrained);
        let olds = self.to_flat().into_iter().zip(floats_of(self, this).1);
        let slopes = direction.to_flat().into_iter().zip(floats_of(direction, given).1);
        self.move_along(direction, step);
        let moved = |(old, slope): (_, (f64, _))| {
            cx.operate(Add, old, (step * slope.0, cx.operate(Mul, (step, scale), slope)))
        };
        let sources: Vec<_> = olds.zip(slopes).map(moved).collect();
        self.walk(&mut Writer { cx, place: this.shadow.link, sources: sources.into_iter() });
        ((), Source::CONSTANT)
    }
}

struct Unconstrained;

impl Walker for Unconstrained {
    fn float(&mut self, _: f64) {}

    fn constrained(&mut self) {
        panic!(
            "`move_along` on a rotation or a `Unit` has no derivative: add the step and normalise it yourself"
        );
    }
}

/// Overwrites the shadows of a value's floats, in flat order.
struct Writer<'t, M: Mode> {
    cx: Cx<'t, M>,
    place: Link<'t, M>,
    sources: std::vec::IntoIter<Source<'t, M>>,
}

impl<'t, M: Mode> Writer<'t, M> {
    fn descend(&mut self, place: Link<'t, M>, value: &(impl Tangent + ?Sized)) {
        let whole = std::mem::replace(&mut self.place, place);
        value.walk(self);
        self.place = whole;
    }
}

impl<M: Mode> Walker for Writer<'_, M> {
    fn float(&mut self, _: f64) {
        if let (Some(source), Some(slot)) = (self.sources.next(), self.place.slot_of::<f64>()) {
            self.cx.assign(slot, source);
        }
    }

    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        self.descend(self.cx.field_mut(self.place, Some(index)), value);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.spaced(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        let len = items.len();
        for (index, item) in items.enumerate() {
            self.descend(self.cx.part_mut(self.place, slot(index), len), item);
        }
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

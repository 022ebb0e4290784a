//! Finding the tangents and the adjoint of each float of a value.

use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Adjoint, Link, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{AnyMap, Walker, flat_len};
use crate::tape::Tape;
use std::fmt::Debug;
use std::ops::Deref;

/// Shows `visit` each active float of `value`, with its tangents and its adjoint.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn each_float<'t, M: Mode>(
    value: &(impl Tangent + ?Sized),
    source: Source<'t, M>,
    visit: impl FnMut(Jet<M>, Source<'t, M>),
) {
    value.walk(&mut Reader { source, visit });
}

pub fn floats_of<'t, M: Mode>(
    value: &(impl Tangent + ?Sized),
    source: Source<'t, M>,
) -> (Vec<Jet<M>>, Vec<Source<'t, M>>) {
    let mut floats = (Vec::new(), Vec::new());
    each_float(value, source, |number, source| floats.extend([(number, source)]));
    floats
}

/// A float's number, and its adjoint.
pub type Float<'t, M> = (Jet<M>, Adjoint<'t, M>);

/// This many floats of a value of fixed shape stay in registers.
const FEW: usize = 4;

/// The active floats of a value.
#[derive(Clone, Copy)]
pub enum Floats<'s, 't, M: Mode> {
    Few([Float<'t, M>; FEW], usize),
    Listed(&'s [Float<'t, M>]),
}

impl<'t, M: Mode> Deref for Floats<'_, 't, M> {
    type Target = [Float<'t, M>];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &[Float<'t, M>] {
        match self {
            Floats::Few(floats, len) => &floats[..*len],
            Floats::Listed(floats) => floats,
        }
    }
}

impl Tape {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn floats<'t, M: Mode, T: Tangent + ?Sized>(
        &self,
        value: &T,
        source: Source<'t, M>,
    ) -> Floats<'_, 't, M> {
        let (blank, len) = ((Number::ZERO, Adjoint(None)), flat_len(value));
        if T::IS_FIXED && len <= FEW {
            let mut floats = [blank; FEW];
            list(value, source, &mut floats);
            return Floats::Few(floats, len);
        }
        let floats = self.fill(len, |_| blank);
        list(value, source, floats);
        Floats::Listed(floats)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn list<'t, M: Mode>(
    value: &(impl Tangent + ?Sized),
    source: Source<'t, M>,
    floats: &mut [Float<'t, M>],
) {
    let mut count = 0;
    each_float(
        value,
        source,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |number, source| {
            floats[count] = (number, Adjoint(source.scalar));
            count += 1;
        },
    );
}

struct Reader<'t, M: Mode, F> {
    source: Source<'t, M>,
    visit: F,
}

impl<'t, M: Mode, F: FnMut(Jet<M>, Source<'t, M>)> Reader<'t, M, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend(&mut self, source: Source<'t, M>, value: &(impl Tangent + ?Sized)) {
        let whole = std::mem::replace(&mut self.source, source);
        value.walk(self);
        self.source = whole;
    }
}

impl<'t, M: Mode, F: FnMut(Jet<M>, Source<'t, M>)> Walker for Reader<'t, M, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn float(&mut self, value: f64) {
        let source = self.source.resolved();
        (self.visit)(M::Order::join(value, source.shadow.tail), source);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floats(&mut self, values: &[f64]) {
        let block =
            self.source.shadow.link.first().map(|first| (first.block.scalars.get(), first.index));
        let scalars = block.and_then(|(scalars, start)| scalars.get(start..)).unwrap_or_default();
        for (index, &value) in values.iter().enumerate() {
            let scalar = scalars.get(index);
            let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
            (self.visit)(
                M::Order::join(value, tail),
                Source { shadow: Shadow { tail, link: Link::NONE }, scalar },
            );
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Tangent + ?Sized>(&mut self, index: usize, _: &'static str, value: &T) {
        self.descend(self.source.part(index), value);
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.spaced(items, |index| index);
    }

    fn spaced<'a, T: Tangent + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        slot: impl Fn(usize) -> usize,
    ) {
        items
            .enumerate()
            .for_each(|(index, item)| self.descend(self.source.part(slot(index)), item));
    }

    fn map<'a, C: AnyMap<Key: Debug, Value: Tangent>>(
        &mut self,
        map: &'a C,
        sorted: impl ExactSizeIterator<Item = (&'a C::Key, &'a C::Value)>,
    ) {
        let table = self.source.shadow.link.table(map);
        for entry in sorted {
            let slot = table.as_ref().and_then(|table| table.slot(map, entry));
            self.descend(slot.map_or(Source::CONSTANT, Slot::read), entry.1);
        }
    }
}

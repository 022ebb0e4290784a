//! The shadows of tuples, arrays and struct literals.

use crate::array::array;
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{Pullback, Ruled, take_each};
use crate::shadow::{Adjoint, Cx, Link, Scalar, Shadow, Slot, Source};
use crate::structure::WHOLE;
use crate::tape::Mark;

/// The adjoints of the parts of a struct literal.
#[derive(Clone, Copy)]
pub struct Built<'t, M: Mode, const N: usize>([Adjoint<'t, M>; N], Mark);

impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for Built<'t, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, _: M::Bar) -> [M::Bar; N] {
        let bars = take_each(self.0);
        cx.unwind(self.1);
        bars
    }
}

/// The adjoints of the parts of a tuple or an array.
impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for &'t [Scalar<M>; N] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, _: Cx<'_, M>, _: M::Bar) -> [M::Bar; N] {
        array!(M::Bar::ZERO; |i| self[i].take())
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a tuple or an array.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn list<const N: usize>(
        self,
        parts: [Shadow<'t, M>; N],
    ) -> (Shadow<'t, M>, &'t [Scalar<M>; N]) {
        let (block, scalars) = self.block(parts);
        (Shadow::linked(Link::owning(block)), scalars)
    }

    /// The shadow of a struct or variant. What `parts` leaves out comes from `base`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn build<const N: usize>(
        self,
        base: Shadow<'t, M>,
        parts: [(Option<usize>, Shadow<'t, M>); N],
    ) -> (Shadow<'t, M>, Built<'t, M, N>) {
        let mark = self.mark();
        if let [(Some(WHOLE), inner)] = parts[..] {
            return (inner, Built([Adjoint(None); N], mark));
        }
        let mut ordered = [Shadow::CONSTANT; N];
        let (mut fits, mut has_parts) = (base.link.is_none(), false);
        for &(index, shadow) in &parts {
            match index {
                Some(index) if index < N => (ordered[index], has_parts) = (shadow, true),
                _ => fits &= index.is_none(),
            }
        }
        if !(fits && has_parts) {
            return self.update(base, parts);
        }
        let (block, scalars) = self.block(ordered);
        let adjoints = array!(Adjoint(None); |i| Adjoint(parts[i].0.map(|index| &scalars[index])));
        (Shadow::linked(Link::owning(block)), Built(adjoints, mark))
    }

    /// The same, where fields may be missing.
    fn update<const N: usize>(
        self,
        base: Shadow<'t, M>,
        parts: [(Option<usize>, Shadow<'t, M>); N],
    ) -> (Shadow<'t, M>, Built<'t, M, N>) {
        let mark = self.mark();
        let Some(last) = parts.iter().filter_map(|part| part.0).max() else {
            return (base.duplicated(), Built([Adjoint(None); N], mark));
        };
        let block = match base.link.first() {
            Some(first) => self.copy(first, first.block.extent().max(last + 1)),
            None => self.zeros(last + 1),
        };
        let store = |(index, shadow): (Option<usize>, _)| {
            Adjoint(index.map(|index| self.write(Slot { block, index }, shadow)))
        };
        let adjoints = array!(Adjoint(None); |i| store(parts[i]));
        (Shadow::linked(Link::owning(block)), Built(adjoints, mark))
    }

    /// The shadow of `[item; len]`.
    #[inline]
    pub fn repeat(self, item: Shadow<'t, M>, len: usize) -> Ruled<'t, M, (), 1> {
        self.call([item]).defer(|cx, [item]| {
            let block = cx.zeros(len);
            let copy = item.map(Shadow::duplicated_element);
            (0..len).for_each(|index| _ = cx.write(Slot { block, index }, copy.shadow));
            let (scalars, origin) = (block.scalars.get(), Adjoint(item.scalar));
            cx.event(move || scalars.iter().for_each(|scalar| _ = origin.give(scalar.take())));
            ((), Source::linked(Link::owning(block)))
        })
    }
}

//! Sums that keep the tape of a few terms at a time.
//!
//! Every term gets the same cotangent. So each batch of terms is swept at once, from a cotangent of
//! one, into accumulators; the real backward sweep only scales those.

use super::body::{Answer, Inputs};
use crate::array::array;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::shadow::{Cx, Importer, Shadow, Source};

/// How many bytes a batch's terms may take, beside copies of its captures that take `copied`. A
/// small batch stays in the cache, and a large one pays for the copies.
fn allowance(copied: usize) -> usize {
    (16 * copied).clamp(1 << 14, 1 << 17).max(copied / 2)
}

/// The `Call` of `items.map(body).sum()`: what the body captures, and then the items.
pub struct Stream<'t, M: Mode, const K: usize>(Call<'t, M, K>);

impl<'t, M: Mode, const K: usize> Stream<'t, M, K> {
    pub fn new(call: Call<'t, M, K>) -> Self {
        Stream(call)
    }

    #[track_caller]
    pub fn sum<I: Iterator, T: Primitive>(
        self,
        items: I,
        body: impl for<'i> Fn(I::Item, Inputs<'i, M, K>) -> Answer<'i, M, T>,
    ) -> Ruled<'t, M, T, K> {
        self.0.defer(|cx, mut sources| {
            let mut pairs =
                cx.items(items, std::mem::replace(&mut sources[K - 1], Source::CONSTANT));
            let (sum, mut total, mut jet) =
                (cx.source(Shadow::CONSTANT), T::__ad_literal(-0.0, -0.0), Jet::<M>::ZERO);
            let mut outer = Importer::new(cx, cx).scaled_by(sum.scalar);
            let accumulators = sources.map(|source| outer.capture(source));
            let mut has_more = true;
            while std::mem::take(&mut has_more) {
                let tape = cx.tape().inner();
                let run = Cx::new(&tape);
                let (start, mut inner) = (run.mark(), Importer::new(run, run));
                let captures = accumulators.map(|source| inner.capture(source));
                let (allowance, mut limit) = (allowance(tape.used()), None);
                for (item, source) in pairs.by_ref() {
                    let (term, tail) = if let Some(copy) = outer.item(source) {
                        let (term, source) = body(
                            item,
                            Inputs::new(run, start, beside(captures, inner.capture(copy))),
                        );
                        source.add(Number::constant(1.0));
                        (term, source.shadow.tail)
                    } else {
                        // What the body writes to its item has to last, so this term is taped.
                        let (term, source) =
                            body(item, Inputs::new(cx, cx.mark(), beside(sources, source)));
                        cx.event(move || {
                            sum.scalar.into_iter().for_each(|sum| source.add(sum.bar.get()))
                        });
                        (term, source.shadow.tail)
                    };
                    total += term;
                    jet = jet + M::Order::join(0.0, tail);
                    if tape.used() > *limit.get_or_insert(tape.used() + allowance) {
                        has_more = true;
                        break;
                    }
                }
                run.unwind(start);
            }
            (total, Source { shadow: Shadow::of(jet), ..sum })
        })
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn beside<T: Copy, const K: usize>(captures: [T; K], item: T) -> [T; K] {
    array!(item; |index| if index + 1 < K { captures[index] } else { item })
}

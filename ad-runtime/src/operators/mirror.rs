//! The captures of a nested operator whose body stays on the outer tape. Calls that capture the same
//! large value share one copy of its shadow.

use super::entry::{MANY, import};
use super::nested::Along;
use crate::mode::{Embedding, Mode};
use crate::shadow::{Cx, Link, Mirror, Source, is_same_tail};
use crate::stack::with_room;

/// What is left of a capture for `Entry` to copy, and the link to a copy of the rest. It leaves the
/// event that hands that copy's adjoints back.
pub(super) fn mirror<'t, M: Mode>(
    cx: Cx<'t, M>,
    source: Source<'t, M>,
) -> (Source<'t, M>, Link<'t, Along<M>>) {
    let link = source.resolved().shadow.link;
    let may_be_large = link
        .first()
        .is_some_and(|first| first.block.extent() > MANY || !first.block.links.get().is_empty());
    if !may_be_large {
        return (source, Link::NONE);
    }
    let scratch = cx.tape().inner();
    let mut log = scratch.log(true);
    import::<M, M::Along>(Cx::new(&scratch), link, &mut log);
    let pairs = log.finish();
    if pairs.count() <= MANY {
        return (source, Link::NONE);
    }
    let is_fit = |(old, old_pairs): Mirror<'t, M>| {
        old_pairs.count() == pairs.count()
            && old_pairs.newest_first().zip(pairs.newest_first()).all(|(a, b)| {
                a.0.is(b.0) && is_same_tail::<Along<M>>(a.1.tail.get(), b.1.tail.get())
            })
            && refresh::<M>(old, link)
    };
    let (copy, pairs) = cx.reuse().mirrors.find(is_fit).unwrap_or_else(|| {
        let mut log = cx.log();
        let mirror = (import::<M, M::Along>(Cx::new(cx.tape()), link, &mut log), log.finish());
        cx.reuse().mirrors.push(mirror);
        mirror
    });
    cx.event(move || {
        for (outer, inner) in pairs.newest_first() {
            outer.give(M::keep(M::Along::split(Along::<M>::recall(inner.take())).1));
        }
    });
    (Source::CONSTANT, copy)
}

/// Whether a copy has the structure of the original. It forgets what the copy knows of the user's
/// value, which may have changed.
fn refresh<'t, M: Mode>(copy: Link<'t, Along<M>>, original: Link<'t, M>) -> bool {
    let (Some(copy), Some(first)) = (copy.first(), original.first()) else {
        return copy.is_none() && original.resolved().is_none();
    };
    copy.block.snapshot.set(None);
    copy.block.keys.set(first.block.keys.get());
    let [len, linked] = [first.block.extent(), first.block.links.get().len()]
        .map(|total| total.saturating_sub(first.index));
    copy.block.scalars.get().len() == len
        && copy.block.links.get().len() == linked
        && (0..linked).all(|index| {
            with_room(|| refresh(copy.offset(index).link(), first.offset(index).link()))
        })
}

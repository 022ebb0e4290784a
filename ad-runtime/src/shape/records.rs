//! The shapes of tuples, structs and short arrays. In memory each has a block, with a slot for each part.

use super::stretchy::Unknown;
use super::{Blank, InnerSites, Layout, Length, Shape, Size, Viewed};
use crate::array::{copies, unrolled};
use crate::flag::{Flag, Kept, No, Not, Or, Yes, when};
use crate::mode::Mode;
use crate::shadow::{Block, Cx, Link, Scalar, Slot, Source};
use crate::tape::{Empty, Joined, Row};
use crate::typed::{Foreseen, Keeping};
use std::cell::Cell;
use std::marker::PhantomData;

/// A value with the parts `P`.
#[derive(Clone, Copy)]
pub struct Record<P>(PhantomData<P>);

/// One part of the shape `K`, and then the `Rest`.
#[derive(Clone, Copy)]
pub struct Fields<K, Rest>(PhantomData<(K, Rest)>);

/// The end of a list.
#[derive(Clone, Copy)]
pub struct End;

/// `N` parts of the shape `K`, whose `Length` is `L`.
#[derive(Clone, Copy)]
pub struct Repeated<K, const N: usize, L = [(); N]>(PhantomData<(K, L)>);

pub trait Parts: Copy + 'static {
    const COUNT: usize;
    const LAYOUT: &'static Layout;
    /// Whether any part is a float, which has a scalar in the whole's block.
    type HasFloat: Flag;
    /// Whether any part has a block of its own.
    const HAS_BLOCK: bool;
    type Agreed: Parts;
    type Item: Shape;
    type Keeping: Keeping;
    type After<S: Size>: Size;
    type Floats<T: Copy + 'static>: Row<T> + 'static;
    type Sites<'t, M: Mode>: Copy + 't;

    /// The sites of the parts from the one numbered `index` on.
    fn sites<'t, M: Mode>(index: usize, finder: impl Finder<'t, M>) -> Self::Sites<'t, M>;

    /// `scalars` are those of the whole.
    fn each<'t, M: Mode>(
        sites: Self::Sites<'t, M>,
        scalars: &'t [Scalar<M>],
        at: [usize; 2],
        visit: &mut impl FnMut(usize, &'t Scalar<M>),
    );
}

/// Gives the sites of a whole's parts.
pub trait Finder<'t, M: Mode>: Copy {
    fn part<K: Shape>(self, index: usize) -> K::Sites<'t, M>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inner<K: Shape>(self, index: usize) -> InnerSites<'t, M, K> {
        when!(Not<K::IsFloat>, self.part::<K>(index))
    }
}

/// Reads the parts from this slot on.
impl<'t, M: Mode> Finder<'t, M> for Option<Slot<'t, M>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Shape>(self, index: usize) -> K::Sites<'t, M> {
        let Some(first) = self else { return K::find(Source::CONSTANT) };
        // A flat value holds no `&mut`.
        K::find(Source::linked(first.offset(index).stored_link().direct()))
    }
}

/// Opens them.
impl<'t, M: Mode> Finder<'t, M> for (Cx<'t, M>, Option<Slot<'t, M>>) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Shape>(self, index: usize) -> K::Sites<'t, M> {
        let Some(first) = self.1 else { return K::open(self.0, None) };
        K::open(self.0, Some(first.offset(index)))
    }
}

/// Allocates them, and stores their links here.
impl<'t, M: Mode> Finder<'t, M> for (Cx<'t, M>, &'t [Cell<Link<'t, M>>]) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Shape>(self, index: usize) -> K::Sites<'t, M> {
        let (link, sites) = K::allocate(self.0);
        if const { K::LAYOUT.len > 0 } {
            self.1[index].set(link);
        }
        sites
    }
}

/// `index` is the part's slot, and `start` the position of its first float.
#[cfg_attr(not(debug_assertions), inline(always))]
fn visit_part<'t, M: Mode, K: Shape>(
    sites: InnerSites<'t, M, K>,
    scalars: &'t [Scalar<M>],
    [index, start]: [usize; 2],
    visit: &mut impl FnMut(usize, &'t Scalar<M>),
) {
    if const { !K::IsFloat::IS_SET } {
        K::each(Not::<K::IsFloat>::open(sites), start, visit);
    } else if let Some(scalar) = scalars.get(index) {
        visit(start, scalar);
    }
}

const fn has_block<K: Shape>() -> bool {
    !K::IsFloat::IS_SET && K::LAYOUT.len > 0
}

impl Parts for End {
    const COUNT: usize = 0;
    const LAYOUT: &'static Layout = Blank::LAYOUT;
    type HasFloat = No;
    const HAS_BLOCK: bool = false;
    type Agreed = Self;
    type Item = Blank;
    type Keeping = Foreseen;
    type After<S: Size> = S;
    type Floats<T: Copy + 'static> = Empty<T>;
    type Sites<'t, M: Mode> = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sites<'t, M: Mode>(_: usize, _: impl Finder<'t, M>) -> Self::Sites<'t, M> {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'t, M: Mode>(
        (): Self::Sites<'t, M>,
        _: &'t [Scalar<M>],
        _: [usize; 2],
        _: &mut impl FnMut(usize, &'t Scalar<M>),
    ) {
    }
}

impl<K: Shape, Rest: Parts> Parts for Fields<K, Rest> {
    const COUNT: usize = 1 + Rest::COUNT;
    const LAYOUT: &'static Layout = &Layout {
        len: K::LAYOUT.len + Rest::LAYOUT.len,
        first: Some(K::LAYOUT),
        rest: Some(Rest::LAYOUT),
    };
    type HasFloat = Or<K::IsFloat, Rest::HasFloat>;
    const HAS_BLOCK: bool = has_block::<K>() || Rest::HAS_BLOCK;
    type Agreed = Fields<K::Agreed, Rest::Agreed>;
    type Item = K;
    type Keeping = Foreseen;
    type After<S: Size> = K::After<Rest::After<S>>;
    type Floats<T: Copy + 'static> = Joined<K::Floats<T>, Rest::Floats<T>>;
    type Sites<'t, M: Mode> = (InnerSites<'t, M, K>, Rest::Sites<'t, M>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sites<'t, M: Mode>(index: usize, finder: impl Finder<'t, M>) -> Self::Sites<'t, M> {
        (finder.inner::<K>(index), Rest::sites(index + 1, finder))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'t, M: Mode>(
        (first, rest): Self::Sites<'t, M>,
        scalars: &'t [Scalar<M>],
        [index, start]: [usize; 2],
        visit: &mut impl FnMut(usize, &'t Scalar<M>),
    ) {
        visit_part::<M, K>(first, scalars, [index, start], visit);
        Rest::each(rest, scalars, [index + 1, start + const { K::LAYOUT.len }], visit);
    }
}

impl<K: Shape, const N: usize, L: Length> Parts for Repeated<K, N, L> {
    const COUNT: usize = N;
    const LAYOUT: &'static Layout =
        &Layout { len: N * K::LAYOUT.len, first: Some(K::LAYOUT), rest: None };
    type HasFloat = K::IsFloat;
    const HAS_BLOCK: bool = has_block::<K>();
    type Agreed = Repeated<K::Agreed, N, Unknown<N>>;
    type Item = K;
    type Keeping = L::Keeping;
    type After<S: Size> = L::After<K, S>;
    type Floats<T: Copy + 'static> = [K::Floats<T>; N];
    type Sites<'t, M: Mode> = [InnerSites<'t, M, K>; N];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sites<'t, M: Mode>(_: usize, finder: impl Finder<'t, M>) -> Self::Sites<'t, M> {
        let mut sites = copies(None::<Slot<'t, M>>.inner::<K>(0));
        if const { has_block::<K>() } {
            unrolled!([(); N], |index| sites[index] = finder.inner::<K>(index));
        }
        sites
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'t, M: Mode>(
        sites: Self::Sites<'t, M>,
        scalars: &'t [Scalar<M>],
        [_, start]: [usize; 2],
        visit: &mut impl FnMut(usize, &'t Scalar<M>),
    ) {
        unrolled!([(); N], |index| {
            let at = [index, start + index * const { K::LAYOUT.len }];
            visit_part::<M, K>(sites[index], scalars, at, visit);
        });
    }
}

impl<P: Parts> Shape for Record<P> {
    const LAYOUT: &'static Layout = P::LAYOUT;
    type Flat = Yes;
    type IsFloat = No;
    type IsViewed = No;
    type IsPinned = No;
    type Lent = Viewed;
    type Agreed = Record<P::Agreed>;
    type Item = P::Item;
    type Keeping = P::Keeping;
    type After<S: Size> = P::After<S>;
    type Floats<T: Copy + 'static> = P::Floats<T>;
    type Sites<'t, M: Mode> = (Kept<P::HasFloat, &'t [Scalar<M>]>, P::Sites<'t, M>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'t, M: Mode>(source: Source<'t, M>) -> Self::Sites<'t, M> {
        if const { P::LAYOUT.len > 0 && !cfg!(debug_assertions) } {
            if let first @ Some(_) = source.shadow.link.at_start() {
                return (when!(P::HasFloat, Slot::scalars_from(first)), P::sites(0, first));
            }
            std::hint::cold_path();
        }
        let first = source.shadow.link.first();
        (when!(P::HasFloat, Slot::scalars_from(first)), P::sites(0, first))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, M: Mode>(cx: Cx<'t, M>, slot: Option<Slot<'t, M>>) -> Self::Sites<'t, M> {
        let first = match slot {
            Some(slot) if const { P::LAYOUT.len > 0 } => cx.open(slot.place(), P::COUNT),
            _ => None,
        };
        let scalars = when!(
            P::HasFloat,
            match first {
                Some(first) => cx.scalars_mut(first, P::COUNT),
                None => &[],
            }
        );
        (scalars, P::sites(0, (cx, first)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn allocate<'t, M: Mode>(cx: Cx<'t, M>) -> (Link<'t, M>, Self::Sites<'t, M>) {
        if const { P::LAYOUT.len == 0 } {
            return (Link::NONE, Self::find(Source::CONSTANT));
        }
        let (tape, mut scalars, mut links) = (cx.tape(), &[][..], &[][..]);
        if const { P::HasFloat::IS_SET } {
            scalars = tape.fill(P::COUNT, Scalar::zero_at);
        }
        if const { P::HAS_BLOCK } {
            links = tape.fill(P::COUNT, |_| Cell::new(Link::NONE));
        }
        let link = Link::owning(tape.put(Block::new(scalars, links)));
        (link, (P::HasFloat::keep(scalars), P::sites(0, (cx, links))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'t, M: Mode>(
        (scalars, parts): Self::Sites<'t, M>,
        start: usize,
        visit: &mut impl FnMut(usize, &'t Scalar<M>),
    ) {
        let scalars = if const { P::HasFloat::IS_SET } { P::HasFloat::open(scalars) } else { &[] };
        // With one test for all the floats, the optimiser can move them as vectors.
        if const { P::COUNT > 1 && P::HasFloat::IS_SET && !P::HAS_BLOCK && !cfg!(debug_assertions) }
        {
            if let Some(all) = scalars.get(..P::COUNT) {
                return P::each(parts, all, [0, start], visit);
            }
            std::hint::cold_path();
        }
        P::each(parts, scalars, [0, start], visit);
    }
}

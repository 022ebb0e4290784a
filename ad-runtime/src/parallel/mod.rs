//! rayon.
//!
//! A parallel iterator keeps its type, and has the shadow of what it runs over. `map` and `for_each`
//! split the items among *lanes*, one for each thread. A lane has a tape of its own, with copies of
//! the shadows that it reads, so threads share no adjoint. The backward sweep runs the lanes in
//! parallel again, and then adds up their adjoints in order.

pub mod methods;
mod plan;

use crate::mode::Mode;
use crate::pullback::{Call, Outcome, Pullback, Ruled};
use crate::rules::parts::Elements;
use crate::shadow::Importer;
use crate::shadow::{Cx, Slot, Source};
use crate::tape::{Mark, in_parallel};
use plan::{Plan, Planned};
use rayon::prelude::*;
use std::any::type_name;
use std::array::from_fn;

/// The `Call` of a `map` or a `for_each`: what its closure captures, and then the iterator.
pub struct Fork<'t, M: Mode, const K: usize>(Call<'t, M, K>);

/// The part of the work that one thread does.
#[derive(Clone, Copy)]
struct Lane<'t, M: Mode, const K: usize> {
    cx: Cx<'t, M>,
    start: Mark,
    /// The last is a blank for the item.
    captures: [Source<'t, M>; K],
    plan: Plan<'t, M>,
}

impl<'t, M: Mode, const K: usize> Lane<'t, M, K> {
    fn run<T, R, P: Pullback<'t, M, K>>(
        self,
        items: Vec<T>,
        body: &impl Fn(T, Call<'t, M, K>) -> Outcome<'t, M, R, P>,
    ) -> (Vec<R>, Source<'t, M>) {
        let (cx, len) = (self.cx, items.len());
        let results = (size_of::<R>() > 0).then(|| Elements::new(cx, len));
        let run = |(index, item)| {
            let arguments =
                from_fn(|i| if i + 1 < K { self.captures[i] } else { self.plan.item(cx, index) });
            let (value, source) = cx.follow(arguments, |call| body(item, call));
            results.into_iter().for_each(|results| results.set(index, source));
            value
        };
        (
            items.into_iter().enumerate().map(run).collect(),
            results.map_or(Source::CONSTANT, Elements::owner),
        )
    }
}

impl<'t, M: Mode, const K: usize> Fork<'t, M, K> {
    pub fn new(call: Call<'t, M, K>) -> Self {
        Fork(call)
    }

    pub fn for_each<I: Planned, P: Pullback<'t, M, K>>(
        self,
        items: I,
        body: impl Fn(I::Item, Call<'t, M, K>) -> Outcome<'t, M, (), P> + Sync,
    ) -> Ruled<'t, M, (), K> {
        let (_, shadow, pullback) = self.map(items, body);
        ((), shadow, pullback)
    }

    /// It runs at once, which only the order of side effects could show.
    pub fn map<I: Planned, R: Send, P: Pullback<'t, M, K>>(
        self,
        items: I,
        body: impl Fn(I::Item, Call<'t, M, K>) -> Outcome<'t, M, R, P> + Sync,
    ) -> Ruled<'t, M, rayon::vec::IntoIter<R>, K> {
        self.0.defer(|cx, captures| {
            let (items, plan) = plan::unpack(cx, items, captures[K - 1]);
            let whole = Lane { cx, start: cx.mark(), captures, plan };
            let may_borrow = may_keep_borrow::<I::Item, R>(plan.exclusive_parts());
            let share = items.len().div_ceil(rayon::current_num_threads());
            let lanes =
                (share < items.len() && !may_borrow).then(|| split(whole, items.len(), share));
            let (values, source) = match lanes.flatten() {
                Some(lanes) => join(whole, lanes, share, items, &body),
                None => whole.run(items, &body),
            };
            (values.into_par_iter(), source)
        })
    }
}

/// Whether a `&mut` to a part of an item could outlive the lane's copy of that part, in the result or
/// in another part.
fn may_keep_borrow<Item, R>(exclusive_parts: usize) -> bool {
    let borrows = |name: &str| name.matches("&mut ").count() + name.matches('\'').count();
    exclusive_parts > 0 && borrows(type_name::<R>()) > 0
        || exclusive_parts > 1 && borrows(type_name::<Item>()) > exclusive_parts
}

/// Lanes of `share` items each, with the events that hand their adjoints back. There are none if the
/// items hold `&mut`s of their own, through which a lane would write to its copy.
fn split<'t, M: Mode, const K: usize>(
    whole: Lane<'t, M, K>,
    len: usize,
    share: usize,
) -> Option<&'t [Lane<'t, M, K>]> {
    let (cx, mut has_borrows) = (whole.cx, false);
    let mut tapes = cx.tape().lanes();
    let lanes = cx.tape().fill(len.div_ceil(share), |index| {
        let own = Cx::new(tapes.next().expect("there is always another lane"));
        let mut importer = Importer::new(cx, own);
        let captures =
            from_fn(
                |i| if i + 1 < K { importer.capture(whole.captures[i]) } else { Source::CONSTANT },
            );
        let plan = whole.plan.import(&mut importer, index * share..len.min((index + 1) * share));
        has_borrows |= importer.has_lent;
        Lane { cx: own, start: own.mark(), captures, plan }
    });
    (!has_borrows).then_some(&*lanes)
}

fn join<'t, M: Mode, T: Send, R: Send, P: Pullback<'t, M, K>, const K: usize>(
    whole: Lane<'t, M, K>,
    lanes: &'t [Lane<'t, M, K>],
    share: usize,
    items: Vec<T>,
    body: &(impl Fn(T, Call<'t, M, K>) -> Outcome<'t, M, R, P> + Sync),
) -> (Vec<R>, Source<'t, M>) {
    let (cx, len, mut items) = (whole.cx, items.len(), items.into_iter());
    let jobs = lanes.iter().map(|&lane| (lane, Vec::from_iter(items.by_ref().take(share))));
    let results = in_parallel(jobs, |(lane, items)| lane.run(items, body));
    cx.event(move || _ = in_parallel(lanes.iter().copied(), |lane| lane.cx.unwind(lane.start)));

    // What a lane has outdated must not pass for current here, whichever of the two saved it.
    if let Some(latest @ 1..) = lanes.iter().map(|lane| lane.cx.epoch()).max() {
        (cx.epoch()..=latest.max(cx.epoch())).for_each(|_| cx.forget());
    }

    let gathered = Elements {
        cx,
        first: (size_of::<R>() > 0).then(|| Slot { block: cx.zeros(len), index: 0 }),
    };
    let mut values = Vec::with_capacity(len);
    for (index, (lane, (part, source))) in lanes.iter().zip(results).enumerate() {
        whole.plan.write_back(cx, lane.plan, index * share);
        source
            .shadow
            .link
            .first()
            .into_iter()
            .for_each(|first| gathered.skip(index * share).adopt(first.block, part.len()));
        values.extend(part);
    }
    (values, gathered.owner())
}

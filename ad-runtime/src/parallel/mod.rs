//! rayon.
//!
//! A parallel iterator keeps its type, and has the shadow of what it runs over. `map` and `for_each`
//! split the items among *lanes*, one for each thread. A lane has a tape of its own, with copies of
//! the shadows that it reads, so threads share no adjoint. The backward sweep runs the lanes in
//! parallel again, and then adds up their adjoints in order.
//!
//! A loop that has taken less time than the copying of its captures runs in place from then on, on the
//! calling thread, until it takes longer.

pub mod methods;
mod plan;

use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{Call, Outcome, Pullback, Ruled};
use crate::rules::parts::Elements;
use crate::shadow::Importer;
use crate::shadow::{Cx, Slot, Source};
use crate::tape::{Mark, in_parallel};
use plan::{Plan, Planned, Unpacked};
use rayon::iter::{MaxLen, MinLen};
use rayon::prelude::*;
use std::any::type_name;
use std::array::from_fn;
use std::time::{Duration, Instant};

/// Copies of captures are worth avoiding above this many bytes, and this many more for each item.
const LARGE: usize = 4096;
const BYTES_PER_ITEM: usize = 64;

/// Threads do not speed up a loop that takes less.
const BRIEF: Duration = Duration::from_micros(50);

fn nanoseconds(time: Duration) -> usize {
    time.as_nanos().try_into().unwrap_or(usize::MAX)
}

/// The results of a `map`.
pub type Mapped<R> = MaxLen<MinLen<rayon::vec::IntoIter<R>>>;

/// An iterator that rayon splits into as many `pieces` as the one that these values came from,
/// where that number is the same on every run.
fn resplit<R: Send>(values: Vec<R>, pieces: usize) -> Mapped<R> {
    let (shortest, longest) = match rayon::current_num_threads() {
        // Left alone, rayon makes more pieces than it has threads.
        threads if pieces <= threads => (values.len() / pieces, usize::MAX),
        1 => (1, values.len() / (pieces / 2)),
        _ => (1, usize::MAX),
    };
    values.into_par_iter().with_min_len(shortest).with_max_len(longest)
}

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
    pub fn map<I: Planned, R: Send, P: Pullback<'t, M, K>, F>(
        self,
        items: I,
        body: F,
    ) -> Ruled<'t, M, Mapped<R>, K>
    where
        F: Fn(I::Item, Call<'t, M, K>) -> Outcome<'t, M, R, P> + Sync,
    {
        self.0.defer(|cx, captures| {
            let Unpacked { items, plan, pieces } = plan::unpack(cx, items, captures[K - 1]);
            let (whole, len) = (Lane { cx, start: cx.mark(), captures, plan }, items.len());
            let may_borrow = may_keep_borrow::<I::Item, R>(plan.exclusive_parts());
            let share = len.div_ceil(rayon::current_num_threads().min(pieces));
            let (site, started) = (cx.reuse().site::<F>(cx.tape()), Instant::now());
            // The sets of a pattern belong to this thread.
            let is_forked =
                share < len && !may_borrow && !M::Sloped::IS_TRACED && !site.runs_in_place();
            let (values, source) = match is_forked.then(|| split(whole, len, share)).flatten() {
                Some((lanes, copied)) => {
                    let copying = started.elapsed();
                    let (values, source, work) = join(whole, lanes, share, items, &body);
                    if copied > LARGE + BYTES_PER_ITEM * len {
                        site.compare(nanoseconds(work), nanoseconds(copying.max(BRIEF)));
                    }
                    (values, source)
                }
                None => {
                    let results = whole.run(items, &body);
                    site.charge(nanoseconds(started.elapsed()));
                    results
                }
            };
            (resplit(values, pieces), source)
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

/// Lanes of `share` items each, with the events that hand their adjoints back, and the bytes that
/// their captures take. There are none if the items hold `&mut`s of their own, through which a lane
/// would write to its copy.
fn split<'t, M: Mode, const K: usize>(
    whole: Lane<'t, M, K>,
    len: usize,
    share: usize,
) -> Option<(&'t [Lane<'t, M, K>], usize)> {
    let (cx, mut has_borrows, mut copied) = (whole.cx, false, 0);
    let mut tapes = cx.tape().lanes();
    let lanes = cx.tape().fill(len.div_ceil(share), |index| {
        let own = Cx::new(tapes.next().expect("there is always another lane"));
        let (mut importer, before) = (Importer::new(cx, own), own.tape().used());
        let captures =
            from_fn(
                |i| if i + 1 < K { importer.capture(whole.captures[i]) } else { Source::CONSTANT },
            );
        copied += own.tape().used() - before;
        let plan = whole.plan.import(&mut importer, index * share..len.min((index + 1) * share));
        has_borrows |= importer.has_lent;
        Lane { cx: own, start: own.mark(), captures, plan }
    });
    (!has_borrows).then_some((&*lanes, copied))
}

/// Runs the lanes, and returns their results beside the time that they took together.
fn join<'t, M: Mode, T: Send, R: Send, P: Pullback<'t, M, K>, const K: usize>(
    whole: Lane<'t, M, K>,
    lanes: &'t [Lane<'t, M, K>],
    share: usize,
    items: Vec<T>,
    body: &(impl Fn(T, Call<'t, M, K>) -> Outcome<'t, M, R, P> + Sync),
) -> (Vec<R>, Source<'t, M>, Duration) {
    let (cx, len, mut items) = (whole.cx, items.len(), items.into_iter());
    let jobs = lanes.iter().map(|&lane| (lane, Vec::from_iter(items.by_ref().take(share))));
    let results = in_parallel(jobs, |lane, items| {
        let started = Instant::now();
        let (values, source) = lane.run(items, body);
        (source, (values, started.elapsed()))
    });
    cx.event(move || {
        in_parallel(lanes.iter().map(|&lane| (lane, ())), |lane, ()| {
            lane.cx.unwind(lane.start);
            ((), ())
        });
    });

    // What a lane has outdated must not pass for current here, whichever of the two saved it.
    if let Some(latest @ 1..) = lanes.iter().map(|lane| lane.cx.epoch()).max() {
        (cx.epoch()..=latest.max(cx.epoch())).for_each(|_| cx.forget());
    }

    let gathered = Elements {
        cx,
        first: (size_of::<R>() > 0).then(|| Slot { block: cx.zeros(len), index: 0 }),
    };
    let (mut values, mut work) = (Vec::with_capacity(len), Duration::ZERO);
    for (index, (lane, (source, (part, time)))) in lanes.iter().zip(results).enumerate() {
        whole.plan.write_back(cx, lane.plan, index * share);
        source
            .shadow
            .link
            .first()
            .into_iter()
            .for_each(|first| gathered.skip(index * share).adopt(first.block, part.len()));
        values.extend(part);
        work += time;
    }
    (values, gathered.owner(), work)
}

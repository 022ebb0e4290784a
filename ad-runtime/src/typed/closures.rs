//! Closures that generated code calls.
//!
//! The caller offers its shadows as they are. A closure that expects the same shapes answers with a
//! hidden pullback. Any other has them copied to memory, as a rule would have passed them.

use super::{Bar, Converted, Hidden, Hint, Passing, Pull, Shadows, Signature, Typed, TypedCall};
use crate::dispatch::Entry;
use crate::flag::{And, Flag, No, Yes};
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{Deferred, Pullback};
use crate::shadow::{Cx, Message, Offering, Shadow, Source};
use crate::shape::{Any, Either, Shape};
use crate::tape::{Family, Mark, Parcel};
use std::cell::Cell;
use std::marker::PhantomData;

/// The one shape that both ends give a value with this hint.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn agreed<H: Shape>(_: Hint<H>) -> Hint<Either<H::Flat, H::Agreed, Any>> {
    PhantomData
}

impl<M: Mode, L: Flag, K: Shape> Typed<'_, M, L, K> {
    /// The same for an argument, which generic code may only know to be flat from its shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn agreed<H: Shape>(
        self,
        _: Hint<H>,
    ) -> Hint<Either<H::Flat, H::Agreed, Either<And<L, K::Flat>, K::Agreed, Any>>> {
        PhantomData
    }
}

type Reply<'t, M, S, K> = (Typed<'t, M, Yes, K>, Hidden<'t, M, S, Yes, K>);

/// What the two ends share.
struct Exchange<'t, M: Mode, S: Signature, K: Shape> {
    call: TypedCall<'t, M, S, Yes, K>,
    reply: Cell<Option<Reply<'t, M, S, K>>>,
}

impl<M: Mode, S: Signature, K: Shape> Family for Exchange<'static, M, S, K> {
    type On<'t> = Exchange<'t, M, S, K>;
}

type Stored<'t, M, S, K, const N: usize> =
    (Passing<'t, M, No, Yes, S, Yes, K, N>, [Source<'t, M>; N]);

struct Offer<'t, M: Mode, S: Signature, K: Shape, const N: usize> {
    exchange: Exchange<'t, M, S, K>,
    stored: Cell<Option<&'t Stored<'t, M, S, K, N>>>,
}

impl<'t, M: Mode, S: Signature, K: Shape, const N: usize> Offer<'t, M, S, K, N> {
    fn stored(&self) -> &'t Stored<'t, M, S, K, N> {
        let stored = self.stored.get().unwrap_or_else(|| {
            let (call, passing) = (self.exchange.call, self.exchange.call.pass(No, Yes));
            call.cx.tape().put((passing, passing.erased().sources()))
        });
        self.stored.set(Some(stored));
        stored
    }
}

impl<'t, M: Mode, S: Signature, K: Shape, const N: usize> Offering<'t, M>
    for Offer<'t, M, S, K, N>
{
    fn sources(&'t self) -> &'t [Source<'t, M>] {
        &self.stored().1
    }
}

/// A call of a closure, from the outside.
pub struct Invocation<'t, M: Mode, S: Signature, K: Shape, const N: usize> {
    offer: &'t Offer<'t, M, S, K, N>,
    mark: Mark,
    active: [bool; N],
    /// Whether the closure could write a derivative through an argument.
    writes: bool,
}

impl<'t, M: Mode, S: Signature, K: Shape> TypedCall<'t, M, S, Yes, K> {
    /// Comes right before generated code calls a closure.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open<const N: usize>(
        self,
        active: [bool; N],
        writes: bool,
    ) -> Invocation<'t, M, S, K, N> {
        let exchange = Exchange { call: self, reply: Cell::new(None) };
        let offer = self.cx.tape().put(Offer { exchange, stored: Cell::new(None) });
        let mark = self.cx.mark();
        let typed = Parcel::new::<Exchange<'static, M, S, K>>(&offer.exchange);
        self.cx.mailbox().send(Message::Offered(typed, offer));
        Invocation { offer, mark, active, writes }
    }

    /// Starts a closure that expects the shapes of this call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter<const N: usize>(self) -> Invoked<'t, M, S, K, N> {
        if let Message::Offered(typed, _) = self.cx.mailbox().peek()
            && let Some(exchange) = typed.open::<Exchange<'static, M, S, K>>()
        {
            self.cx.mailbox().clear();
            let call = self.cx.typed_call(PhantomData, exchange.call.shadows);
            return Invoked { call, caller: Caller::Typed(exchange) };
        }
        let entry = self.cx.enter();
        let (shadows, loads) = Shadows::load(self.cx, &entry.call(self.cx).shadows);
        let call = self.cx.typed_call(PhantomData, shadows);
        Invoked { call, caller: Caller::Erased(entry, loads) }
    }
}

impl<'t, M: Mode, S: Signature, K: Shape, const N: usize> Invocation<'t, M, S, K, N> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close<R>(self, value: R) -> (R, Typed<'t, M, Yes, K>, Hidden<'t, M, S, Yes, K>) {
        let (shadow, pullback) = match self.offer.exchange.reply.get() {
            Some(reply) => reply,
            // A status is no proof that a closure without a derivative has only looked.
            None => self.reply_in_memory(if self.writes { 0 } else { size_of::<R>() }),
        };
        (value, shadow, pullback)
    }

    #[track_caller]
    #[inline(never)]
    fn reply_in_memory(&self, result_size: usize) -> Reply<'t, M, S, K> {
        let (cx, &(passing, arguments)) = (self.offer.exchange.call.cx, self.offer.stored());
        let result = cx.answer(self.active.contains(&true), result_size);
        let (shadow, pullback) =
            passing.finish((result.shadow, Deferred::new(self.mark, arguments, result)));
        (shadow, cx.hide(No, pullback))
    }
}

/// A call of a closure, from the inside.
pub struct Invoked<'t, M: Mode, S: Signature, K: Shape, const N: usize> {
    pub call: TypedCall<'t, M, S, Yes, K>,
    caller: Caller<'t, M, S, K, N>,
}

enum Caller<'t, M: Mode, S: Signature, K: Shape, const N: usize> {
    Typed(&'t Exchange<'t, M, S, K>),
    Erased(Entry<'t, M, N>, S::Loads<'t, M>),
}

impl<'t, M: Mode, S: Signature, K: Shape, const N: usize> Invoked<'t, M, S, K, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave<P: Pull<'t, M, Inputs = S, Live = Yes, Shape = K>>(
        self,
        shadow: Typed<'t, M, Yes, K>,
        pullback: P,
    ) {
        let cx = self.call.cx;
        match self.caller {
            Caller::Typed(exchange) => exchange.reply.set(Some((shadow, cx.hide(No, pullback)))),
            Caller::Erased(entry, loads) => {
                let (shadow, pullback) = through_memory(cx, loads, (shadow, pullback));
                entry.leave(cx, shadow, pullback);
            }
        }
    }
}

/// What a body with typed shadows gives a caller that has erased ones.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn through_memory<'t, M: Mode, S: Signature, K: Shape, P>(
    cx: Cx<'t, M>,
    loads: S::Loads<'t, M>,
    (shadow, pullback): (Typed<'t, M, Yes, K>, P),
) -> (Shadow<'t, M>, ThroughMemory<'t, M, S, K, P>) {
    let (shadow, spilled) = cx.erased(shadow);
    (shadow, ThroughMemory { loads, pullback, spilled })
}

#[derive(Clone, Copy)]
pub(crate) struct ThroughMemory<'t, M: Mode, S: Signature, K: Shape, P> {
    loads: S::Loads<'t, M>,
    pullback: P,
    spilled: Converted<'t, M, Yes, K, Yes, Any>,
}

impl<'t, M: Mode, S: Signature, K: Shape, P, const N: usize> Pullback<'t, M, N>
    for ThroughMemory<'t, M, S, K, P>
where
    P: Pull<'t, M, Inputs = S, Live = Yes, Shape = K>,
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        let mut bars = [M::Bar::ZERO; N];
        let cotangents = self.pullback.pull_lent(cx, self.spilled.back(cx, Bar::of(bar)));
        S::unload(cx, self.loads, cotangents.0, &mut bars);
        bars
    }
}

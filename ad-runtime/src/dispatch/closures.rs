//! Calls of closures, which keep the user's signatures and pass shadows as messages.

use super::probe::{Both, Probe, answers};
use crate::array::array;
use crate::cold::apart;
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Pullback};
use crate::shadow::{Cx, Mailbox, Message, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tape::Mark;

/// A call of a closure, from the inside.
pub struct Entry<'t, M: Mode, const N: usize> {
    arguments: [Source<'t, M>; N],
    /// Plain code may call the closure too, and has its own message under way.
    bystander: Option<(Option<&'t Mailbox<'t, M>>, Mark)>,
}

impl<'t, M: Mode, const N: usize> Entry<'t, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&self, cx: Cx<'t, M>) -> Call<'t, M, N> {
        cx.call(array!(Shadow::CONSTANT; |i| self.arguments[i].shadow))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(self, cx: Cx<'t, M>, result: Shadow<'t, M>, pullback: impl Pullback<'t, M, N>) {
        let Some((interrupted, mark)) = self.bystander else {
            return cx.mailbox().send_result(cx.conclude(self.arguments, result, pullback));
        };
        cx.discard(mark);
        match interrupted {
            Some(copy) => apart(move || cx.mailbox().restore(copy)),
            None => cx.mailbox().clear(),
        }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Calls a closure, and gets the shadow of its result.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn invoke<const N: usize, R>(
        self,
        arguments: [Source<'t, M>; N],
        call: impl FnOnce() -> R,
    ) -> (R, Source<'t, M>) {
        self.offer(arguments);
        let value = call();
        (value, self.answer(is_any_active(&arguments), size_of::<R>()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn offer<const N: usize>(self, arguments: [Source<'t, M>; N]) {
        self.mailbox().send(Message::Arguments(self.tape().put(arguments)));
    }

    /// The source of a closure's result, which has this size.
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn answer(self, has_active_argument: bool, size: usize) -> Source<'t, M> {
        // A result that is too small for a float is a predicate's, or a comparison's.
        assert!(
            self.mailbox().has_result()
                || (1..size_of::<f32>()).contains(&size)
                || !has_active_argument,
            "a closure without a derivative was called with an active argument: \
             write the closure inside the `#[differentiate]` function or the operator's body"
        );
        self.mailbox().take_result()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter<const N: usize>(self) -> Entry<'t, M, N> {
        let (mailbox, constants) = (self.mailbox(), [Source::CONSTANT; N]);
        let arguments = match mailbox.peek() {
            Message::Arguments(arguments) => arguments,
            Message::Offered(_, offer) => offer.sources(),
            message => {
                let interrupted = (!matches!(message, Message::Nothing))
                    .then(|| apart(move || self.tape().put(mailbox.clone())));
                mailbox.clear();
                return Entry { arguments: constants, bystander: Some((interrupted, self.mark())) };
            }
        };
        mailbox.clear();
        Entry { arguments: array!(Source::CONSTANT; |i| arguments[i]), bystander: None }
    }

    /// What a closure needs of its surroundings, behind a reference that outlives them.
    #[inline]
    pub fn environment<const N: usize>(
        self,
        homes: [Slot<'t, M>; N],
    ) -> &'t (Self, [Slot<'t, M>; N]) {
        self.tape().put((self, homes))
    }

    /// A new slot for a variable that a closure moves. The old one may still be used, since the
    /// closure may take a copy, or only some fields.
    pub fn rehome(self, old: Slot<'t, M>) -> Slot<'t, M> {
        let (home, value) = (self.home(Shadow::CONSTANT), old.read());
        value.shadow.link.share();
        self.assign(home, value);
        home
    }
}

/// Keeps a closure that changes its own captures from being copied: the copies would share slots.
pub struct Unique;

/// Runs a closure's body. A `return` that a macro hides in it has the wrong type here, where it
/// would otherwise skip the pullback.
#[inline(always)]
pub fn without_return<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// The types of a closure's parameters, filled up with `()`, that of its result, and whether it is a
/// closure at all.
pub type ClosureTypes<R, A, B = (), C = (), D = (), E = (), F = (), Is = Yes> =
    ((Probe<A>, Probe<B>, Probe<C>, Probe<D>, Probe<E>, Probe<F>), Probe<R>, Is);

type NoClosure = ClosureTypes<(), (), (), (), (), (), (), No>;

// The second type is left to be inferred. A function pointer has a tangent, and is refused where
// it is called.
answers! { signature:
    0 [T: Tangent + ?Sized] Both<T, ()> => NoClosure;
    1 [T: FnOnce(A) -> R + ?Sized, R, A] Both<T, (A,)>
        => ClosureTypes<R, A>;
    2 [T: FnOnce(A, B) -> R + ?Sized, R, A, B] Both<T, (A, B)>
        => ClosureTypes<R, A, B>;
    3 [T: FnOnce(A, B, C) -> R + ?Sized, R, A, B, C] Both<T, (A, B, C)>
        => ClosureTypes<R, A, B, C>;
    4 [T: FnOnce(A, B, C, D) -> R + ?Sized, R, A, B, C, D] Both<T, (A, B, C, D)>
        => ClosureTypes<R, A, B, C, D>;
    5 [T: FnOnce(A, B, C, D, E) -> R + ?Sized, R, A, B, C, D, E] Both<T, (A, B, C, D, E)>
        => ClosureTypes<R, A, B, C, D, E>;
    6 [T: FnOnce(A, B, C, D, E, F) -> R + ?Sized, R, A, B, C, D, E, F] Both<T, (A, B, C, D, E, F)>
        => ClosureTypes<R, A, B, C, D, E, F>;
    7 [T: ?Sized] Both<T, ()> => NoClosure;
}

/// A container whose `map` and its kin give their closure nothing but its items.
pub trait Mapped {}

impl<T> Mapped for Option<T> {}
impl<T, E> Mapped for Result<T, E> {}
impl<T, const N: usize> Mapped for [T; N] {}

answers! { is_mapped:
    0 [T: Mapped + ?Sized] T => Yes;
    1 [T: ?Sized] T => No;
}

/// What a predicate or a comparison returns.
pub trait Decision {}

impl Decision for bool {}
impl Decision for std::cmp::Ordering {}

answers! { is_decision:
    0 [T: Decision] T => Yes;
    1 [T] T => No;
}

/// Moves or copies a closure, as passing it by value does.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_rebind {
    ($name:ident) => {
        let mut $name = $name;
    };
}
pub use crate::__ad_rebind as rebind;

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_any_active<M: Mode>(arguments: &[Source<'_, M>]) -> bool {
    arguments.iter().any(|argument| argument.scalar.is_some() || !argument.shadow.link.is_none())
}

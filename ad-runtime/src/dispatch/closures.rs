//! Calls of closures, which keep the user's signatures and pass shadows as messages.

use super::probe::Probe;
use crate::array::array;
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Deferred, Pullback, Ruled};
use crate::shadow::{Cx, Message, Shadow, Slot, Source};
use crate::tangent::Tangent;
use crate::tape::Mark;

/// A call of a closure, from the inside.
pub struct Entry<'t, M: Mode, const N: usize> {
    arguments: [Source<'t, M>; N],
    /// Plain code may call the closure too, and has its own message under way.
    bystander: Option<(Message<'t, M>, Mark)>,
}

impl<'t, M: Mode, const N: usize> Entry<'t, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&self, cx: Cx<'t, M>) -> Call<'t, M, N> {
        cx.call(array!(Shadow::CONSTANT; |i| self.arguments[i].shadow))
    }
}

/// A call of a closure, from the outside.
pub struct Invocation<'t, M: Mode, const N: usize> {
    cx: Cx<'t, M>,
    mark: Mark,
    arguments: [Source<'t, M>; N],
    active: [bool; N],
}

impl<'t, M: Mode, const N: usize> Call<'t, M, N> {
    /// Comes right before generated code calls a closure.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(self, active: [bool; N]) -> Invocation<'t, M, N> {
        let (cx, arguments) = (self.cx, self.sources());
        cx.offer(arguments);
        Invocation { cx, mark: cx.mark(), arguments, active }
    }
}

impl<'t, M: Mode, const N: usize> Invocation<'t, M, N> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close<R>(self, value: R) -> Ruled<'t, M, R, N> {
        let active: [_; N] = array!(Source::CONSTANT; |i| if self.active[i] { self.arguments[i] } else { Source::CONSTANT });
        let result = self.cx.answer(active, &value);
        (value, result.shadow, Deferred::new(self.mark, self.arguments, result))
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Calls a closure, and gets the shadow of its result.
    #[inline]
    #[track_caller]
    pub fn invoke<const N: usize, R>(
        self,
        arguments: [Source<'t, M>; N],
        call: impl FnOnce() -> R,
    ) -> (R, Source<'t, M>) {
        self.offer(arguments);
        let value = call();
        let result = self.answer(arguments, &value);
        (value, result)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn offer<const N: usize>(self, arguments: [Source<'t, M>; N]) {
        self.exchange(Message::Arguments(self.tape().put(arguments)));
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn answer<const N: usize, R>(self, arguments: [Source<'t, M>; N], _: &R) -> Source<'t, M> {
        if let Message::Result(result) = self.exchange(Message::Nothing) {
            return result;
        }
        // A result that is too small for a float is a predicate's, or a comparison's.
        assert!(
            (1..size_of::<f32>()).contains(&size_of::<R>())
                || arguments
                    .iter()
                    .all(|argument| argument.scalar.is_none() && argument.shadow.link.is_none()),
            "a closure without a derivative was called with an active argument: \
             write the closure inside the `#[differentiate]` function or the operator's body"
        );
        Source::CONSTANT
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter<const N: usize>(self) -> Entry<'t, M, N> {
        match self.exchange(Message::Nothing) {
            Message::Arguments(arguments) => {
                Entry { arguments: array!(Source::CONSTANT; |i| arguments[i]), bystander: None }
            }
            other => {
                Entry { arguments: [Source::CONSTANT; N], bystander: Some((other, self.mark())) }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave<const N: usize>(
        self,
        entry: Entry<'t, M, N>,
        result: Shadow<'t, M>,
        pullback: impl Pullback<'t, M, N>,
    ) {
        self.exchange(match entry.bystander {
            None => Message::Result(self.conclude(entry.arguments, result, pullback)),
            Some((message, mark)) => {
                self.discard(mark);
                message
            }
        });
    }

    /// What a closure needs of its surroundings, behind a reference that outlives them.
    #[inline]
    pub fn environment<const N: usize>(
        self,
        homes: [Slot<'t, M>; N],
    ) -> &'t (Self, [Slot<'t, M>; N]) {
        self.tape().put((self, homes))
    }

    /// A new slot for a variable that a closure moves. If the variable `is_copy`, the old slot may
    /// still be used.
    pub fn rehome(self, old: Slot<'t, M>, is_copy: bool) -> Slot<'t, M> {
        let (home, value) = (self.home(Shadow::CONSTANT), old.read());
        if is_copy {
            value.shadow.link.share();
        }
        self.assign(home, value);
        home
    }
}

pub fn may_be_copy<T>(_: &T) -> bool {
    !std::mem::needs_drop::<T>()
}

/// Keeps a closure that changes its own captures from being copied: the copies would share slots.
pub struct Unique;

/// Exists while a closure's body runs, and notices a `return` that the macro could not see.
pub struct Unfinished;

impl Unfinished {
    #[inline]
    pub fn finish<T>(self, outcome: T) -> T {
        std::mem::forget(self);
        outcome
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        assert!(
            std::thread::panicking(),
            "a macro returned from a differentiated closure: write its `return` out"
        );
    }
}

macro_rules! callables {
    ($($level:literal [$($bound:tt)*] $($result:ident)? => $flag:ident;)*) => {$(
        impl<T: $($bound)* + ?Sized $(, $result)?> Probe<T, $level> {
            /// Whether it is a closure or a function of floats, in one of the usual forms.
            pub fn takes_floats(&self) -> $flag {
                $flag
            }
        }
    )*};
}

// A function pointer has a tangent, and is refused where it is called.
callables! {
    0 [Tangent] => No;
    1 [FnOnce(f64) -> R] R => Yes;
    2 [FnOnce(f32) -> R] R => Yes;
    3 [FnOnce(&[f64]) -> R] R => Yes;
    4 [FnOnce(f64, f64) -> R] R => Yes;
    5 [FnOnce(f64, &[f64]) -> R] R => Yes;
    6 [FnOnce(f64, &[f64], &mut [f64]) -> R] R => Yes;
    7 [Anything] => No;
}

pub trait Anything {}

impl<T: ?Sized> Anything for T {}

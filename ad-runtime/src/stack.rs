//! Deep recursion. The frames of a derivative, or of a walk over a value, are many times those of the
//! plain function. So both move to a new piece of stack before they reach the end of theirs.

use std::cell::Cell;

const PIECE: usize = 8 << 20;

/// At most this much of a stack is left for the calls between two checks.
const RESERVE: usize = 512 << 10;

/// Every address is below it, so a thread's first check measures its stack.
const UNMEASURED: usize = usize::MAX;

// The address at which the reserve starts.
thread_local!(static FLOOR: Cell<usize> = const { Cell::new(UNMEASURED) });

#[inline(always)]
fn position() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

fn measure_floor() -> usize {
    let floor = |left: usize| position().saturating_sub(left - RESERVE.min(left / 4));
    stacker::remaining_stack().map_or(0, floor)
}

/// Whether a function that may be recursive has to call itself through `with_more_stack`.
#[inline(always)]
pub fn is_stack_low() -> bool {
    !cfg!(miri) && position() < FLOOR.get()
}

/// Runs one level of a recursion.
#[inline]
pub fn with_room<R>(call: impl FnOnce() -> R) -> R {
    if is_stack_low() { with_more_stack(call) } else { call() }
}

#[cold]
#[inline(never)]
pub fn with_more_stack<R>(call: impl FnOnce() -> R) -> R {
    let (mut call, mut result) = (Some(call), None);
    make_room(&mut || result = call.take().map(|call| call()));
    result.expect("the call has run")
}

fn make_room(call: &mut dyn FnMut()) {
    struct Restore(usize);

    impl Drop for Restore {
        fn drop(&mut self) {
            FLOOR.set(self.0);
        }
    }

    if FLOOR.get() == UNMEASURED {
        FLOOR.set(measure_floor());
        return call();
    }
    stacker::grow(PIECE, || {
        let _restore = Restore(FLOOR.replace(measure_floor()));
        call();
    });
}

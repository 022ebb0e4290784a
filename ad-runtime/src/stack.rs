//! Deep recursion. The frames of a derivative, or of a walk over a value, are many times those of the
//! plain function. So both move to a new piece of stack before they reach the end of theirs.

use crate::tape::end_of_stack;
use std::cell::Cell;

/// At most this much of a stack is left for the calls between two checks.
const RESERVE: usize = 512 << 10;

/// What a thread is taken to have left at its first check, where the system does not tell.
const ASSUMED: usize = 256 << 10;

/// Every address is below it, so a thread's first check measures its stack.
const UNMEASURED: usize = usize::MAX;

// The address at which the reserve starts.
thread_local!(static FLOOR: Cell<usize> = const { Cell::new(UNMEASURED) });

#[inline(always)]
fn position() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

/// The floor of the current stack, which has this many bytes `left`.
fn floor(left: usize) -> usize {
    position().saturating_sub(left - RESERVE.min(left / 4))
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
    if FLOOR.get() != UNMEASURED {
        return on_another_piece(call);
    }
    FLOOR.set(floor(end_of_stack().and_then(|end| position().checked_sub(end)).unwrap_or(ASSUMED)));
    call();
}

cfg_select! {
    any(
        all(
            any(target_os = "linux", target_os = "macos"),
            any(target_arch = "x86_64", target_arch = "aarch64")
        ),
        all(windows, target_arch = "x86_64")
    ) => {
        fn on_another_piece(call: &mut dyn FnMut()) {
            use corosensei::stack::DefaultStack;

            const PIECE: usize = 8 << 20;

            // A loop whose calls cross the floor would otherwise map a piece on each turn.
            thread_local!(static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) });

            struct Restore(usize);

            impl Drop for Restore {
                fn drop(&mut self) {
                    FLOOR.set(self.0);
                }
            }

            let mut piece = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
                DefaultStack::new(PIECE).expect("a deep recursion needs memory for more stack")
            });
            corosensei::on_stack(&mut piece, || {
                let _restore = Restore(FLOOR.replace(floor(PIECE)));
                call();
            });
            _ = SPARE.try_with(|spare| spare.set(Some(piece)));
        }
    }
    _ => {
        /// This target cannot switch stacks, so the thread stops checking.
        fn on_another_piece(call: &mut dyn FnMut()) {
            FLOOR.set(0);
            call();
        }
    }
}

//! Calls of the user's function away from its point, where it may assert that it is not defined.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread;

thread_local!(static IS_EXPLORING: Cell<bool> = const { Cell::new(false) });

/// The result, or `None` after a panic, whose message is not printed.
pub fn if_defined<T>(call: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    if cfg!(panic = "unwind") && !thread::panicking() {
        HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IS_EXPLORING.get() {
                    report(info);
                }
            }));
        });
    }
    let was_exploring = IS_EXPLORING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_EXPLORING.set(was_exploring);
    result.ok()
}

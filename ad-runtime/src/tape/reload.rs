//! Reading a value that other code has just written float by float.
#![allow(unsafe_code)]

use crate::array::{Count, unrolled};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

type Word = MaybeUninit<f64>;

/// Longer values take long enough to write that their first floats have reached the cache.
const MOST_WORDS: usize = 24;

struct WordsOf<T>(PhantomData<T>);

impl<T> Count for WordsOf<T> {
    const COUNT: usize = {
        let words = size_of::<T>() / size_of::<Word>();
        if align_of::<T>() == align_of::<Word>() && words > 2 && words <= MOST_WORDS {
            words
        } else {
            0
        }
    };
}

/// A copy. The optimiser would load several floats at once, which has to wait until all of their
/// stores have left the processor's queue.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reloaded<T: Copy>(value: &T) -> T {
    if const { cfg!(debug_assertions) || WordsOf::<T>::COUNT == 0 } {
        return *value;
    }
    let mut copy = MaybeUninit::<T>::uninit();
    let (from, to) = (ptr::from_ref(value).cast::<Word>(), copy.as_mut_ptr().cast::<Word>());
    unrolled!(
        WordsOf<T>,
        // SAFETY: both values have this many aligned words, and a `Word` may hold any bytes.
        |index| unsafe { to.add(index).write(from.add(index).read_volatile()) },
    );
    // SAFETY: a size is a multiple of its alignment, so all bytes of a valid `T` have been copied.
    unsafe { copy.assume_init() }
}

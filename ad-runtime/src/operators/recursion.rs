//! The backward sweep of a recursion, which may need more stack than the thread has.

use crate::mode::Mode;
use crate::pullback::Pullback;
use crate::shadow::Cx;
use crate::stack::{is_stack_low, with_more_stack};

/// The pullback of a function that may be recursive.
#[derive(Clone, Copy)]
pub struct Deep<P>(pub P);

impl<'t, M: Mode, const N: usize, P: Pullback<'t, M, N>> Pullback<'t, M, N> for Deep<P> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        if is_stack_low() {
            return with_more_stack(move || self.pull(cx, bar));
        }
        self.0.pull(cx, bar)
    }
}

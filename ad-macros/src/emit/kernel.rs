use super::Emitter;
use crate::tree::{Expr, For};
impl Emitter<'_> {
    pub(super) fn kernel(&mut self, _: &Expr, _: &For) -> bool {
        false
    }
}

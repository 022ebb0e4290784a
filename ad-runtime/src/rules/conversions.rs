//! The conversions of std and num-traits.

use crate::dispatch::Conversion;
use crate::mode::Mode;
use crate::real::Primitive;
use crate::shadow::{Cx, Source};

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$cx:pat_param, $source:pat_param| $shadow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Conversion<$from> for $to {
            #[inline]
            fn convert<'t, M: Mode>(value: $from, plain: impl FnOnce($from) -> Self, $cx: Cx<'t, M>, $source: Source<'t, M>) -> (Self, Source<'t, M>) {
                (plain(value), $shadow)
            }
        }
    )*};
}

conversions! {
    [A: Primitive, B: Primitive] A => B, |_, source| source;
    [A: Primitive, B: Primitive] A => Option<B>, |cx, source| cx.assemble(&[source]);
}

//! A user's own `Extend`.

use super::{Detour, Direct, detours};
use crate::dispatch::{Both, ByMut, Probe, answers};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::rules::parts::constant;
use crate::shadow::{Cx, Source};
use std::marker::PhantomData;

/// The derivative of `Extend<A>`.
pub trait OwnExtend<A> {
    fn own_extend<'t, M: Mode>(
        &mut self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    );
}

pub struct ByExtend<A>(PhantomData<A>);

// The items' type is left to be inferred.
answers! { as_extended:
    0 [T: OwnExtend<A>, A] Both<T, A> => Detour<ByExtend<A>, T>;
    1 [T: ?Sized] Both<T, ()> => Direct;
}

pub struct Extended<'a, T, A>(&'a mut T, PhantomData<A>);

detours! {
    [T, A] ByExtend<A>, T => ByMut,
        |this: &'a mut T| -> Extended<'a, T, A> { Extended(this, PhantomData) }
}

impl<T: OwnExtend<A>, A> Extended<'_, T, A> {
    #[inline]
    #[track_caller]
    pub fn __ad_extend<'t, M: Mode>(
        self,
        items: impl IntoIterator<Item = A>,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, (), 2> {
        call.defer(|cx, [this, source]| {
            self.0.own_extend(cx, this, cx.items(items, source));
            constant(())
        })
    }
}

//! `index` and `index_mut` of std's sequences, which an impl of `Index` often hands its work to.

use super::operators::{InScope, OutOfScope};
use super::{Detour, Direct, detours};
use crate::dispatch::{ByMut, ByRef, Indexed, IndexedMut, Probe, answers};
use crate::flag::No;
use crate::iteration::Positional;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::rules::parts::lent;
use crate::shadow::Source;
use crate::structure::Class;
use std::ops::{Index, IndexMut};

pub struct Shared;
pub struct Exclusive;

answers! { as_index:
    0 [T: Positional + ?Sized] T => Detour<Shared, T>;
    1 [T: ?Sized] T => Direct;
}

answers! { as_index_mut:
    0 [T: Positional + ?Sized] T => Detour<Exclusive, T>;
    1 [T: ?Sized] T => Direct;
}

pub struct Sequence<R>(R);

detours! {
    [T: ?Sized] Shared, T => ByRef<No>, |this: &'a T| -> Sequence<&'a T> { Sequence(this) }
    [T: ?Sized] Exclusive, T => ByMut, |this: &'a mut T| -> Sequence<&'a mut T> { Sequence(this) }
}

impl<'a, T: ?Sized> Sequence<&'a T> {
    #[inline]
    #[track_caller]
    pub fn __ad_index<'t, M: Mode, I: Clone>(
        self,
        index: I,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, &'a <T as Index<I>>::Output, 2>
    where
        T: Index<I> + Indexed<I>,
    {
        let part = &self.0[index.clone()];
        call.defer(|cx, [this, _]| (part, lent(self.0.element(index, cx, this, Class::Value))))
    }
}

impl<'a, T: ?Sized> Sequence<&'a mut T> {
    #[inline]
    #[track_caller]
    pub fn __ad_index_mut<'t, M: Mode, I: Clone>(
        self,
        index: I,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, &'a mut <T as Index<I>>::Output, 2>
    where
        T: IndexMut<I> + IndexedMut<I>,
    {
        call.defer(move |cx, [this, _]| {
            let link = self.0.element_mut(index.clone(), cx, this.shadow.link.collapsed());
            (&mut self.0[index], Source::linked(link))
        })
    }
}

impl Index<()> for InScope {
    type Output = ();

    fn index(&self, (): ()) -> &() {
        &()
    }
}

impl IndexMut<()> for InScope {
    fn index_mut(&mut self, (): ()) -> &mut () {
        Box::leak(Box::new(()))
    }
}

impl OutOfScope {
    pub fn index(&self, (): ()) -> &'static bool {
        &false
    }

    pub fn index_mut(&self, (): ()) -> &'static bool {
        &false
    }
}

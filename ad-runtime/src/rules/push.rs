//! `Vec::push`, which is common in hot loops, and so takes typed shadows and leaves no event.

use crate::dispatch::TypedRule;
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::shadow::{Adjoint, Cx};
use crate::shape::{Any, Shape};
use crate::tape::Mark;
use crate::typed::{
    Back, Bar, Converted, Cotangent, Cotangents, Given, Pull, Signature, Signed, zero,
};
use std::marker::PhantomData;

/// Spare capacity costs the user nothing, so a new block has no more slots for it than this.
const MOST_SPARE: usize = 256;

pub const PUSH_METHODS: &[&str] = &["push"];

pub trait PushHow {
    fn __how_to_differentiate_push(&self) -> TypedRule<No, Yes, No> {
        Default::default()
    }
}

impl<T> PushHow for Vec<T> {}

pub trait PushRules<T> {
    fn __ad_push<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        value: T,
        call: C,
    ) -> ((), C::Result, PushedFor<'t, M, C>);
}

impl<T> PushRules<T> for Vec<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __ad_push<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        value: T,
        call: C,
    ) -> ((), C::Result, PushedFor<'t, M, C>) {
        let (call, index) = (call.typed(), self.len());
        self.push(value);
        let (cx, mark, (place, rest)) = (call.cx, call.cx.mark(), call.shadows.split());
        let first =
            cx.open_within(place.link(), self.capacity().min(index + MOST_SPARE), index + 1);
        let (item, converted) = cx.erased(rest.split().0);
        let adjoint = Adjoint(first.map(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |first| cx.write(first.offset(index), item),
        ));
        (
            (),
            C::result(call.blank()),
            Back(Pushed { converted, adjoint, mark, result: PhantomData }),
        )
    }
}

type Item<S> = <S as Signature>::Rest;
type PushedFor<'t, M, C> =
    Back<Pushed<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape>>;

#[derive(Clone, Copy)]
pub struct Pushed<'t, M: Mode, S: Signature, L, K> {
    converted:
        Converted<'t, M, <Item<S> as Signature>::Live, <Item<S> as Signature>::Shape, Yes, Any>,
    adjoint: Adjoint<'t, M>,
    mark: Mark,
    result: PhantomData<(L, K)>,
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> Pull<'t, M> for Pushed<'t, M, S, L, K> {
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, _: Cotangent<M, L, K>) -> Cotangents<M, S> {
        let item = self.converted.back(cx, Bar::of(self.adjoint.take()));
        cx.unwind(self.mark);
        Cotangents::join(zero(), Cotangents::join(item, Cotangents::zeros()))
    }
}

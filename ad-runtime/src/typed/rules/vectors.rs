//! How a `Vec` grows.

use crate::flag::{Flag, No, Yes};
use crate::typed::call::{Call, Leaf, Outcome, Pull};
use crate::typed::gate::{If, copyable, when};
use crate::typed::language::{
    Assigned, At, ByMut, Close, Convert, Fit, Opened, Operands, Refit, Site, unassign,
};
use crate::typed::memory::Chores;
use crate::typed::mode::{Care, Mode};
use crate::typed::shadow::{Adjoint, Shadow, add};
use crate::typed::shape::{Copies, Nil, Seq, Shape, Shaped};
use std::marker::PhantomData;

/// The pullback of `push`, for items of the shape `K`.
pub struct Pushed<'t, M: Mode, L, K: Shape, L0: Flag, K0: Refit<Seq<K>>, L1: Flag, K1: Fit<K>> {
    vector: Opened<'t, M, L0, K0, Convert<Seq<K>>, Seq<K>, Yes>,
    moved: If<L0, Chores<'t, ()>>,
    last: Opened<'t, M, L0, Seq<K>, At<usize>, K, Yes>,
    item: Assigned<Opened<'t, M, L1, K1, Convert<K>, K, No>, L0>,
    live: PhantomData<L>,
}

copyable! {
    [M: Mode, L, K: Shape, L0: Flag, K0: Refit<Seq<K>>, L1: Flag, K1: Fit<K>]
        Pushed<'_, M, L, K, L0, K0, L1, K1>,
}

impl<M: Mode, L: Flag, K: Shape, L0: Flag, K0: Refit<Seq<K>>, L1: Flag, K1: Fit<K>> Pull
    for Pushed<'_, M, L, K, L0, K0, L1, K1>
{
    type Result = Adjoint<M, L, Nil>;
    type Arguments = (Adjoint<M, L0, K0>, Adjoint<M, L1, K1>);
    type Ruled = Yes;

    #[inline(always)]
    fn pull(
        self,
        _: Self::Result,
        (mut vector, mut item): Self::Arguments,
        _: Care,
    ) -> Self::Arguments {
        let mut items = self.vector.unclose(&mut vector);
        add(&mut item, unassign(self.item, &mut self.last.unclose(&mut items)));
        if let Some(moved) = self.moved.get() {
            moved.run(());
        }
        self.vector.unopen(&mut vector, items);
        (vector, item)
    }
}

impl<M: Mode, L, K: Shape, L0: Flag, K0: Refit<Seq<K>>, L1: Flag, K1: Fit<K>> Leaf
    for Pushed<'_, M, L, K, L0, K0, L1, K1>
{
}

pub trait Push<T: Shaped> {
    fn __way_push(&self) -> ByMut {
        ByMut::default()
    }

    fn __typed_push<
        't,
        M: Mode,
        L: Flag,
        L0: Flag,
        K0: Refit<Seq<T::Shape>>,
        L1: Flag,
        K1: Fit<T::Shape>,
    >(
        &mut self,
        item: T,
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        (),
        Nil,
        Operands<'t, M, L0, K0, L1, K1>,
        Pushed<'t, M, L, T::Shape, L0, K0, L1, K1>,
    >;
}

impl<T: Shaped> Push<T> for Vec<T> {
    #[inline(always)]
    fn __typed_push<
        't,
        M: Mode,
        L: Flag,
        L0: Flag,
        K0: Refit<Seq<T::Shape>>,
        L1: Flag,
        K1: Fit<T::Shape>,
    >(
        &mut self,
        item: T,
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        (),
        Nil,
        Operands<'t, M, L0, K0, L1, K1>,
        Pushed<'t, M, L, T::Shape, L0, K0, L1, K1>,
    > {
        let (cx, (mut whole, shadow)) = (call.cx, call.shadows);
        let position = self.len();
        self.push(item);
        let (mut items, vector) = cx.open(&mut whole, Convert::<Seq<T::Shape>>::KEY, Yes);
        let mut copies = Copies::new(cx.tape);
        if const { L0::IS_SET } && items.0.open().len() <= position {
            // A vector that is cleared and filled again must not pay for its whole capacity.
            let len = self.capacity().min(4 * position + 64);
            *items.0.open_mut() = Seq::<T::Shape>::moved::<M>(items.0.open(), len, &mut copies);
        }
        let (mut slot, last) = cx.open(&mut items, At { position, len: 0 }, Yes);
        let item = cx.assign(&mut slot, shadow);
        last.close(&mut items, slot);
        vector.close(&mut whole, items);
        let moved = when!(L0, copies.undo);
        (
            (),
            Shadow::constant(),
            (whole, shadow),
            Pushed { vector, moved, last, item, live: PhantomData },
        )
    }
}

//! `array::from_fn` and `map` on an array or an `Option`: loops whose records travel by value.

use super::logs::Turn;
use crate::flag::Flag;
use crate::typed::gate::{copies, copyable, tabulated, unrolled, when};
use crate::typed::mode::{Cx, Mode};
use crate::typed::shadow::{Adjoint, Shadow};
use crate::typed::shape::{Array, Shape};
use std::array::from_fn;
use std::marker::PhantomData;

#[diagnostic::on_unimplemented(message = "`map` on `{Self}` has no derivative")]
pub trait Table {
    type Item;
    type Values<T>;
    type Shape<K: Shape>: Shape;
    type Rows<M: Mode, L: Flag, K: Shape, R: Copy>: Rows<Whole = Adjoint<M, L, Self::Shape<K>>, Part = Adjoint<M, L, K>, Record = R>;

    fn tabulate<'t, M: Mode, L: Flag, K: Shape, T, R: Copy>(
        self,
        cx: Cx<'t, M>,
        row: impl FnMut(usize, Self::Item) -> (T, Shadow<'t, M, L, K>, R),
    ) -> (Self::Values<T>, Shadow<'t, M, L, Self::Shape<K>>, Self::Rows<M, L, K, R>);
}

/// The records of a table.
pub trait Rows: Copy {
    type Whole;
    type Part;
    type Record;

    /// Shows `undo` the number, the record and the cotangent of each row, from the last to the first.
    fn rewind(self, whole: Self::Whole, undo: impl FnMut(Turn, &Self::Record, Self::Part));
}

pub struct ArrayRows<M, L, K, R, const N: usize>([R; N], PhantomData<(M, L, K)>);
pub struct OptionRow<M, L, K, R>(Option<R>, PhantomData<(M, L, K)>);

copyable! {
    [M, L, K, R: Copy, const N: usize] ArrayRows<M, L, K, R, N>,
    [M, L, K, R: Copy] OptionRow<M, L, K, R>,
}

/// What `array::from_fn` maps.
#[inline(always)]
pub fn indices<const N: usize>() -> [usize; N] {
    tabulated(|index| index)
}

impl<U, const N: usize> Table for [U; N] {
    type Item = U;
    type Values<T> = [T; N];
    type Shape<K: Shape> = Array<K, N>;
    type Rows<M: Mode, L: Flag, K: Shape, R: Copy> = ArrayRows<M, L, K, R, N>;

    #[inline(always)]
    fn tabulate<'t, M: Mode, L: Flag, K: Shape, T, R: Copy>(
        self,
        _: Cx<'t, M>,
        mut row: impl FnMut(usize, U) -> (T, Shadow<'t, M, L, K>, R),
    ) -> ([T; N], Shadow<'t, M, L, Array<K, N>>, ArrayRows<M, L, K, R, N>) {
        let (mut items, mut values) = (self.into_iter(), [const { None }; N]);
        let (mut shadows, mut records) = (Shadow::<M, L, Array<K, N>>::constant(), copies(None));
        unrolled::<N>(
            #[inline(always)]
            |index| {
                let (value, shadow, record) = row(index, present(items.next()));
                (values[index], records[index]) = (Some(value), Some(record));
                if const { L::IS_SET } {
                    shadows.0.open_mut()[index] = shadow.0.open();
                }
            },
        );
        (
            tabulated(
                #[inline(always)]
                |index| present(values[index].take()),
            ),
            shadows,
            ArrayRows(filled(records), PhantomData),
        )
    }
}

#[inline(always)]
fn present<T>(value: Option<T>) -> T {
    match value {
        Some(value) => value,
        None => unreachable!(),
    }
}

#[inline(always)]
fn filled<R: Copy, const N: usize>(records: [Option<R>; N]) -> [R; N] {
    if const { N == 0 } {
        return from_fn(|_| unreachable!());
    }
    let mut all = copies(present(records[0]));
    unrolled::<N>(
        #[inline(always)]
        |index| all[index] = present(records[index]),
    );
    all
}

impl<M: Mode, L: Flag, K: Shape, R: Copy, const N: usize> Rows for ArrayRows<M, L, K, R, N> {
    type Whole = Adjoint<M, L, Array<K, N>>;
    type Part = Adjoint<M, L, K>;
    type Record = R;

    #[inline(always)]
    fn rewind(self, whole: Self::Whole, mut undo: impl FnMut(Turn, &R, Self::Part)) {
        let bars = whole.or_zero();
        unrolled::<N>(
            #[inline(always)]
            |later| {
                let index = N - 1 - later;
                undo(Turn::of_unknown_count(index), &self.0[index], Adjoint(when!(L, bars[index])));
            },
        );
    }
}

impl<U> Table for Option<U> {
    type Item = U;
    type Values<T> = Option<T>;
    type Shape<K: Shape> = (K,);
    type Rows<M: Mode, L: Flag, K: Shape, R: Copy> = OptionRow<M, L, K, R>;

    #[inline(always)]
    fn tabulate<'t, M: Mode, L: Flag, K: Shape, T, R: Copy>(
        self,
        _: Cx<'t, M>,
        mut row: impl FnMut(usize, U) -> (T, Shadow<'t, M, L, K>, R),
    ) -> (Option<T>, Shadow<'t, M, L, (K,)>, OptionRow<M, L, K, R>) {
        let Some(item) = self else {
            return (None, Shadow::constant(), OptionRow(None, PhantomData));
        };
        let (value, shadow, record) = row(0, item);
        (Some(value), Shadow(when!(L, (shadow.0.open(),))), OptionRow(Some(record), PhantomData))
    }
}

impl<M: Mode, L: Flag, K: Shape, R: Copy> Rows for OptionRow<M, L, K, R> {
    type Whole = Adjoint<M, L, (K,)>;
    type Part = Adjoint<M, L, K>;
    type Record = R;

    #[inline(always)]
    fn rewind(self, whole: Self::Whole, mut undo: impl FnMut(Turn, &R, Self::Part)) {
        if let Some(record) = &self.0 {
            undo(Turn::of_unknown_count(0), record, Adjoint(when!(L, whole.0.open().0)));
        }
    }
}

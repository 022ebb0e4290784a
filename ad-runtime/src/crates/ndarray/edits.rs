//! Writing an array in place.

use super::operators::{Side, update};
use super::slots::{from_shadows, listed, locator_mut, overwrite, replace, shadows_of, stream};
use crate::linear::pointwise::{made, scalar};
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Sub};
use crate::rules::parts::{constant, exchange, load, store};
use ad_macros::rules;
use ndarray::*;
use std::ops;

#[rules(Edit)]
impl<A, D: Dimension> ArrayRef<A, D> {
    fn fill(&mut self, value: A, [this, item]: Sources)
    where
        A: Clone,
    {
        self.fill(value);
        overwrite(cx, (self, this), |_| item);
        constant(())
    }

    fn assign<E: Dimension>(&mut self, other: &ArrayRef<A, E>, [this, that]: Sources)
    where
        A: Clone,
    {
        self.assign(other);
        let from =
            listed(cx, &other.broadcast(self.raw_dim()).expect("ndarray has broadcast it"), that);
        overwrite(cx, (self, this), |index| from.nth(index));
        constant(())
    }

    fn swap<I: NdIndex<D> + Clone>(&mut self, first: I, second: I, [this, _, _]: Sources) {
        self.swap(first.clone(), second.clone());
        let locator = locator_mut(cx, self, this);
        let [a, b] = [first, second].map(|index| locator.slot(&self[index]));
        store(cx, b, exchange(cx, a, load(b)));
        constant(())
    }
}

macro_rules! updates {
    ($($name:ident $trait:ident $operator:ident),*) => {
        #[rules(Update)]
        impl<A: Primitive, D: Dimension> ArrayRef<A, D> {
            // By name is how a view is written without a variable for it.
            $(fn $name<B: Side>(&mut self, other: B, sources: Sources)
            where
                for<'v> ArrayViewMut<'v, A, D>: ops::$trait<B>,
            {
                update::<M, $operator, A, D>(cx, (self, &other), sources);
                ops::$trait::$name(&mut self.view_mut(), other);
                constant(())
            })*

            fn scaled_add<E: Dimension>(&mut self, factor: A, other: &ArrayRef<A, E>, [this, by, that]: Sources)
            where
                A: LinalgScalar,
            {
                self.scaled_add(factor, other);
                let (len, spread) = (self.len(), other.broadcast(self.raw_dim()).expect("ndarray has broadcast it"));
                let step = cx.pointwise(Mul, len, stream(cx, spread, that), scalar(factor.number(), by));
                let sum = cx.pointwise(Add, len, listed(cx, self, this).linear(), made(step));
                replace(cx, (self, this), sum);
                constant(())
            }
        }
    };
}
updates!(add_assign AddAssign Add, sub_assign SubAssign Sub, mul_assign MulAssign Mul, div_assign DivAssign Div);

/// Methods that may move every element. The same method gives the shadows' places.
macro_rules! growth {
    ($($rules:ident[$($generics:tt)*] $dimension:ty { $($name:ident($($argument:ident: $type:ty,)* [$added:ty]))* })*) => {$(
        #[rules($rules)]
        impl<A: Clone, $($generics)*> Array<A, $dimension> {$(
            fn $name(&mut self, $($argument: $type,)* added: ArrayView<'_, A, $added>, [this, .., that]: Sources) -> Result<(), ShapeError> {
                let (mut shadows, more) = (shadows_of(cx, self, this), shadows_of(cx, &added, that));
                let outcome = self.$name($($argument,)* added);
                if outcome.is_ok() && shadows.$name($($argument,)* more.view()).is_ok() {
                    store(cx, this.shadow.link.last_slot(), from_shadows(cx, &shadows, self));
                }
                constant(outcome)
            }
        )*}
    )*};
}

growth! {
    Growth[D: RemoveAxis] D { push(axis: Axis, [D::Smaller]) append(axis: Axis, [D]) }
    Rows[] Ix2 { push_row([Ix1]) push_column([Ix1]) }
}

/// The same for methods that drop elements.
macro_rules! shrinking {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty = $given:expr),*);)*) => {
        #[rules(Shrinking)]
        impl<A, D: Dimension> Array<A, D> {$(
            fn $name<$($generics)*>(&mut self, $($argument: $type,)* [this, ..]: Sources) {
                let mut shadows = shadows_of(cx, self, this);
                self.$name($($given),*);
                shadows.$name($($given),*);
                store(cx, this.shadow.link.last_slot(), from_shadows(cx, &shadows, self));
                constant(())
            }
        )*}
    };
}

shrinking! {
    slice_collapse[I: SliceArg<D>](info: I = &info);
    slice_axis_inplace[](axis: Axis = axis, indices: Slice = indices);
    collapse_axis[](axis: Axis = axis, index: usize = index);
    remove_index[](axis: Axis = axis, index: usize = index);
}

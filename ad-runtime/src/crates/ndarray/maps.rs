//! Closures and float methods, on each element.
//!
//! ndarray makes a new array's elements in the order of its memory, which is that of its slots.

use super::float_maps::{by_derivative, by_samples};
use super::slots::{locator, locator_mut};
use crate::iteration::Pair;
use crate::linear::access::Making;
use crate::linear::samples::samples;
use crate::linear::views::{Locator, Part};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::methods::Inherent;
use crate::real::slopes::clamp;
use crate::rules::parts::{apply, constant, lent, place, shared, store};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use ndarray::*;
use num_traits::Float;
use std::ptr;

/// The array of what `make` gives for each element.
fn mapped<'a, 't, M: Mode, A, B, D: Dimension>(
    cx: Cx<'t, M>,
    array: &'a ArrayRef<A, D>,
    mut make: impl FnMut(&'a A) -> Pair<'t, M, B>,
) -> Pair<'t, M, Array<B, D>> {
    let mut new = Making::new(cx, array.len());
    (array.map(|element| new.push(make(element))), new.finish())
}

/// The same for items that ndarray has laid out, but not yet given to the user's closure.
pub fn remade<'t, M: Mode, T, B, D: Dimension>(
    cx: Cx<'t, M>,
    mut items: Array<Option<T>, D>,
    mut make: impl FnMut(T) -> Pair<'t, M, B>,
) -> Pair<'t, M, Array<B, D>> {
    let mut new = Making::new(cx, items.len());
    (
        items.map_mut(|item| new.push(make(item.take().expect("each item is visited once")))),
        new.finish(),
    )
}

fn replace_each<M: Mode, A: Clone, D: Dimension>(
    locator: Locator<'_, M>,
    array: &mut ArrayRef<A, D>,
    mut f: impl FnMut(A) -> A,
) {
    array.map_inplace(|element| {
        let (new, source) = apply(locator.cx, (element.clone(), locator.clone_of(element)), &mut f);
        store(locator.cx, locator.slot(ptr::from_ref(element)), source);
        *element = new;
    });
}

#[rules(Map)]
impl<A, D: Dimension> ArrayRef<A, D> {
    fn map<'a, B, F: FnMut(&'a A) -> B>(&'a self, mut f: F, [this, closure]: Sources) -> Array<B, D>
    where
        A: 'a,
    {
        if samples::<M, A, B>(closure) {
            by_samples(cx, self, this, f)
        } else {
            let locator = locator(cx, self, this);
            mapped(cx, self, |element| apply(cx, locator.find(element), &mut f))
        }
    }

    fn map_mut<'a, B, F: FnMut(&'a mut A) -> B>(
        &'a mut self,
        mut f: F,
        [this, _]: Sources,
    ) -> Array<B, D>
    where
        A: 'a,
    {
        let (locator, mut new) = (locator_mut(cx, self, this), Making::new(cx, self.len()));
        (self.map_mut(|element| new.push(apply(cx, locator.find(element), &mut f))), new.finish())
    }

    fn mapv<B, F: FnMut(A) -> B>(&self, mut f: F, [this, closure]: Sources) -> Array<B, D>
    where
        A: Clone,
    {
        if samples::<M, A, B>(closure) {
            by_samples(
                cx,
                self,
                this,
                #[cfg_attr(not(debug_assertions), inline(always))]
                move |element| f(element.clone()),
            )
        } else {
            let locator = locator(cx, self, this);
            mapped(cx, self, |element| {
                apply(cx, (element.clone(), locator.clone_of(element)), &mut f)
            })
        }
    }

    fn map_inplace<'a, F: FnMut(&'a mut A)>(&'a mut self, mut f: F, [this, _]: Sources)
    where
        A: 'a,
    {
        let locator = locator_mut(cx, self, this);
        self.map_inplace(|element| apply(cx, locator.find(element), &mut f).0);
        constant(())
    }

    fn mapv_inplace<F: FnMut(A) -> A>(&mut self, f: F, [this, _]: Sources)
    where
        A: Clone,
    {
        replace_each(locator_mut(cx, self, this), self, f);
        constant(())
    }

    fn zip_mut_with<B, E: Dimension, F: FnMut(&mut A, &B)>(
        &mut self,
        other: &ArrayRef<B, E>,
        mut f: F,
        [this, that, _]: Sources,
    ) {
        let (own, others) = (locator_mut(cx, self, this), locator(cx, other, that));
        self.zip_mut_with(other, |a, b| cx.invoke([a.source(own), b.source(others)], || f(a, b)).0);
        constant(())
    }

    fn accumulate_axis_inplace<F: FnMut(&A, &mut A)>(
        &mut self,
        axis: Axis,
        mut f: F,
        [this, _, _]: Sources,
    ) {
        let locator = locator_mut(cx, self, this);
        self.accumulate_axis_inplace(axis, |a, b| {
            cx.invoke([a.source(locator), b.source(locator)], || f(a, b)).0
        });
        constant(())
    }

    fn for_each<'a, F: FnMut(&'a A)>(&'a self, mut f: F, [this, _]: Sources)
    where
        A: 'a,
    {
        let locator = locator(cx, self, this);
        self.for_each(|element| apply(cx, locator.find(element), &mut f).0);
        constant(())
    }

    fn fold<'a, F: FnMut(B, &'a A) -> B, B>(
        &'a self,
        init: B,
        mut f: F,
        [this, initial, _]: Sources,
    ) -> B
    where
        A: 'a,
    {
        let locator = locator(cx, self, this);
        self.fold((init, initial), |(total, so_far), element| {
            cx.invoke([so_far, element.source(locator)], || f(total, element))
        })
    }

    fn fold_axis<B: Clone, F: FnMut(&B, &A) -> B>(
        &self,
        axis: Axis,
        init: B,
        mut f: F,
        [this, _, initial, _]: Sources,
    ) -> Array<B, D::Smaller>
    where
        D: RemoveAxis,
    {
        let locator = locator(cx, self, this);
        let totals = self.fold_axis(axis, (init, shared(initial)), |(total, so_far), element| {
            cx.invoke([lent(*so_far), element.source(locator)], || f(total, element))
        });
        mapped(cx, &totals, Clone::clone)
    }

    fn map_axis<'a, B, F: FnMut(ArrayView1<'a, A>) -> B>(
        &'a self,
        axis: Axis,
        mut f: F,
        [this, _, _]: Sources,
    ) -> Array<B, D::Smaller>
    where
        D: RemoveAxis,
        A: 'a,
    {
        let locator = locator(cx, self, this);
        remade(cx, self.map_axis(axis, Some), |lane| apply(cx, locator.find(lane), &mut f))
    }
}

#[rules(OwnedMap)]
impl<A: Clone, S: DataMut<Elem = A>, D: Dimension> ArrayBase<S, D> {
    fn mapv_into<F: FnMut(A) -> A>(mut self, f: F, [this, _]: Sources) -> ArrayBase<S, D> {
        let home = cx.home(this.shadow);
        // Shared elements move when they are borrowed mutably, so that comes first.
        let array = &mut *self;
        replace_each(locator_mut(cx, array, place(Some(home))), array, f);
        (self, Source::linked(home.link()))
    }
}

macro_rules! pointwise {
    ($($name:ident)*; $($with:ident($argument:ident: $type:ty))*) => {
        pastey::paste! {
            #[rules(Pointwise)]
            impl<A: Primitive + Float, D: Dimension> ArrayRef<A, D> {
                $(fn $name(&self, sources: Sources) -> Array<A, D> {
                    by_derivative(cx, self, sources, |x, call| Inherent(x).[<__ad_ $name>](call))
                })*

                $(fn $with(&self, $argument: $type, sources: Sources) -> Array<A, D> {
                    by_derivative(cx, self, sources, |x, call| Inherent(x).[<__ad_ $with>]($argument, call))
                })*

                fn pow2(&self, [this]: Sources) -> Array<A, D> {
                    by_derivative(cx, self, [this, Source::CONSTANT], |x, call| {
                        let (_, shadow, pullback) = Inherent(x).__ad_powi(2, call);
                        (x * x, shadow, pullback)
                    })
                }

                fn clamp(&self, low: A, high: A, [this, below, above]: Sources) -> Array<A, D> {
                    let locator = locator(cx, self, this);
                    let chosen = |x: &A| [locator.clone_of(x), below, above][clamp::chosen(&[*x, low, high])];
                    (self.clamp(low, high), mapped(cx, self, |x| ((), chosen(x))).1)
                }
            }
        }
    };
}

pointwise! {
    floor ceil round trunc fract abs signum recip sqrt cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos
    tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians;
    powi(exponent: i32) powf(exponent: A) log(base: A) hypot(other: A)
}

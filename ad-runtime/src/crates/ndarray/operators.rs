//! The operators of arrays, with broadcasting.

use super::lines::Lines;
use super::slots::{arranged, listed, replace, stream};
use crate::dispatch::{Apply, ApplyInPlace, Binary, Compound, Operand, Operator};
use crate::flag::Flag;
use crate::linear::pointwise::{Shadows, Stream, Values, entries, scalar};
use crate::mode::Mode;
use crate::pullback::{Call, Deferred, Ruled};
use crate::real::Primitive;
use crate::rules::parts::place;
use crate::shadow::{Block, Cx, Link, Shadow, Slot, Source, Tie};
use ndarray::*;
use std::mem::needs_drop;

/// An array of floats, or a reference to one.
pub trait Floats {
    type Float: Primitive;
    type Dim: Dimension;

    fn array(&self) -> &ArrayRef<Self::Float, Self::Dim>;
}

/// An operand: an array, or a scalar, which has no axes.
pub trait Side {
    fn axes(&self) -> &[usize];

    /// `None` if it cannot be broadcast to this shape.
    fn stream<'a, 't: 'a, M: Mode>(
        &'a self,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
        shape: impl Dimension,
    ) -> Option<Stream<'t, M, impl Values>>;

    /// The same for a rule that needs no values.
    fn term<'t, M: Mode>(
        &self,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
        shape: impl Dimension,
    ) -> Option<Term<'t, M>>;
}

/// An operand of a sum. One that is strided or broadcast needs no copy in logical order.
pub enum Term<'t, M: Mode> {
    Listed(Shadows<'t, M>),
    Scattered(Lines<'t, M>),
    /// An array that the operator consumes. Nothing else has its block, so that can serve the result.
    Spent(&'t Block<'t, M>),
}

/// The block of an owned array, if it has just `len` floats and no other owner.
fn sole_block<M: Mode>(source: Source<'_, M>, len: usize) -> Option<&Block<'_, M>> {
    let (Tie::Own, Slot { block, index: 0 }) = source.shadow.link.get()? else { return None };
    let is_plain = block.scalars.get().len() == len && block.links.get().is_empty();
    (is_plain && !block.is_shared.get()).then_some(block)
}

/// The listed shadow of a sum or a difference.
fn summed<'t, M: Mode>(
    cx: Cx<'t, M>,
    operator: impl Operator,
    len: usize,
    terms: [Term<'t, M>; 2],
) -> Source<'t, M> {
    let [left, right] = terms.each_ref().map(|term| match term {
        Term::Listed(shadows) => *shadows,
        Term::Scattered(_) => Shadows::Each(&[]),
        Term::Spent(block) => Shadows::Each(block.scalars.get()),
    });
    let signs = operator.slopes([0.0; 2], 0.0);
    let mut sum = match terms[0] {
        Term::Spent(block) if signs[0] == 1.0 && right.is_constant() => {
            block.forget_copies();
            Source::linked(Link::owning(block))
        }
        _ => cx.pointwise(operator, len, left.linear(), right.linear()),
    };
    for (term, sign) in terms.into_iter().zip(signs) {
        let Term::Scattered(lines) = term else { continue };
        if sum.shadow.link.is_none() {
            sum = Source::linked(Link::owning(cx.zeros(len)));
        }
        lines.add_to(cx, entries(sum), sign);
    }
    sum
}

impl<T: Operand> Side for T {
    fn axes(&self) -> &[usize] {
        &[]
    }

    fn stream<'a, 't: 'a, M: Mode>(
        &'a self,
        _: Cx<'t, M>,
        source: Source<'t, M>,
        _: impl Dimension,
    ) -> Option<Stream<'t, M, impl Values>> {
        Some(scalar(self.number(), source))
    }

    fn term<'t, M: Mode>(
        &self,
        _: Cx<'t, M>,
        source: Source<'t, M>,
        _: impl Dimension,
    ) -> Option<Term<'t, M>> {
        Some(Term::Listed(Shadows::Same(source.resolved())))
    }
}

/// The listed shadow of `left Op right`. It comes first, so it leaves any panic to the operator.
pub fn combined<'t, M: Mode, Op: Operator, D: Dimension>(
    cx: Cx<'t, M>,
    (left, right): (&impl Side, &impl Side),
    sources: [Source<'t, M>; 2],
) -> Source<'t, M> {
    let mut shape = D::zeros(D::NDIM.unwrap_or(left.axes().len().max(right.axes().len())));
    for (index, len) in shape.slice_mut().iter_mut().rev().enumerate() {
        let of = |axes: &[usize]| axes.iter().rev().nth(index).copied().filter(|&len| len != 1);
        *len = of(left.axes()).or(of(right.axes())).unwrap_or(1);
    }
    let (operator, len) = (Op::default(), shape.size());
    let result = || {
        Some(if const { Op::Curved::IS_SET } {
            let left = left.stream(cx, sources[0], shape.clone())?;
            cx.pointwise(operator, len, left, right.stream(cx, sources[1], shape)?)
        } else {
            let left = left.term(cx, sources[0], shape.clone())?;
            summed(cx, operator, len, [left, right.term(cx, sources[1], shape)?])
        })
    };
    result().unwrap_or(Source::CONSTANT)
}

macro_rules! binary {
    ([$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*, D: Dimension, O: Floats, Op: Apply<Self, $right, Output = O>> Binary<Op, $right> for $left {
            type Value = O;
            type Pullback<'t, M: Mode> = Deferred<'t, M, 2>;

            #[inline]
            fn binary<'t, M: Mode>(
                self,
                other: $right,
                call: Call<'t, M, 2>,
            ) -> Ruled<'t, M, O, 2> {
                call.defer(|cx, sources| {
                    let listed = combined::<M, Op, O::Dim>(cx, (&self, &other), sources);
                    let result = Op::apply(self, other);
                    let source = arranged(cx, listed, result.array());
                    (result, source)
                })
            }
        }
    };
}

macro_rules! operands {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*, D: Dimension> Floats for $type {
            type Float = A;
            type Dim = D;

            #[inline]
            fn array(&self) -> &ArrayRef<A, D> {
                self
            }
        }

        impl<$($generics)*, D: Dimension> Side for $type {
            fn axes(&self) -> &[usize] {
                self.shape()
            }

            fn stream<'v, 't: 'v, M: Mode>(&'v self, cx: Cx<'t, M>, source: Source<'t, M>, shape: impl Dimension)
                -> Option<Stream<'t, M, impl Values>>
            {
                Some(stream(cx, self.broadcast(shape)?, source))
            }

            fn term<'t, M: Mode>(&self, cx: Cx<'t, M>, source: Source<'t, M>, shape: impl Dimension)
                -> Option<Term<'t, M>>
            {
                let view = self.broadcast(shape)?;
                if needs_drop::<Self>() && view.is_standard_layout() && let Some(block) = sole_block(source, view.len()) {
                    return Some(Term::Spent(block));
                }
                Some(match Lines::scattered(cx, (&view, source)) {
                    Some(lines) => Term::Scattered(lines),
                    None => Term::Listed(Shadows::Each(listed(cx, &view, source).scalars())),
                })
            }
        }

        binary!([$($generics)*, B: Side] $type, B);
        binary!([$($generics)*, B: Operand] B, $type);
    )*};
}

operands! {
    [A: Primitive, S: Data<Elem = A>] ArrayBase<S, D, A>;
    ['a, A: Primitive, S: Data<Elem = A>] &'a ArrayBase<S, D, A>;
    ['a, A: Primitive] &'a ArrayRef<A, D>;
}

impl<A: Primitive, D: Dimension> Floats for ArrayRef<A, D> {
    type Float = A;
    type Dim = D;

    #[inline]
    fn array(&self) -> &Self {
        self
    }
}

/// Writes the shadow of `target Op= other`, before the operator runs.
pub fn update<'t, M: Mode, Op: Operator, A: Primitive, D: Dimension>(
    cx: Cx<'t, M>,
    (target, other): (&ArrayRef<A, D>, &impl Side),
    sources: [Source<'t, M>; 2],
) {
    let listed = combined::<M, Op, D>(cx, (&target, other), sources);
    replace(cx, (target, sources[0]), listed);
}

impl<Op: ApplyInPlace<Self, B>, A: Primitive, S: DataMut<Elem = A>, D: Dimension, B: Side>
    Compound<Op, B> for ArrayBase<S, D, A>
{
    type Pullback<'t, M: Mode> = Deferred<'t, M, 2>;

    #[inline]
    fn compound<'t, M: Mode>(&mut self, other: B, call: Call<'t, M, 2>) -> Ruled<'t, M, (), 2> {
        call.defer(|cx, [old, given]| {
            // A view keeps its slots, which are its parent's.
            let home = cx.home(Shadow::linked(old.shadow.link));
            update::<M, Op, A, D>(cx, (&mut **self, &other), [place(Some(home)), given]);
            Op::apply_in_place(self, other);
            ((), Source::linked(home.link()))
        })
    }
}

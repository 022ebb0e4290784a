//! `sum` and `product`.

use super::attempt::until_error;
use super::parts::constant;
use crate::dispatch::Operand;
use crate::flag::Flag;
use crate::iteration::Pair;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::arithmetic::{Add, Mul};
use crate::shadow::{Cx, Shadow, Source};
use std::iter::{Product, Sum};
use std::time::Duration;

/// The derivative of `Sum<A>` if `Op` is `Add`, and of `Product<A>` if it is `Mul`.
#[diagnostic::on_unimplemented(
    message = "a sum or product of `{A}` into `{Self}` has no derivative",
    label = "the items are combined here",
    note = "put `#[differentiate]` on the `Sum` or `Product` impl, or write a `fold`"
)]
pub trait Accumulate<Op, A>: Sized {
    fn accumulate<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, Self>;
}

#[diagnostic::do_not_recommend]
impl<S: Operand + Sum<A>, A: Operand> Accumulate<Add, A> for S {
    #[inline]
    fn accumulate<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, S> {
        if !S::Float::IS_SET {
            return constant(pairs.map(|(term, _)| term).sum());
        }
        let (mut total, result) = (Jet::<M>::ZERO, cx.source(Shadow::CONSTANT));
        let terms = pairs.map(|(term, source)| {
            let source = source.resolved();
            total = total + M::Order::join(0.0, source.shadow.tail);
            if let (Some(term), Some(sum)) = (source.scalar, result.scalar) {
                cx.event(move || term.add(sum.bar.get()));
            }
            term
        });
        (terms.sum(), Source { shadow: Shadow::of(total), ..result })
    }
}

#[diagnostic::do_not_recommend]
impl<P: Operand + Product<A>, A: Operand> Accumulate<Mul, A> for P {
    /// Multiplies step by step: dividing a factor out of the result would fail at zero.
    #[inline]
    fn accumulate<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, P> {
        if !P::Float::IS_SET {
            return constant(pairs.map(|(factor, _)| factor).product());
        }
        let (mut value, mut total) = constant(1.0_f64);
        let factors = pairs.map(|(factor, source)| {
            total = cx.operate(Mul, (value, total), (factor.number(), source));
            value *= factor.number();
            factor
        });
        (factors.product(), total)
    }
}

#[diagnostic::do_not_recommend]
impl<A> Accumulate<Add, A> for Duration
where
    Duration: Sum<A>,
{
    fn accumulate<'t, M: Mode>(
        _: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, Self> {
        constant(pairs.map(|(term, _)| term).sum())
    }
}

macro_rules! fallible {
    ($($op:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Accumulate<$op, A>, A, E> Accumulate<$op, Result<A, E>> for Result<S, E> {
            fn accumulate<'t, M: Mode>(
                cx: Cx<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, Result<A, E>>>,
            ) -> Pair<'t, M, Self> {
                until_error(cx, pairs, |successes| S::accumulate(cx, successes))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S: Accumulate<$op, A>, A> Accumulate<$op, Option<A>> for Option<S> {
            fn accumulate<'t, M: Mode>(
                cx: Cx<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, Option<A>>>,
            ) -> Pair<'t, M, Self> {
                let results = pairs.map(|(item, source)| (item.ok_or(()), source));
                let (result, source) =
                    <Result<S, ()> as Accumulate<$op, _>>::accumulate(cx, results);
                (result.ok(), source)
            }
        }
    )*};
}
fallible!(Add, Mul);

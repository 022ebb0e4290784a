//! `derivative!`, `jvp!` and `gradient!` inside differentiated code, with typed shadows.
//!
//! Where all of those are flat, the body's tangents are made from the outer ones in registers, and an outer
//! backward sweep gets a row of slopes for each float of the result. Otherwise `Nest` takes over.
#![expect(clippy::type_complexity, reason = "the types are the computation")]

use super::arguments::{Abscissa, Direction, Objective, Repeatable};
use super::body::Answer;
use super::entry::Nested;
use super::nested::{Against, Along, Nest};
use crate::array::{array, unrolled};
use crate::flag::{And, Flag, Kept, No, Not, Or, Yes};
use crate::mode::{Embedding, Forward, Jet, Mode, Tail};
use crate::number::{CurvatureOnly, Number, with_mean_values};
use crate::order::{Base, Order};
use crate::pullback::{Deferred, Ruled};
use crate::seeds::{Digest, each_float, tangent_with};
use crate::shadow::{Cx, Link, Shadow, Source, Sweep};
use crate::shape::{FloatsOf, Parts, Record, Shape, Size, SizeOf};
use crate::tangent::Tangent;
use crate::tangent::private::check_shape;
use crate::tape::Row;
use crate::typed::{
    Arguments, Cotangent, Cotangents, Erasing, Hint, Pull, RowOf, Shadows, Signature, Typed,
    TypedCall, through_memory, zero,
};
use std::marker::PhantomData;

/// An operator's call. `D` is the direction's shape, `S` has the captures and then the point, and `H` is the
/// result's shape. The body's value has the shape `R`.
#[derive(Clone, Copy)]
pub struct ShapedNest<'t, M: Mode, D: Shape, S: Signature, H, R, const ALL: usize, const K: usize> {
    call: TypedCall<'t, M, Arguments<Yes, D, S>, Yes, H>,
    value: Hint<R>,
}

/// What a body gets beside its point. `F` is set if everything is flat.
pub struct Inside<'i, 's, I: Mode, S: Signature, R, F, const K: usize, Y> {
    pub call: TypedCall<'i, I, S, Yes, R>,
    memory: Option<(Nested<'i, 's, I, K, Y>, S::Loads<'i, I>)>,
    is_flat: PhantomData<F>,
}

/// What it gives: its source, or else its tangents and the cotangents of its inputs.
pub struct Concluded<'i, I: Mode, S: Signature, R: Shape, Y> {
    answer: Answer<'i, I, Y>,
    shadow: Typed<'i, I, Yes, R>,
    bars: Cotangents<I, S>,
}

impl<'i, I: Mode, S: Signature, R: Shape, F: Flag, const K: usize, Y>
    Inside<'i, '_, I, S, R, F, K, Y>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conclude(
        self,
        (value, shadow, pullback): (
            Y,
            Typed<'i, I, Yes, R>,
            impl Pull<'i, I, Inputs = S, Live = Yes, Shape = R>,
        ),
    ) -> Concluded<'i, I, S, R, Y> {
        let cx = self.call.cx;
        if const { F::IS_SET } {
            let bars = pullback.pull_lent(cx, Cotangent::of_scalar(Number::constant(1.0)));
            return Concluded { answer: (value, Source::CONSTANT), shadow, bars };
        }
        let (nested, loads) = self.memory.expect("what is not flat is in memory");
        let (erased, pullback) = through_memory::<I, S, R, _>(cx, loads, (shadow, pullback));
        Concluded {
            answer: nested.conclude((value, erased, pullback)),
            shadow,
            bars: Cotangents::zeros(),
        }
    }
}

/// The pullback of an operator.
#[derive(Clone, Copy)]
pub struct Edges<'t, M: Mode, D: Shape, S: Signature, H: Shape, F: Flag, const ALL: usize> {
    /// The slopes of each float of the result by the inputs.
    rows: Kept<F, H::Floats<RowOf<S, M::Bar>>>,
    memory:
        Kept<Not<F>, Erasing<'t, M, Yes, Arguments<Yes, D, S>, Yes, H, Deferred<'t, M, ALL>, ALL>>,
}

type Inputs<S> = FloatsOf<Record<<S as Signature>::Parts>>;

impl<'t, M: Mode, D: Shape, S: Signature, H: Shape, F: Flag, const ALL: usize> Pull<'t, M>
    for Edges<'t, M, D, S, H, F, ALL>
{
    type Inputs = Arguments<Yes, D, S>;
    type Live = Yes;
    type Shape = H;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, Yes, H>) -> Cotangents<M, Self::Inputs> {
        if const { !F::IS_SET } {
            return Not::<F>::open(self.memory).pull(cx, bar);
        }
        let (rows, bars, mut sums) =
            (F::open(self.rows), bar.bars(), RowOf::<S, M::Bar>::filled(M::Bar::ZERO));
        let (rows, bars, mut direction) = (rows.items(), bars.items(), zero::<M, Yes, D>().bars());
        unrolled!(FloatsOf<H>, |output| {
            unrolled!(Inputs<S>, |input| {
                let sum = &mut sums.items_mut()[input];
                *sum = *sum + bars[output].guarded_mul(rows[output].items()[input]);
            })
        });
        // The tangent's slopes by the direction are the value's by the point.
        unrolled!(FloatsOf<D>, |index| {
            let slope = rows[0].items()[S::Parts::LAYOUT.len - D::LAYOUT.len + index];
            direction.items_mut()[index] = bars[1].guarded_mul(slope);
        });
        Cotangents::join(Cotangent::new(direction), Cotangents::of_row(sums))
    }
}

type Flat<K> = <K as Shape>::Flat;
type PushesFlat<M, D, S, H, R> = And<
    And<<S as Signature>::Flat, And<Flat<D>, Flat<H>>>,
    Or<<R as Shape>::IsFloat, And<Flat<R>, Not<<M as Mode>::IsReverse>>>,
>;
type PullsFlat<S, H, R> = And<
    And<<S as Signature>::Flat, <R as Shape>::IsFloat>,
    And<Flat<H>, <SizeOf<H> as Size>::IsTiny>,
>;

type Outcome<'t, M, D, S, H, F, const ALL: usize, T> =
    (T, Typed<'t, M, Yes, H>, Edges<'t, M, D, S, H, F, ALL>);

/// The tangents of a result, and its rows.
type Found<M, S, H> =
    (<H as Shape>::Floats<Tail<M>>, <H as Shape>::Floats<RowOf<S, <M as Mode>::Bar>>);

/// Writes `derivative!` and `jvp!` for one kind of body: one that runs once, or one that may run again.
macro_rules! forward_operators {
    ($($derivative:ident $jvp:ident: $call:ident, $point:ident,
        |$this:ident, $at:ident, $along:ident, $body:ident| $push:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $derivative<X: Abscissa, Y: Tangent>(
            self,
            $at: X,
            $body: impl for<'i> $call(
                X,
                Inside<'i, '_, Along<M>, S, R, PushesFlat<M, D, S, H, R>, K, Y>,
            ) -> Concluded<'i, Along<M>, S, R, Y>,
        ) -> Outcome<'t, M, D, S, H, PushesFlat<M, D, S, H, R>, ALL, Y::Tangent> {
            if const { !PushesFlat::<M, D, S, H, R>::IS_SET } {
                return self.in_memory(|nest| {
                    nest.$derivative($at, |point, nested| $body(point, inside(nested)).answer)
                });
            }
            let ($this, $along) = (self, &X::one());
            let ((_, slope), found) = $push;
            Self::flat(slope, found)
        }

        #[track_caller]
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $jvp<X: $point, Y: Tangent>(
            self,
            $at: X,
            $along: &(impl Direction<X::Tangent> + ?Sized),
            $body: impl for<'i> $call(
                X,
                Inside<'i, '_, Along<M>, S, R, PushesFlat<M, D, S, H, R>, K, Y>,
            ) -> Concluded<'i, Along<M>, S, R, Y>,
        ) -> Outcome<'t, M, D, S, H, PushesFlat<M, D, S, H, R>, ALL, (Y, Y::Tangent)> {
            check_shape("the direction", &$at, $along);
            if const { !PushesFlat::<M, D, S, H, R>::IS_SET } {
                return self.in_memory(|nest| {
                    nest.$jvp($at, $along, |point, nested| $body(point, inside(nested)).answer)
                });
            }
            let $this = self;
            let (pair, found) = $push;
            Self::flat(pair, found)
        }
    )*};
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn inside<'i, 's, I: Mode, S: Signature, R: Shape, F, const K: usize, Y>(
    nested: Nested<'i, 's, I, K, Y>,
) -> Inside<'i, 's, I, S, R, F, K, Y> {
    let call = nested.call();
    let (shadows, loads) = Shadows::load(call.cx, &call.shadows);
    Inside {
        call: call.cx.typed_call(PhantomData, shadows),
        memory: Some((nested, loads)),
        is_flat: PhantomData,
    }
}

impl<'t, M: Mode, D: Shape, S: Signature, H: Shape, R: Shape, const ALL: usize, const K: usize>
    ShapedNest<'t, M, D, S, H, R, ALL, K>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(call: TypedCall<'t, M, Arguments<Yes, D, S>, Yes, H>, value: Hint<R>) -> Self {
        ShapedNest { call, value }
    }

    forward_operators! {
        derivative jvp: FnOnce, Tangent, |this, at, along, body| this.push(at, along, body);
        repeatable_derivative repeatable_jvp: Fn, Repeatable,
            |this, at, along, body| this.push_again(at, along, body);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient<X: Repeatable, Y: Objective + Tangent>(
        self,
        at: X,
        body: impl for<'i> Fn(
            X,
            Inside<'i, '_, Against<M>, S, R, PullsFlat<S, H, R>, K, Y>,
        ) -> Concluded<'i, Against<M>, S, R, Y>,
    ) -> Outcome<'t, M, D, S, H, PullsFlat<S, H, R>, ALL, Y::Gradient<X::Tangent>>
    where
        Y::Gradient<X::Tangent>: Tangent,
    {
        if const { !PullsFlat::<S, H, R>::IS_SET } {
            return self.in_memory(|nest| {
                nest.gradient(at, |point, nested| body(point, inside(nested)).answer)
            });
        }
        let (gradient, found) = with_mean_values(
            at,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| self.pull(at, &body),
        );
        Self::flat(gradient, found)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_memory<F: Flag, T>(
        self,
        run: impl FnOnce(Nest<'t, M, ALL, K>) -> Ruled<'t, M, T, ALL>,
    ) -> Outcome<'t, M, D, S, H, F, ALL, T> {
        let passing = self.call.pass::<ALL, _, _>(No, Yes);
        let (cx, given) = (self.call.cx, passing.erased().shadows);
        let (value, shadow, pullback) =
            run(Nest::new(cx.call(array!(Shadow::CONSTANT; |index| given[(index + 1) % ALL]))));
        let (shadow, pullback) = passing.finish((shadow, pullback.rotated()));
        (value, shadow, Edges { rows: F::absent(PhantomData), memory: Not::<F>::keep(pullback) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flat<F: Flag, T>(
        value: T,
        (tails, rows): Found<M, S, H>,
    ) -> Outcome<'t, M, D, S, H, F, ALL, T> {
        (
            value,
            Typed::new(tails, Link::NONE),
            Edges { rows: F::keep(rows), memory: Not::<F>::absent(PhantomData) },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nothing_found() -> Found<M, S, H> {
        (Row::filled(M::Order::NO_TAIL), Row::filled(Row::filled(M::Bar::ZERO)))
    }

    /// Runs the body at `point + ε direction`, where the point has `len` floats. It returns the value, its
    /// tangents and the cotangents of the inputs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<E: Embedding<M>, F, X, Y>(
        self,
        (point, len): (X, usize),
        direction: impl Fn(usize) -> Jet<M>,
        body: impl for<'i> FnOnce(
            X,
            Inside<'i, '_, E::Inner, S, R, F, K, Y>,
        ) -> Concluded<'i, E::Inner, S, R, Y>,
    ) -> (Y, R::Floats<Tail<E::Inner>>, RowOf<S, <E::Inner as Mode>::Bar>) {
        let (outer, start) = (self.call.shadows.split().1.row(), S::Parts::LAYOUT.len - len);
        let mut tails = RowOf::<S, _>::filled(<E::Inner as Mode>::Order::NO_TAIL);
        unrolled!(Inputs<S>, |index| {
            let step = if index < start { Number::ZERO } else { direction(index - start) };
            tails.items_mut()[index] = <E::Inner as Mode>::Order::tail(E::lift(
                M::Order::join(0.0, outer.items()[index]),
                step,
            ));
        });
        let tape = self.call.cx.tape().inner();
        let sweep = Sweep::new(&tape);
        let call = sweep.cx().typed_call(self.value, Shadows::of_row(tails));
        let Concluded { answer, shadow, bars } =
            body(point, Inside { call, memory: None, is_flat: PhantomData });
        (answer.0, shadow.tails(), bars.row())
    }

    /// A forward-mode operator. Its result has the value's floats first, unless it has no direction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<F, X, Y: Tangent>(
        self,
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> FnOnce(
            X,
            Inside<'i, '_, Along<M>, S, R, F, K, Y>,
        ) -> Concluded<'i, Along<M>, S, R, Y>,
    ) -> ((Y, Y::Tangent), Found<M, S, H>) {
        let (_policy, tails) = (CurvatureOnly::nested(), self.call.shadows.split().0.tails());
        let (mut steps, mut len) = (RowOf::<S, Jet<M>>::filled(Number::ZERO), 0);
        each_float(
            direction,
            Source::<Forward<Base>>::CONSTANT,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |step, _| {
                steps.items_mut()[len] = M::Order::join(
                    step,
                    tails.items().get(len).copied().unwrap_or(M::Order::NO_TAIL),
                );
                len += 1;
            },
        );
        let (value, tails, bars) = self.run::<M::Along, F, X, Y>(
            (point, len),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| steps.items()[index],
            body,
        );
        let parts = |index: usize| {
            M::Along::split(<Along<M> as Mode>::Order::join(0.0, tails.items()[index]))
        };
        let (mut found, skipped) = (Self::nothing_found(), H::LAYOUT.len - R::LAYOUT.len);
        unrolled!(FloatsOf<R>, |index| {
            found.0.items_mut()[index] = M::Order::tail(parts(index).0);
            found.0.items_mut()[skipped + index] = M::Order::tail(parts(index).1);
        });
        if const { M::REVERSE } {
            unrolled!(Inputs<S>, |input| {
                let (by_value, by_slope) = M::Along::split(Along::<M>::recall(bars.items()[input]));
                found.1.items_mut()[0].items_mut()[input] = M::keep(by_value);
                found.1.items_mut()[skipped].items_mut()[input] = M::keep(by_slope);
            });
        }
        let tangent = tangent_with(
            &value,
            (0..R::LAYOUT.len).map(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |index| parts(index).1,
            ),
        );
        ((value, tangent), found)
    }

    /// The same, with the mean tangent at a kink.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::redundant_closure, reason = "a call through a `&` would not be inlined")]
    fn push_again<F, X: Clone, Y: Tangent>(
        self,
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> Fn(
            X,
            Inside<'i, '_, Along<M>, S, R, F, K, Y>,
        ) -> Concluded<'i, Along<M>, S, R, Y>,
    ) -> ((Y, Y::Tangent), Found<M, S, H>) {
        with_mean_values(
            point,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |point| {
                self.push(
                    point.clone(),
                    direction,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |point, inside| body(point, inside),
                )
            },
        )
    }

    /// A gradient. Under a backward sweep the body runs once for each of its floats.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::redundant_closure, reason = "a call through a `&` would not be inlined")]
    fn pull<F, X: Repeatable, Y: Objective>(
        self,
        point: &X,
        body: &impl for<'i> Fn(
            X,
            Inside<'i, '_, Against<M>, S, R, F, K, Y>,
        ) -> Concluded<'i, Against<M>, S, R, Y>,
    ) -> (Y::Gradient<X::Tangent>, Found<M, S, H>) {
        let (len, mut found, mut first, mut axis) = (H::LAYOUT.len, Self::nothing_found(), None, 0);
        loop {
            let unit = |index| Number::constant(f64::from(index == axis));
            let (value, _, bars) = self.run::<M::Against, F, X, Y>(
                (point.clone(), len),
                unit,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |point, inside| body(point, inside),
            );
            let parts = |input: usize| M::Against::split(Against::<M>::recall(bars.items()[input]));
            if const { M::REVERSE }
                && let Some(row) = found.1.items_mut().get_mut(axis)
            {
                let digest = Digest::of(&value.level());
                first.get_or_insert(digest).confirm(digest, "the body of a nested operator");
                unrolled!(Inputs<S>, |input| row.items_mut()[input] = M::keep(parts(input).1));
            }
            let slope = |index: usize| parts(S::Parts::LAYOUT.len - len + index).0;
            if axis == 0 {
                unrolled!(FloatsOf<H>, |index| found.0.items_mut()[index] =
                    M::Order::tail(slope(index)));
            }
            axis += 1;
            if !M::REVERSE || axis >= len {
                return (value.gradient(tangent_with(point, (0..len).map(slope))), found);
            }
        }
    }
}

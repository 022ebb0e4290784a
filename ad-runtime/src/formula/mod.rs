//! Rules for small functions of a few floats, found by running a formula on dual numbers.
//!
//! The value always comes from the plain function. In reverse mode the formula runs once for every
//! few inputs, and the backward sweep multiplies by the slopes.
//!
//! A guard on each product would double a formula's time. So it runs without, and again on `Guarded`
//! numbers only if it has given a NaN.

mod constructors;
#[cfg(feature = "nalgebra")]
mod field;
mod guarded;
mod length;
mod scalar;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
mod series;
mod terms;

pub(crate) use constructors::constructors;
pub use terms::{Combine, Term};
pub(crate) use terms::{combine, terms};

pub use guarded::{Guarded, Holds};
pub use length::Length;
pub use scalar::Lifted;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub use series::{angle_per_length, cos_and_sinc};

use crate::array::{array, repeat};
use crate::mode::{Mode, SLOPES};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::rules::parts::gather;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Source};
use std::cell::Cell;
use std::marker::PhantomData;

/// An input of a formula.
pub trait Lift<M: Mode, N> {
    /// The same type, of `Lifted<N>`.
    type Lifted;

    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted;
}

/// A result of a formula.
pub trait Output<M: Mode, N> {
    fn each(&self, visit: &mut impl FnMut(Lifted<N>));

    /// The plain result's shadow. It takes its scalars from the front, in the order of `each`.
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M>;
}

/// One run of a formula, which finds the slopes by the active inputs from `start` on.
pub struct Pass<'t, M: Mode, N> {
    start: usize,
    seen: Cell<usize>,
    inputs: [Cell<Adjoint<'t, M>>; SLOPES],
    number: PhantomData<N>,
}

impl<'t, M: Mode, N: Holds<M::Sloped>> Pass<'t, M, N> {
    #[inline]
    fn new(start: usize) -> Self {
        let inputs = [const { Cell::new(Adjoint(None)) }; SLOPES];
        Pass { start, seen: Cell::new(0), inputs, number: PhantomData }
    }

    #[inline]
    pub fn lift<X: Lift<M, N>>(&self, input: &X, source: Source<'t, M>) -> X::Lifted {
        input.lift(source, self)
    }

    #[inline]
    fn float(&self, value: f64, source: Source<'t, M>) -> Lifted<N> {
        let position = source.scalar.map(|_| self.seen.replace(self.seen.get() + 1));
        let lane = position.and_then(|position| position.checked_sub(self.start));
        if let Some(input) = lane.and_then(|lane| self.inputs.get(lane)) {
            input.set(Adjoint(source.scalar));
        }
        Lifted(N::holding(M::sloped(M::Order::join(value, source.shadow.tail), lane)))
    }

    /// The formula's result, unless it has a NaN that guards might prevent.
    #[inline]
    fn run<Y: Output<M, N>>(&self, formula: &impl Fn(&Self) -> Y) -> Option<Y> {
        let (result, mut has_nan) = (formula(self), false);
        if !N::IS_GUARDED {
            result.each(&mut |output| has_nan |= output.0.has_nan());
        }
        (!has_nan).then_some(result)
    }

    /// Leaves the pullback from `outputs` to this pass's inputs.
    #[inline]
    fn record(&self, cx: Cx<'t, M>, result: &impl Output<M, N>, outputs: &'t [Scalar<M>]) {
        let slopes = cx.tape().fill(outputs.len(), |_| [M::Bar::ZERO; SLOPES]);
        let mut index = 0;
        result.each(&mut |output| {
            slopes[index] = M::slopes(output.0.held()).1;
            index += 1;
        });
        let slopes = &*slopes;
        let inputs: [_; SLOPES] = array!(Adjoint(None); |i| self.inputs[i].get());
        cx.event(move || {
            let mut bars = [M::Bar::ZERO; SLOPES];
            for (output, row) in outputs.iter().zip(slopes) {
                bars = array!(M::Bar::ZERO; |i| bars[i] + output.bar.get().guarded_mul(row[i]));
            }
            repeat!(SLOPES, |i| inputs[i].give(bars[i]));
        });
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of what a formula gives on the inputs that it lifts. `formula!` writes it twice.
    #[inline]
    pub fn formula<Y: Output<M, M::Sloped>, Z: Output<M, Guarded<M::Sloped>>>(
        self,
        plain: impl Fn(&Pass<'t, M, M::Sloped>) -> Y,
        guarded: impl Fn(&Pass<'t, M, Guarded<M::Sloped>>) -> Z,
    ) -> Source<'t, M> {
        self.attempt(plain).unwrap_or_else(
            #[cold]
            #[inline(never)]
            || self.attempt(guarded).expect("a guarded formula is not given up"),
        )
    }

    /// One that is given up may leave pullbacks behind, but no cotangent reaches them.
    #[inline]
    fn attempt<N: Holds<M::Sloped>, Y: Output<M, N>>(
        self,
        formula: impl Fn(&Pass<'t, M, N>) -> Y,
    ) -> Option<Source<'t, M>> {
        let (pass, mut len) = (Pass::new(0), 0);
        let result = pass.run(&formula)?;
        result.each(&mut |_| len += 1);
        let mut outputs = &*self.tape().fill(len, Scalar::<M>::zero_at);
        let mut index = 0;
        result.each(&mut |output| {
            outputs[index].tail.set(M::Order::tail(M::slopes(output.0.held()).0));
            index += 1;
        });
        if M::REVERSE {
            pass.record(self, &result, outputs);
            for round in 1..pass.seen.get().div_ceil(SLOPES) {
                let later = Pass::new(round * SLOPES);
                later.record(self, &later.run(&formula)?, outputs);
            }
        }
        Some(result.arrange(self, &mut outputs))
    }
}

/// The shadow of a value whose parts are the next `len` scalars.
#[inline]
pub fn block_of<'t, M: Mode>(
    cx: Cx<'t, M>,
    scalars: &mut &'t [Scalar<M>],
    len: usize,
) -> Source<'t, M> {
    let (parts, rest) = scalars.split_at(len);
    *scalars = rest;
    Source::linked(Link::owning(cx.tape().put(Block::new(parts, &[]))))
}

impl<M: Mode, N: Holds<M::Sloped>, T: Primitive> Lift<M, N> for T {
    type Lifted = Lifted<N>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Lifted<N> {
        at.float(self.number(), source.resolved())
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl<M: Mode, N: Holds<M::Sloped>> Lift<M, N> for $integer {
            type Lifted = Self;

            fn lift<'t>(&self, _: Source<'t, M>, _: &Pass<'t, M, N>) -> Self {
                *self
            }
        }
    )*};
}
integers!(i32, u32);

impl<M: Mode, N: Number> Output<M, N> for Lifted<N> {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        visit(*self);
    }

    #[inline]
    fn arrange<'t>(&self, _: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        let scalar = scalars.split_off_first().expect("each float has a scalar");
        Source {
            shadow: Shadow { tail: scalar.tail.get(), link: Link::NONE },
            scalar: Some(scalar),
        }
    }
}

impl<M: Mode, N: Number, Y: Output<M, N>> Output<M, N> for Option<Y> {
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        if let Some(payload) = self {
            payload.each(visit);
        }
    }

    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        self.as_ref().map_or(Source::CONSTANT, |payload| gather(cx, [payload.arrange(cx, scalars)]))
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        impl<M: Mode, N: Number, $($part: Output<M, N>),*> Output<M, N> for ($($part,)*) {
            fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
                $(self.$position.each(visit);)*
            }

            fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
                gather(cx, [$(self.$position.arrange(cx, scalars)),*])
            }
        }
    )*};
}
tuples!((A 0, B 1)(A 0, B 1, C 2));

/// `formula!(cx, sources, |name = input, ..| expression)` lifts each input with the next source. In
/// `formula!(cx, |at| expression)`, the `Pass` named `at` lifts them.
macro_rules! formula {
    ($cx:expr, |$at:ident| $formula:expr) => {
        $cx.formula(|$at| $formula, |$at| $formula)
    };
    ($cx:expr, $sources:expr, |$($name:ident = $input:ident),*| $formula:expr) => {
        $crate::formula::formula!($cx, |at| {
            use $crate::dispatch::Reborrow;
            let mut sources = $sources.iter().copied();
            $(let $name = at.lift($input.__ad_shared(), sources.next().expect("each input has a source"));)*
            $formula
        })
    };
}

/// `Name: [generics] Owner { fn name(this, arguments) -> Output = formula; }` is a `#[rules(Name)]`
/// block. In a formula, `this` and the arguments are lifted.
macro_rules! formulas {
    ($rules:ident: [$($generics:tt)*] $owner:ty { $(
        fn $name:ident $([$($more:tt)*])? ($this:ident $(, $argument:ident: $type:ty)*) -> $output:ty
        $(where [$($clause:tt)*])? = $formula:expr;
    )* }) => {
        #[ad_macros::rules($rules)]
        impl<$($generics)*> $owner {$(
            fn $name<$($($more)*)?>(&self, $($argument: $type,)* given: Sources) -> $output
            where
                $($($clause)*)?
            {
                let value = self.$name($($argument),*);
                (value, $crate::formula::formula!(cx, given, |$this = self $(, $argument = $argument)*| $formula))
            }
        )*}
    };
}
pub(crate) use {formula, formulas};

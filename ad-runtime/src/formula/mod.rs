//! Rules for small functions of a few floats, found by running a formula on dual numbers.
//!
//! The value always comes from the plain function. In reverse mode the formula runs once for every
//! few inputs, and the backward sweep multiplies by the slopes.

mod constructors;
#[cfg(feature = "nalgebra")]
mod field;
mod length;
mod scalar;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
mod series;
mod terms;

pub(crate) use constructors::constructors;
pub use terms::{Combine, Term};
pub(crate) use terms::{combine, terms};

pub use length::Length;
pub use scalar::Lifted;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub use series::{angle_per_length, cos_and_sinc};

use crate::mode::{Mode, SLOPES};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::rules::parts::gather;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Source};
use std::cell::Cell;

/// The scalar that formulas compute with.
pub type Real<M> = Lifted<<M as Mode>::Sloped>;

/// An input of a formula.
pub trait Lift<M: Mode> {
    /// The same type, of `Real<M>`.
    type Lifted;

    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M>) -> Self::Lifted;
}

/// A result of a formula.
pub trait Output<M: Mode> {
    fn each(&self, visit: &mut impl FnMut(Real<M>));

    /// The plain result's shadow. It takes its scalars from the front, in the order of `each`.
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M>;
}

/// One run of a formula, which finds the slopes by the active inputs from `start` on.
pub struct Pass<'t, M: Mode> {
    start: usize,
    seen: Cell<usize>,
    inputs: [Cell<Adjoint<'t, M>>; SLOPES],
}

impl<'t, M: Mode> Pass<'t, M> {
    #[inline]
    fn new(start: usize) -> Self {
        Pass { start, seen: Cell::new(0), inputs: [(); SLOPES].map(|()| Cell::new(Adjoint(None))) }
    }

    #[inline]
    pub fn lift<X: Lift<M>>(&self, input: &X, source: Source<'t, M>) -> X::Lifted {
        input.lift(source, self)
    }

    #[inline]
    fn float(&self, value: f64, source: Source<'t, M>) -> Real<M> {
        let position = source.scalar.map(|_| self.seen.replace(self.seen.get() + 1));
        let lane = position.and_then(|position| position.checked_sub(self.start));
        if let Some(input) = lane.and_then(|lane| self.inputs.get(lane)) {
            input.set(Adjoint(source.scalar));
        }
        Lifted(M::sloped(M::Order::join(value, source.shadow.tail), lane))
    }

    /// Leaves the pullback from `outputs` to this pass's inputs.
    #[inline]
    fn record(&self, cx: Cx<'t, M>, result: &impl Output<M>, outputs: &'t [Scalar<M>]) {
        let slopes = cx.tape().fill(outputs.len(), |_| [M::Bar::ZERO; SLOPES]);
        let mut rows = slopes.iter_mut();
        result.each(&mut |output| {
            rows.next().into_iter().for_each(|row| *row = M::slopes(output.0).1)
        });
        let (slopes, inputs) = (&*slopes, self.inputs.each_ref().map(Cell::get));
        cx.event(move || {
            let mut bars = [M::Bar::ZERO; SLOPES];
            for (output, row) in outputs.iter().zip(slopes) {
                bars = std::array::from_fn(|i| bars[i] + output.bar.get().guarded_mul(row[i]));
            }
            inputs.iter().zip(bars).for_each(|(input, bar)| _ = input.give(bar));
        });
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of what `formula` gives on the inputs that it lifts.
    #[inline]
    pub fn formula<Y: Output<M>>(self, formula: impl Fn(&Pass<'t, M>) -> Y) -> Source<'t, M> {
        let (pass, mut len) = (Pass::new(0), 0);
        let result = formula(&pass);
        result.each(&mut |_| len += 1);
        let mut outputs = &*self.tape().fill(len, |_| Scalar::<M>::zero());
        let mut scalars = outputs.iter();
        result.each(&mut |output| {
            let tail = M::Order::tail(M::slopes(output.0).0);
            scalars.next().into_iter().for_each(|scalar| scalar.tail.set(tail));
        });
        if M::REVERSE {
            pass.record(self, &result, outputs);
            for later in (SLOPES..pass.seen.get()).step_by(SLOPES).map(Pass::new) {
                later.record(self, &formula(&later), outputs);
            }
        }
        result.arrange(self, &mut outputs)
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

impl<M: Mode, T: Primitive> Lift<M> for T {
    type Lifted = Real<M>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M>) -> Real<M> {
        at.float(self.number(), source.resolved())
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl<M: Mode> Lift<M> for $integer {
            type Lifted = Self;

            fn lift<'t>(&self, _: Source<'t, M>, _: &Pass<'t, M>) -> Self {
                *self
            }
        }
    )*};
}
integers!(i32, u32);

impl<M: Mode> Output<M> for Real<M> {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Real<M>)) {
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

impl<M: Mode, Y: Output<M>> Output<M> for Option<Y> {
    fn each(&self, visit: &mut impl FnMut(Real<M>)) {
        self.iter().for_each(|payload| payload.each(visit));
    }

    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        self.as_ref().map_or(Source::CONSTANT, |payload| gather(cx, [payload.arrange(cx, scalars)]))
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        impl<M: Mode, $($part: Output<M>),*> Output<M> for ($($part,)*) {
            fn each(&self, visit: &mut impl FnMut(Real<M>)) {
                $(self.$position.each(visit);)*
            }

            fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
                gather(cx, [$(self.$position.arrange(cx, scalars)),*])
            }
        }
    )*};
}
tuples!((A 0, B 1)(A 0, B 1, C 2));

/// `formula!(cx, sources, |name = input, ..| expression)` lifts each input with the next source.
macro_rules! formula {
    ($cx:expr, $sources:expr, |$($name:ident = $input:ident),*| $formula:expr) => {
        $cx.formula(|at| {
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

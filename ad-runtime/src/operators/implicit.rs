//! `implicit!` inside differentiated code.
//!
//! The root starts as a constant. Each step of `x -= J⁻¹ r(x, captures)` leaves its value alone and makes
//! its derivatives right to one more order, with the same `J`. The steps are taped like any other code,
//! and the pullback of the solve is the transposed solve.

use super::body::{Answer, Inputs};
use super::nested::Nest;
use super::root::{Bodies, Root};
use crate::array::array;
use crate::dispatch::Probe;
use crate::flag::{No, Yes};
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::pullback::Ruled;
use crate::seeds::{Seeded, each_float};
use crate::shadow::{Adjoint, Cx, Shadow, Source};
use crate::solvers::Factors;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Log;

/// `implicit!` in plain code. The residual is only there to be type-checked.
#[inline]
pub fn solution<X, Y>(solution: X, _residual: impl Fn(&X) -> Y) -> X {
    solution
}

/// A solver's result, or else what it gives to `return` or `?`. Unlike a closure, an `async` block can
/// stop without a value of that type.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_solved {
    ($solver:expr) => {{
        let mut solution = ::core::option::Option::None;
        match $crate::__private::returned!(solution = ::core::option::Option::Some($solver)) {
            ::core::option::Option::Some(failure) => ::core::result::Result::Err(failure),
            _ => ::core::result::Result::Ok(solution.expect("the solver has finished")),
        }
    }};
}
pub use crate::__ad_solved;

impl<T: Clone> Probe<T> {
    /// Whether a solver that is given this value could write through it. No `&mut` can be cloned.
    #[inline]
    pub fn may_hold_exclusive(&self) -> No {
        No
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline]
    pub fn may_hold_exclusive(&self) -> Yes {
        Yes
    }
}

impl<'t, M: Mode, const ALL: usize, const K: usize> Nest<'t, M, ALL, K> {
    #[track_caller]
    pub fn implicit<X: Tangent, Y: Tangent>(
        self,
        mut root: Root<X, Y, impl Bodies<X, Y>>,
        residual: impl Fn(&X, Inputs<'t, M, K>) -> Answer<'t, M, Y>,
    ) -> Ruled<'t, M, X, ALL> {
        let (tape, steps) = (self.0.cx.tape(), M::Order::LEVELS + usize::from(M::REVERSE));
        if steps == 0 {
            return self.0.defer(|_, _| (root.solution, Source::CONSTANT));
        }
        let kept = if M::REVERSE { Some(root.factors(tape)) } else { None };
        let scratch = tape.inner();
        let factors = if let Some(kept) = kept { kept } else { root.factors(&scratch) };
        self.0.defer(|cx, sources| {
            let (solution, mut unknown) = (root.solution, Seeded::lone(Source::CONSTANT));
            let len = flat_len(&solution);
            let [numbers, step] = [(); 2].map(|()| scratch.fill(len, |_| Jet::<M>::ZERO));
            for _ in 0..steps {
                let point = unknown.source.map(Shadow::borrowed);
                let arguments = array!(point; |i| if i + 1 < K { sources[i] } else { point });
                let (value, source) = residual(&solution, Inputs::new(cx, cx.mark(), arguments));
                assert!(flat_len(&value) == len, "the residual of `implicit!` changed its length");
                let (mut adjoints, mut count) = (cx.log(), 0);
                each_float(&value, source, |_, float| {
                    step[count] = M::Order::join(0.0, float.shadow.tail);
                    adjoints.push(Adjoint(float.scalar));
                    count += 1;
                });
                if M::Order::LEVELS > 0 {
                    factors.solve(step, false);
                    numbers.iter_mut().zip(&*step).for_each(|(x, &step)| *x = *x - step);
                }
                let next = Seeded::with(cx, &solution, numbers.iter().copied());
                if let Some(factors) = kept {
                    undo_step(cx, factors, [unknown, next], adjoints);
                }
                unknown = next;
            }
            if let Some(Factors::Unknown) = kept {
                spoil(cx, unknown, &sources[..K - 1]);
            }
            (solution, unknown.source)
        })
    }
}

/// Leaves the pullback of `after = before - J⁻¹ residual`.
fn undo_step<'t, M: Mode>(
    cx: Cx<'t, M>,
    factors: Factors<'t>,
    [before, after]: [Seeded<'t, M>; 2],
    residual: Log<'t, Adjoint<'t, M>>,
) {
    let residual = residual.finish();
    cx.event(move || {
        let (scratch, mut scalars) = (cx.tape().inner(), after.scalars());
        let bars = scratch.fill(residual.count(), |_| Adjoint(scalars.next()).take());
        if bars.iter().all(|bar| bar.is_zero()) {
            return;
        }
        before.scalars().zip(&*bars).for_each(|(scalar, &bar)| scalar.add(bar));
        factors.solve(bars, true);
        residual
            .newest_first()
            .zip(bars.iter().rev())
            .for_each(|(float, &bar)| _ = float.give(-bar));
    });
}

/// Gives NaN to every captured float, if a root without a derivative matters. On the way through the
/// residual, a slope of zero would stop it.
#[cold]
fn spoil<'t, M: Mode>(cx: Cx<'t, M>, root: Seeded<'t, M>, captures: &[Source<'t, M>]) {
    let (mut scalars, mut pending) = (cx.log(), captures.to_vec());
    while let Some(Source { shadow, scalar }) = pending.pop().map(Source::resolved) {
        scalar.into_iter().for_each(|scalar| scalars.push(scalar));
        if let Some(first) = shadow.link.first() {
            let parts = 0..first.block.extent().saturating_sub(first.index);
            pending.extend(parts.map(|index| first.offset(index).read()));
        }
    }
    let scalars = scalars.finish();
    cx.event(move || {
        if !root.bars().all(Number::is_zero) {
            let unknown = M::Bar::constant(1.0).scaled(f64::NAN);
            scalars.newest_first().for_each(|scalar| scalar.add(unknown));
        }
    });
}

//! The adjoints of a sequence, and arithmetic on several of them at once.

use crate::array::{array, repeat};
use crate::cold::apart;
use crate::dispatch::Operand;
use crate::flag::{Flag, Kept};
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule, any_nan};
use crate::order::Order;
use crate::pullback::Pullback;
use crate::shadow::{Cx, Link, Scalar, Slot, Source};
use crate::tape::prefetch;
use std::cell::Cell;
use std::ops::{Add, Mul, Neg, Sub};

/// One number for each of `W` turns. The optimiser keeps it in a vector register.
#[derive(Clone, Copy)]
pub struct Lanes<T, const W: usize>(pub [T; W]);

/// `start` is a multiple of `W`. In this form the optimiser drops the bounds check.
#[inline]
pub fn chunk<T, const W: usize>(items: &[T], start: usize) -> &[T; W] {
    &items.as_chunks().0[start / W]
}

/// How many bytes ahead of its reads a backward sweep fetches the tape.
const AHEAD: isize = 2048;

/// Comes before a turn of a loop that is undone last turn first.
#[inline]
pub fn recede<T>(records: &[T], turn: usize) {
    prefetch(&records[turn], -AHEAD);
}

macro_rules! lanewise {
    ($($trait:ident $method:ident($($other:ident)?)),*) => {$(
        impl<T: Number, const W: usize> $trait for Lanes<T, W> {
            type Output = Self;

            #[inline]
            fn $method(self $(, $other: Self)?) -> Self {
                Lanes(array!(T::ZERO; |lane| self.0[lane].$method($($other.0[lane])?)))
            }
        }
    )*};
}
lanewise!(Add add(other), Sub sub(other), Mul mul(other), Neg neg());

impl<T: Number, const W: usize> Lanes<T, W> {
    #[inline]
    pub fn splat(Lanes([value]): Lanes<T, 1>) -> Self {
        Lanes([value; W])
    }

    #[inline]
    pub fn read(values: &[Cell<T>], start: usize) -> Self {
        let values = chunk::<_, W>(values, start);
        if W > 2 {
            prefetch(values, AHEAD);
        }
        Lanes(array!(T::ZERO; |lane| values[lane].get()))
    }

    #[inline]
    pub fn total(self) -> Lanes<T, 1> {
        Lanes([self.0.into_iter().fold(T::ZERO, T::add)])
    }

    /// A product in which a zero beats an infinity and a NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times(self, other: Self) -> Self {
        let product = self * other;
        if !any_nan(product.0) {
            return product;
        }
        std::hint::cold_path();
        Lanes(array!(T::ZERO; |lane| self.0[lane].careful_mul(other.0[lane])))
    }

    /// The same if `self` is the same on every turn. The optimiser then tests it before the loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn steady_times(self, other: Self) -> Self {
        let mut is_ordinary = true;
        repeat!(W, |lane| is_ordinary &= self.0[lane].is_ordinary());
        if is_ordinary {
            return self * other;
        } else if T::LEVELS == 0 {
            std::hint::cold_path();
        }
        self.times(other)
    }

    #[inline]
    pub fn reciprocal(self) -> Self {
        Lanes(array!(T::ZERO; |lane| T::evaluate(crate::real::slopes::recip, [self.0[lane]])))
    }

    /// The cotangent of a divisor, from that of the quotient. `Div` has the same rule for one float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn through_divisor(self, inverse: Self, opposite: Self) -> Self {
        let (slopes, mut is_in_range) = (opposite * inverse, true);
        // Unlike `is_normal`, this test is vectorised. A zero quotient has a zero slope.
        repeat!(W, |lane| {
            let size = slopes.0[lane].value().abs();
            let least = opposite.0[lane].value().abs().min(f64::MIN_POSITIVE);
            is_in_range &= (size - least) * (f64::MAX - size) >= 0.0;
        });
        if T::LEVELS == 0 {
            if is_in_range {
                return self.times(slopes);
            }
            std::hint::cold_path();
        }
        self.through(crate::real::arithmetic::Div, [inverse, opposite], 1)
    }

    /// `Rule::pull`, which tests all lanes at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn through<R: Rule<N>, const N: usize>(
        self,
        rule: R,
        record: [Self; N],
        input: usize,
    ) -> Self {
        let records: [[T; N]; W] =
            array!([T::ZERO; N]; |lane| array!(T::ZERO; |index| record[index].0[lane]));
        let slopes: [T; W] = array!(T::ZERO; |lane| rule.recorded_slope(records[lane], input));
        let mut is_special = false;
        repeat!(W, |lane| {
            is_special |= rule.factors(records[lane], slopes[lane], input).is_some()
                | R::KINK.is_some_and(|kink| kink.has_sides(slopes[lane]));
        });
        if is_special {
            // These are fresh arrays, so that only the cold path puts them in memory.
            let record = array!([T::ZERO; W]; |index| record[index].0);
            return Lanes(pull_each(rule, array!(T::ZERO; |lane| self.0[lane]), record, input));
        }
        if rule.is_guarded() { self.times(Lanes(slopes)) } else { self * Lanes(slopes) }
    }
}

#[cold]
#[inline(never)]
fn pull_each<T: Number, const N: usize, const W: usize>(
    rule: impl Rule<N>,
    bars: [T; W],
    record: [[T; W]; N],
    input: usize,
) -> [T; W] {
    std::array::from_fn(|lane| rule.pull(bars[lane], record.map(|part| part[lane]), input, false))
}

impl<T: Number> Lanes<T, 1> {
    #[inline]
    pub fn is_zero(self) -> bool {
        self.0[0].is_zero()
    }

    #[inline]
    pub fn pull<'t, M: Mode<Bar = T>, const N: usize>(
        self,
        pullback: impl Pullback<'t, M, N>,
        cx: Cx<'_, M>,
    ) -> [Self; N] {
        pullback.pull(cx, self.0[0]).map(|bar| Lanes([bar]))
    }
}

/// The scalars of a sequence.
#[derive(Clone, Copy)]
pub struct Lane<'t, M: Mode>(&'t [Scalar<M>]);

impl<M: Mode> Lane<'_, M> {
    #[inline]
    pub fn get(self, index: usize, value: &impl Operand) -> Jet<M> {
        M::Order::join(
            value.number(),
            if M::Order::LEVELS == 0 { M::Order::NO_TAIL } else { self.0[index].tail.get() },
        )
    }

    #[inline]
    pub fn set(self, index: usize, jet: Jet<M>) {
        if M::Order::LEVELS > 0 {
            self.0[index].tail.set(M::Order::tail(jet));
        }
    }

    #[inline]
    pub fn window(self, start: usize, len: usize) -> Self {
        Lane(&self.0[start..][..len])
    }

    #[inline]
    pub fn peek<const W: usize>(self, start: usize) -> Lanes<M::Bar, W> {
        let scalars = chunk::<_, W>(self.0, start);
        Lanes(array!(M::Bar::ZERO; |lane| scalars[lane].bar.get()))
    }

    #[inline]
    pub fn take<const W: usize>(self, start: usize) -> Lanes<M::Bar, W> {
        let scalars = chunk::<_, W>(self.0, start);
        Lanes(array!(M::Bar::ZERO; |lane| scalars[lane].take()))
    }

    #[inline]
    pub fn add<const W: usize>(self, start: usize, bars: Lanes<M::Bar, W>) {
        let sums = self.peek(start) + bars;
        chunk::<_, W>(self.0, start)
            .iter()
            .zip(sums.0)
            .for_each(|(scalar, sum)| scalar.bar.set(sum));
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn lanes<const W: usize>(self) -> Lanes<M::Bar, W> {
        Lanes([M::Bar::ZERO; W])
    }

    #[inline]
    pub fn gather<F: Flag, const W: usize>(
        self,
        mut kept: impl FnMut(usize) -> Kept<F, M::Bar>,
    ) -> Lanes<M::Bar, W> {
        Lanes(
            array!(M::Bar::ZERO; |lane| if const { F::IS_SET } { F::open(kept(lane)) } else { M::Bar::ZERO }),
        )
    }

    #[inline]
    pub fn literal(self, value: f64) -> Lanes<M::Bar, 1> {
        Lanes([M::Bar::constant(value)])
    }

    /// The first slot of a sequence that is read, whose block gets a scalar for each element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve(self, source: Source<'t, M>, len: usize) -> Option<Slot<'t, M>> {
        let first = source.shadow.link.first()?;
        if first.block.scalars.get().len() < first.index + len {
            apart(move || self.grow(first.block, first.index + len));
        }
        Some(first)
    }

    /// The same for one that is written. In a skipped field, it gets slots that nothing else reads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve_mut(self, place: Link<'t, M>, len: usize) -> Option<Slot<'t, M>> {
        let first = self
            .open(place, len)
            .unwrap_or_else(|| Slot { block: apart(move || self.zeros(len)), index: 0 });
        self.scalars_mut(first, len);
        Some(first)
    }

    /// The place of one of `len` sequences. A loop without turns may name one that is not there.
    #[inline]
    pub fn member_mut(self, whole: Link<'t, M>, index: usize, len: usize) -> Link<'t, M> {
        if index < len { Link::to_part(self.open_sequence(whole, len), index) } else { Link::NONE }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(self, first: Option<Slot<'t, M>>, len: usize) -> Lane<'t, M> {
        Lane(match first {
            Some(first) => &first.block.scalars.get()[first.index..][..len],
            None => self.ignored(len),
        })
    }
}

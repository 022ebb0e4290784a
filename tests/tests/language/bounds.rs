//! What a bound gives a type parameter that is not declared to be a float.

use ad_runtime::prelude::*;
use ad_tests::check;
use num_complex::Complex;
use num_traits::{AsPrimitive, NumCast, One, ToPrimitive, Zero};
use std::borrow::Borrow;
use std::iter::{Product, Sum};
use std::ops::{Add, Index, IndexMut, Mul, RangeInclusive};

const POINT: [f64; 3] = [0.7, -1.3, 0.4];

#[test]
fn sums_and_products() {
    #[differentiate]
    fn dot<T: Copy + Mul<Output = T> + Sum>(a: &[T], b: &[T]) -> T {
        a.iter().zip(b).map(|(&a, &b)| a * b).sum()
    }
    #[differentiate]
    fn product<T: for<'a> Product<&'a T>>(factors: &[T]) -> T {
        factors.iter().product()
    }
    check!(|x| dot(x, &x[1..]) * product(x), POINT);
}

#[test]
fn operators_of_references() {
    #[differentiate]
    fn square<T>(value: &T) -> T
    where
        for<'a> &'a T: Mul<&'a T, Output = T>,
    {
        value * value
    }
    check!(|x| square::<f64>(&x[0]) * x[1], POINT);
}

#[test]
fn items_that_borrow_as_floats() {
    #[differentiate]
    fn total<I: IntoIterator>(items: I) -> f64
    where
        I::Item: Borrow<f64>,
    {
        let mut total = 0.0;
        for item in items {
            total += item.borrow();
        }
        total
    }
    check!(|x| total(x) * total(x.iter().map(|value| value * value)), POINT);
}

#[test]
fn indexing_and_collecting() {
    #[differentiate]
    fn energy<V: Index<usize, Output = f64> + ?Sized>(state: &V) -> f64 {
        state[0] * state[1]
    }
    #[differentiate]
    fn kicked<V: FromIterator<f64> + IndexMut<usize, Output = f64>>(x: &[f64]) -> V {
        let mut state: V = x.iter().map(|value| value.sin()).collect();
        state[1] *= x[2];
        state
    }
    check!(|x| energy(x) * energy(&kicked::<Vec<f64>>(x)) + energy(&[x[2], x[0]]), POINT);
}

#[test]
fn a_where_clause_that_rests_on_a_parameter() {
    #[differentiate]
    fn squares<'a, C: ?Sized>(values: &'a C) -> f64
    where
        &'a C: IntoIterator<Item = &'a f64>,
    {
        let mut total = 0.0;
        for value in values {
            total += value * value;
        }
        total
    }
    check!(|x| squares(x), POINT);
}

#[test]
fn closures_that_have_to_cross_threads() {
    #[differentiate]
    fn midpoint<F: Fn(f64) -> f64 + Send + Sync + 'static>(integrand: F, end: f64) -> f64 {
        end * integrand(end / 2.0)
    }
    #[differentiate]
    fn twice(map: impl Fn(f64) -> f64 + Sync, start: f64) -> f64 {
        map(map(start))
    }
    #[differentiate]
    fn area(x: &[f64]) -> f64 {
        let rate = x[0];
        midpoint(move |t| (rate * t).exp(), x[1]) * twice(|t| t * x[2], rate)
    }
    check!(|x| area(x), POINT);
}

#[test]
fn a_constructor_keeps_its_closure() {
    #[derive(Tangent)]
    struct Descent<F> {
        slope: F,
        rate: f64,
    }
    #[differentiate]
    impl<F: Fn(f64) -> f64> Descent<F> {
        fn new(slope: F, rate: f64) -> Self {
            Descent { slope, rate }
        }

        fn run(&self, start: f64) -> f64 {
            (0..3).fold(start, |at, _| at - self.rate * (self.slope)(at))
        }
    }
    check!(|x| Descent::new(|at| at * at * x[0], x[2]).run(x[1]), POINT);
}

#[test]
fn zero_and_one_bring_their_operators() {
    #[differentiate]
    fn horner<T: Zero + One + Clone>(coefficients: &[T], at: T) -> T {
        coefficients.iter().fold(T::zero(), |sum, next| sum * at.clone() + next.clone()) + T::one()
    }
    check!(|x| horner(x, x[1]), POINT);
}

#[test]
fn a_zero_of_ones_own_needs_no_operator() {
    trait Zero {
        const ZERO: Self;
    }
    #[derive(Tangent)]
    struct Length(f64);
    impl Zero for Length {
        const ZERO: Self = Length(0.0);
    }
    #[differentiate]
    fn or_zero<T: Zero>(value: Option<T>) -> T {
        value.unwrap_or(T::ZERO)
    }
    check!(|x| or_zero(Some(Length(x[0] * x[1]))).0, POINT);
}

#[test]
fn casts_of_any_number() {
    #[differentiate]
    fn total<T: ToPrimitive, U: AsPrimitive<f64>>(values: &[T], scale: U) -> f64 {
        values.iter().map(|value| value.to_f64().unwrap().sin()).sum::<f64>() * scale.as_()
    }
    #[differentiate]
    fn recast<T: NumCast, U: NumCast>(value: T) -> U {
        U::from(value).unwrap()
    }
    check!(
        |x| {
            let (lifted, whole): (Complex<f64>, i32) = (recast(x[0]), recast(5.0 * x[1]));
            let real: f64 = recast(lifted * lifted);
            total(x, x[2]) + total(&[2_u8, 3], x[1]) * total(x, whole) + real
        },
        POINT
    );
}

#[test]
fn conversions_into_a_parameter() {
    #[differentiate]
    fn scaled<T: From<f64> + Mul<Output = T>>(value: T, scale: f64) -> T {
        value * T::from(scale) * scale.into()
    }
    check!(|x| scaled(x[0], x[1]) * scaled(Complex::new(x[1], x[2]), x[0]).im, POINT);
}

#[test]
fn a_float_with_an_operator_on_another_type() {
    #[differentiate]
    fn blend<R, T>(ends: impl Into<RangeInclusive<R>>, share: T) -> R
    where
        R: Copy + Add<Output = R>,
        T: num_traits::Float + Mul<R, Output = R>,
    {
        let ends = ends.into();
        (T::one() - share * share) * *ends.start() + share * *ends.end()
    }
    check!(|x| blend(x[0]..=x[1], x[2]), POINT);
    check!(|x| blend(Complex::new(x[0], x[1])..=Complex::cis(x[1]), x[2]).norm(), POINT);
}

#[test]
fn bounds_of_associated_types() {
    #[differentiate]
    trait System {
        type Time: num_traits::Float;
        type State: Copy + Add<Output = Self::State> + Mul<Self::Time, Output = Self::State>;

        fn rate(&self, state: Self::State) -> Self::State;
    }
    #[derive(Tangent)]
    struct Decay(f64);
    #[differentiate]
    impl System for Decay {
        type Time = f64;
        type State = Complex<f64>;

        fn rate(&self, state: Complex<f64>) -> Complex<f64> {
            state * Complex::new(-self.0, 1.0)
        }
    }
    #[differentiate]
    fn euler<S: System>(system: &S, state: S::State, root: S::Time) -> S::State {
        state + system.rate(state) * (root * root)
    }
    check!(|x| euler(&Decay(x[0]), Complex::new(x[1], 1.0), x[2]).re, POINT);
}

#[test]
fn a_blanket_impl_borrows_its_items_and_the_result_tells_its_parameter() {
    #[differentiate]
    trait Energy<T> {
        fn energy(self) -> T;
    }
    #[differentiate]
    impl<T: Real, I: IntoIterator<Item = V>, V: std::borrow::Borrow<T>> Energy<T> for I {
        fn energy(self) -> T {
            self.into_iter().fold(T::zero(), |sum, item| sum + item.borrow().powi(2))
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (lent, owned): (f64, f64) = (x.energy(), [x[0] * x[1]].energy());
        lent * owned
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[derive(Tangent)]
struct Gap(f64, f64);

#[differentiate]
impl TryFrom<f64> for Gap {
    type Error = ();

    fn try_from(end: f64) -> Result<Gap, ()> {
        if end > 0.0 { Ok(Gap(end, end.exp())) } else { Err(()) }
    }
}

#[differentiate]
fn width(gap: impl std::borrow::Borrow<Gap>) -> f64 {
    gap.borrow().1 - gap.borrow().0
}

#[test]
fn a_struct_is_borrowed_or_tried() {
    #[differentiate]
    fn tried<G: TryInto<Gap>>(gap: G) -> f64 {
        gap.try_into().map_or(0.0, |gap| width(&gap) * width(gap))
    }
    check!(|x| tried(x[0]), [0.7]);
}

#[test]
#[should_panic(expected = "Gap>` has no derivative for")]
fn a_borrow_of_the_users_own_is_never_taken_for_a_pointers() {
    #[derive(Tangent)]
    struct Door(f64, Gap);
    impl std::borrow::Borrow<Gap> for Door {
        fn borrow(&self) -> &Gap {
            &self.1
        }
    }
    gradient!(|x: f64| width(Door(x, Gap(0.0, x))), 1.0);
}

#[test]
fn the_ends_of_any_range() {
    use std::ops::{Bound, RangeBounds};

    #[differentiate]
    fn span(range: impl RangeBounds<f64>) -> f64 {
        let end = |bound: Bound<&f64>| match bound {
            Bound::Included(at) | Bound::Excluded(at) => at * at,
            Bound::Unbounded => 0.5,
        };
        end(range.end_bound()) - 2.0 * end(range.start_bound())
    }
    check!(|x| span(x[0]..x[1]) * span(..x[2]) + span(x[2]..=x[0]), POINT);
}

#[test]
fn an_integer_parameter_is_a_constant() {
    #[differentiate]
    fn share<N: num_traits::PrimInt, T: num_traits::Float>(count: N, total: T) -> T {
        total * total / num_traits::cast(count).unwrap()
    }
    check!(|x| share(3_u8, x[0]), [0.7]);
}

#[test]
fn an_operator_on_the_output_of_another_in_an_impl() {
    #[differentiate]
    trait Signal<I> {
        type Level;

        fn at(&self, input: I) -> Self::Level;
    }

    #[derive(Tangent)]
    struct Line<M, A>(M, A);

    #[differentiate]
    impl<I: Mul<M>, M: Copy, A: Copy> Signal<I> for Line<M, A>
    where
        I::Output: Add<A>,
    {
        type Level = <I::Output as Add<A>>::Output;

        fn at(&self, input: I) -> Self::Level {
            input * self.0 + self.1
        }
    }
    check!(|x| Line(x[0], x[1]).at(x[2]), POINT);
}

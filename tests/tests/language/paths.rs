//! Functions, methods and operators that are called by path or by another name, or passed by name.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg};

#[derive(Clone, Copy, Tangent)]
struct Disc {
    radius: f64,
}

#[differentiate]
trait Shape {
    fn with_area(area: f64) -> Self;
    fn area(&self) -> f64;
    fn size(&self, other: &f64) -> &f64;
    fn grow(&mut self, steps: &[f64]);
    fn into_square(self) -> f64;
    fn unit_of<S: Real>(scale: S) -> S {
        scale.sin()
    }
}

#[differentiate]
impl Shape for Disc {
    fn with_area(area: f64) -> Self {
        Disc { radius: area.sqrt() }
    }
    fn area(&self) -> f64 {
        self.radius * self.radius
    }
    fn size(&self, _: &f64) -> &f64 {
        &self.radius
    }
    fn grow(&mut self, steps: &[f64]) {
        self.radius *= Self::unit_of::<f64>(steps[0]);
    }
    fn into_square(self) -> f64 {
        self.radius.exp()
    }
}

#[differentiate]
impl Disc {
    fn doubled(&self) -> f64 {
        2.0 * self.radius
    }
}

#[test]
fn a_traits_functions_are_found_through_the_type_or_the_trait() {
    #[differentiate]
    fn by_path(x: &[f64]) -> f64 {
        let (mut disc, steps) = (Disc::with_area(x[0]), x[1..].to_vec());
        let borrowed = &mut disc;
        Disc::grow(borrowed, &steps);
        Shape::grow(borrowed, x);
        let other: Disc = Shape::with_area(x[1]);
        let areas: f64 = [disc, other].iter().map(Disc::area).sum();
        areas * Disc::size(&disc, &x[0]) + Disc::into_square(other) * Disc::doubled(&disc)
    }
    check!(|x| by_path(x) + Disc::with_area(x[0]).radius, [0.7, 1.3]);
}

#[test]
#[should_panic = "hides a function"]
fn a_plain_function_does_not_get_the_derivative_of_a_traits() {
    struct Disc;
    #[differentiate]
    trait Halve {
        fn halve(x: f64) -> f64;
    }
    #[differentiate]
    impl Halve for Disc {
        fn halve(x: f64) -> f64 {
            x / 2.0
        }
    }
    impl Disc {
        fn halve(x: f64) -> f64 {
            <Disc as Halve>::halve(x * x)
        }
    }
    gradient!(|x: f64| Disc::halve(x), 1.0);
}

#[differentiate]
impl Add for Disc {
    type Output = Disc;
    fn add(self, other: Disc) -> Disc {
        Disc { radius: self.radius.mul(other.radius).add(1.0) }
    }
}

#[differentiate]
impl Neg for Disc {
    type Output = Disc;
    fn neg(self) -> Disc {
        Disc { radius: self.radius.neg().exp() }
    }
}

#[differentiate]
impl AddAssign for Disc {
    fn add_assign(&mut self, other: Disc) {
        *self = self.add(other.neg());
    }
}

#[test]
fn operators_may_be_called_by_name() {
    #[differentiate]
    fn named(x: &[f64]) -> f64 {
        let discs = [Disc { radius: x[0] }, Disc { radius: x[1] }];
        let (mut first, mut scale) = (discs[0], x[1]);
        first.add_assign(discs[1]);
        AddAssign::add_assign(&mut first, Neg::neg(discs[0]));
        scale.mul_assign(first.radius);
        let last = discs.iter().fold(first, |sum, disc| disc.add(sum));
        discs.into_iter().fold(last, Disc::add).radius * f64::mul(scale, x[0])
    }
    check!(|x| named(x), [0.7, 1.3]);
}

#[differentiate]
fn bump<S: Real>(t: S) -> S {
    (-t * t).exp()
}

#[test]
fn functions_may_be_passed_by_name() {
    #[differentiate]
    fn length(parts: &[f64], weight: f64) -> f64 {
        parts[0].hypot(parts[1]) * weight
    }
    #[differentiate]
    fn measure(norm: &dyn Fn(&[f64], f64) -> f64, x: &[f64]) -> f64 {
        norm(x, x[1])
    }
    #[differentiate]
    fn compose(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
        move |t| f(g(t))
    }
    #[differentiate]
    fn weighed(#[tangent(skip)] weight: fn(f64) -> f64, x: f64) -> f64 {
        weight(0.3) * x
    }
    #[differentiate]
    fn all(x: &[f64]) -> f64 {
        let (chained, doubled) = (compose(bump, f64::sin), x[0]);
        let twice = compose(bump, bump);
        chained(doubled) * twice(x[1]) + measure(&length, x) + weighed(bump, x[0])
    }
    check!(|x| all(x), [0.7, 1.3]);
}

mod renamed {
    use super::*;
    use std::iter::zip as paired;
    use std::mem::{replace as advance, swap as exchange, take as emptied};

    #[test]
    fn functions_of_std_may_have_other_names() {
        #[differentiate]
        fn shuffle(x: &[f64]) -> f64 {
            let (mut a, mut b) = (x[0].sin(), x[1]);
            exchange(&mut a, &mut b);
            let old = advance(&mut a, b * x[0]);
            let products: f64 = paired(x, &x[1..]).map(|(p, q)| p * q).sum();
            old * emptied(&mut b) + a * products + b
        }
        check!(|x| shuffle(x), [0.7, 1.3]);
    }
}

#[allow(non_snake_case)]
mod named_freely {
    use super::*;

    mod statistics {
        use ad_runtime::prelude::*;

        #[differentiate]
        pub fn std(x: &[f64]) -> f64 {
            (x[0] - x[1]).powi(2).sqrt() * std::f64::consts::FRAC_1_SQRT_2
        }

        #[differentiate]
        pub fn Phi(x: &[f64]) -> f64 {
            std(x).tanh()
        }
    }

    #[derive(Tangent)]
    struct Wrapped(f64);

    #[differentiate]
    fn Q(x: f64) -> Wrapped {
        Wrapped(x * x)
    }

    #[test]
    fn a_function_may_be_called_std_or_have_a_capital() {
        check!(|x| Q(statistics::Phi(x)).0 * statistics::std(x) * Wrapped(x[0]).0, [0.7, 1.3]);
    }
}

mod named_like_a_dependency {
    use super::*;

    #[differentiate]
    fn approx(x: f64) -> f64 {
        x - x.powi(3) / 6.0
    }

    #[test]
    fn is_called_by_its_bare_name() {
        check!(|x| approx(x[0]) * x.iter().copied().map(approx).sum::<f64>(), [0.7, -1.3]);
    }
}

mod traits_of_numbers {
    use super::*;
    use num_traits::{AsPrimitive, Float, Inv, MulAdd, Pow, Signed};

    #[derive(Tangent)]
    struct Term {
        order: i32,
        gain: f64,
    }

    #[differentiate]
    fn tower<T: Float + Signed + Pow<T, Output = T>>(x: T) -> T {
        Pow::pow(Signed::abs(&x), x) * Signed::signum(&x)
    }

    #[differentiate]
    fn mixed(term: &Term, x: f64) -> Option<f64> {
        let order = num_traits::abs(term.order) + Pow::pow(term.order, 2_u32);
        let cast = num_traits::ToPrimitive::to_f64(&x)? * AsPrimitive::<f64>::as_(term.gain);
        Some(MulAdd::mul_add(Pow::pow(x, order), Inv::inv(term.gain), cast))
    }

    #[test]
    fn are_called_by_path() {
        check!(
            |x| tower(x[1]) * mixed(&Term { order: -2, gain: x[1] }, x[0]).unwrap(),
            [0.7, -1.3]
        );
    }
}

mod a_trait_named_like_one_of_numbers {
    use super::*;

    #[differentiate]
    trait Inv {
        fn inv(self) -> f64;
    }

    #[differentiate]
    impl Inv for f64 {
        fn inv(self) -> f64 {
            self.asin()
        }
    }

    #[test]
    fn has_its_own_derivative() {
        check!(|x| Inv::inv(x[0]), [0.7]);
    }
}

//! Derivatives follow their functions through modules, imports and crates.

use ad_runtime::prelude::*;
use ad_tests::check;
use ad_upstream::{Energy, Morse, Potential};

#[differentiate]
mod optics {
    use ad_runtime::prelude::*;

    pub const GLASS: f64 = 1.5;

    #[derive(Tangent)]
    pub struct Lens {
        pub(super) radius: f64,
    }

    impl Lens {
        pub fn power(&self) -> f64 {
            (GLASS - 1.0) / self.radius
        }
    }

    pub fn refract(angle: f64) -> f64 {
        self::snell::ratio(angle).asin()
    }

    #[differentiate(constant)]
    pub fn octave(x: f64) -> f64 {
        f64::from_bits(x.to_bits() >> 52 << 52)
    }

    pub mod snell {
        pub(in super::super) fn ratio(angle: f64) -> f64 {
            angle.sin() / super::GLASS
        }
    }
}

mod facade {
    pub use super::optics::{Lens as Element, refract as bend};
}

#[test]
fn an_annotated_module_covers_what_is_inside() {
    check!(
        |x| optics::refract(x[0]) * optics::Lens { radius: x[1] }.power()
            + optics::snell::ratio(x[1]) * optics::octave(x[1]),
        [0.4, 2.5]
    );
}

#[test]
fn renames_globs_and_aliases() {
    use facade::*;
    type Alias = Element;
    check!(
        |x| {
            use optics::snell::ratio as sine;
            bend(x[0]) * Alias::power(&Alias { radius: sine(x[1]) })
        },
        [0.4, 2.5]
    );
}

#[test]
fn functions_and_private_rules_of_another_crate() {
    use ad_upstream::softplus as smooth;
    check!(|x| smooth(x[0] * x[1]) * ad_upstream::log_sigmoid(x[1]), [0.4, 1.2]);
}

#[test]
fn private_fields_of_another_crate() {
    check!(
        |x| {
            let (mut bond, mut positions) = (Morse::new(x[0]), x.to_vec());
            bond.stretch(x[1]);
            bond.relax(&mut positions, 0.1).unwrap();
            (bond.total(&positions).unwrap() + Energy(x[0])).0
        },
        [0.4, 1.2, 2.7]
    );
}

#[test]
fn a_trait_of_another_crate() {
    #[derive(Tangent)]
    struct Coulomb(f64);
    #[differentiate]
    impl Potential for Coulomb {
        fn pair(&self, distance: f64) -> Energy {
            Energy(self.0 / distance)
        }
    }
    let bond: Box<dyn Potential> = Box::new(Morse::new(2.0));
    check!(|x| Coulomb(x[0]).total(x).unwrap().0 * bond.pair(x[1]).0, [0.4, 1.2, 2.7]);
}

#[differentiate]
mod beside_plain_traits {
    use ad_runtime::prelude::*;
    use std::ops::Add;

    #[derive(Tangent)]
    pub struct Length(pub f64);

    impl Add for Length {
        type Output = Length;

        fn add(self, other: Length) -> Length {
            Length(self.0.hypot(other.0))
        }
    }

    impl num_traits::Zero for Length {
        fn zero() -> Length {
            Length(0.0)
        }

        fn is_zero(&self) -> bool {
            self.0 == 0.0
        }
    }

    impl super::Labelled for Length {
        fn label(&self) -> String {
            format!("{} m", self.0)
        }
    }

    impl super::Squared for Length {
        fn squared(&self) -> f64 {
            self.0 * self.0
        }
    }
}

trait Labelled {
    fn label(&self) -> String;
}

#[differentiate]
trait Squared {
    fn squared(&self) -> f64;
}

#[test]
fn a_module_leaves_the_impls_of_plain_traits_alone() {
    use beside_plain_traits::Length;
    use num_traits::Zero;
    assert_eq!(Length::zero().label(), "0 m");
    check!(|x| (Length::zero() + Length(x[0]) + Length(x[1])).squared().sin(), [0.7, -1.3]);
}

mod special {
    use ad_runtime::differentiate;

    pub mod sinc {
        #[ad_runtime::differentiate]
        pub fn sinc<T: num_traits::Float>(x: T) -> T {
            x.sin() / x
        }
    }
    pub use sinc::*;

    mod midpoint {
        pub const NODE: f64 = 0.5;

        #[ad_runtime::differentiate]
        pub fn midpoint(f: impl Fn(f64) -> f64, end: f64) -> f64 {
            end * f(NODE * end)
        }
    }
    #[differentiate]
    pub(super) use self::midpoint::{NODE, midpoint};

    pub mod table {
        pub fn table<T: Into<f64>>(entry: T) -> f64 {
            entry.into().sqrt()
        }
    }
    pub use table::table;

    #[differentiate]
    pub fn mean_square(end: f64) -> f64 {
        midpoint(|t| t * t, end) / end
    }
}

#[test]
fn functions_that_are_named_like_their_modules() {
    use special::{NODE, mean_square, sinc, table};

    #[differentiate]
    fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(f(x))
    }
    #[differentiate]
    fn folded(x: f64) -> f64 {
        twice(sinc, x)
    }
    check!(|x| sinc(x[0]) * special::sinc(x[1]) + sinc::sinc(NODE * x[1]), [0.7, 1.3]);
    check!(|x| folded(x[0]) * table(2_u8) + mean_square(x[1]), [0.7, 1.3]);
}

#[allow(dead_code, reason = "the function is hidden")]
mod scaled {
    #[ad_runtime::differentiate]
    pub fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        2.0 * f(x)
    }
}

#[test]
#[should_panic = "hides a function"]
fn a_plain_function_that_takes_a_closure_does_not_get_the_derivative_of_one_that_it_hides() {
    #[allow(unused_imports)]
    use scaled::*;
    fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(x)
    }
    gradient!(|x: f64| apply(|t| t * t, x), 1.0);
}

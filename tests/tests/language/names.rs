//! A name means what it means to rustc, however familiar it looks.

use ad_runtime::prelude::*;
use ad_tests::check;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[test]
fn a_closure_shadows_a_function() {
    check!(
        |x| {
            let before = square(x[0]);
            let square = |t: f64| t * t * t;
            square(before)
        },
        [0.5]
    );
}

#[test]
fn a_plain_function_shadows_an_annotated_one() {
    fn square(x: f64) -> f64 {
        x * x * x
    }
    check!(|x| square(2.0) * x[0], [0.5]);
}

#[test]
fn capitalised_variables() {
    #[differentiate]
    #[allow(non_snake_case)]
    fn pressure(T: f64, V: f64) -> f64 {
        let (mut P, R) = (T / V, 8.3);
        P *= R;
        P
    }
    check!(|x| pressure(x[0], x[1]), [0.5, 1.2]);
}

#[test]
fn raw_identifiers() {
    #[derive(Tangent)]
    struct Bond {
        r#yield: f64,
    }
    #[differentiate]
    fn r#return(r#in: &Bond) -> f64 {
        r#in.r#yield.exp()
    }
    check!(|x| r#return(&Bond { r#yield: x[0] }), [0.5]);
}

#[test]
fn functions_named_like_stds() {
    #[differentiate]
    fn swap(fixed: &mut f64, floating: &mut f64) {
        *fixed *= *floating;
    }
    #[differentiate]
    fn take(profit: f64) -> f64 {
        profit.sin()
    }
    check!(
        |x| {
            let (mut a, mut b) = (x[0], x[1]);
            swap(&mut a, &mut b);
            a + take(b)
        },
        [0.5, 1.2]
    );
}

#[test]
fn methods_named_like_those_that_only_read() {
    #[derive(Tangent)]
    struct Particle(f64);
    #[differentiate]
    impl Particle {
        fn position(&self) -> f64 {
            self.0 * self.0
        }
        fn count(&self) -> f64 {
            self.0.exp()
        }
        fn floor(&self) -> f64 {
            self.0 - 1.0
        }
    }
    check!(
        |x| {
            let particle = Particle(x[0]);
            particle.position() * particle.count() + particle.floor()
        },
        [0.5]
    );
}

#[test]
fn two_traits_share_a_method_name() {
    #[differentiate]
    trait Kinetic {
        fn energy(&self) -> f64;
    }
    #[differentiate]
    trait Potential {
        fn energy(&self) -> f64;
    }
    #[differentiate]
    impl Kinetic for (f64, f64) {
        fn energy(&self) -> f64 {
            self.1 * self.1
        }
    }
    #[differentiate]
    impl Potential for (f64, f64) {
        fn energy(&self) -> f64 {
            self.0.cos()
        }
    }
    check!(
        |x| Kinetic::energy(&(x[0], x[1])) - <(f64, f64) as Potential>::energy(&(x[0], x[1])),
        [0.5, 1.2]
    );
}

#[test]
fn stop_gradient_comes_through_a_body_s_imports() {
    #[differentiate]
    fn imported(x: f64) -> f64 {
        use ad_runtime as library;
        use library::{self as again, stop_gradient};
        use std::f64::consts::*;
        enum Sign {
            Plus,
        }
        use Sign::*;
        let Plus = Plus;
        PI * x * stop_gradient(x) + again::stop_gradient(x)
    }
    assert_eq!(gradient!(imported, 2.0), 2.0 * std::f64::consts::PI);
}

#[test]
#[expect(non_upper_case_globals, reason = "the constant is named like the variable")]
fn items_of_a_block_hide_variables() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (scale, bend) = (x[0], |y: f64| y * x[0]);
        let inner = {
            const scale: f64 = 2.0;
            #[differentiate]
            fn bend(y: f64) -> f64 {
                y * y
            }
            scale * bend(x[1])
        };
        inner + scale * bend(x[1])
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_imported_module_hides_no_variable() {
    #[differentiate]
    fn f(mem: f64, mut x: f64) -> f64 {
        use std::mem;
        mem::take(&mut x) * mem
    }
    check!(|x| f(x[0], x[1]), [0.7, 1.3]);
}

#[test]
fn a_type_named_like_an_operator() {
    #[derive(Tangent)]
    struct Add(f64);
    #[differentiate]
    impl Add {
        fn gate(a: f64, b: f64) -> f64 {
            a * b
        }
    }
    check!(|x| Add::gate(x[0], x[1]) + std::ops::Add::add(x[0], x[1]), [0.7, 1.3]);
}

#[test]
fn a_modules_clone() {
    mod cell {
        #[ad_runtime::differentiate]
        pub fn clone(size: f64) -> f64 {
            size * size
        }
    }
    check!(|x| cell::clone(x[0]), [0.7]);
}

#[test]
fn a_conversion_through_an_alias_in_lower_case() {
    #[expect(non_camel_case_types, reason = "the alias looks like a module")]
    type real = f64;
    check!(|x| real::from(x[0]) * x[0], [0.7]);
}

#[test]
fn a_namesake_of_a_library_type_in_brackets() {
    #[derive(Tangent)]
    struct Vector2(f64, f64);
    #[differentiate]
    impl Vector2 {
        fn dot(a: &Self, b: &Self) -> f64 {
            a.0 * b.0 + a.1 * b.1
        }
    }
    check!(|x| <Vector2>::dot(&Vector2(x[0], x[1]), &Vector2(x[1], 2.0)), [0.7, 1.3]);
}

#[test]
fn casts_of_num_traits_by_their_bare_names() {
    use num_traits::{AsPrimitive, Float, cast};

    #[differentiate]
    fn widened<T: Float + AsPrimitive<f64>>(value: T) -> f64 {
        let (wide, whole): (f64, i32) = (cast(value).unwrap(), cast(value).unwrap());
        wide * value.as_() + f64::from(whole)
    }
    check!(|x| widened(x[0] * x[1]), [1.7, -1.3]);
}

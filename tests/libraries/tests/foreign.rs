//! `#[rules]` for euclid, which has no rules of ours.

use ad_runtime::prelude::*;
use ad_tests::cases;
use euclid::default::{Box2D, Point2D, Vector2D};
use rules::{VectorRules, euclid};

const POINT: [f64; 4] = [0.7, -1.4, 0.9, 2.1];

mod rules {
    use ::euclid::default::{Box2D, Point2D, Vector2D};
    use ad_runtime::{Real, rules};
    use std::ops::{Add, AddAssign, Mul, Neg, Sub};

    #[rules(Vector2D<T>)]
    pub struct Arrow<T> {
        pub x: T,
        pub y: T,
    }

    #[rules(Point2D<f64>)]
    pub struct Spot {
        pub x: f64,
        pub y: f64,
    }

    #[rules(Box2D<f64>)]
    pub struct Frame {
        #[tangent(with = Spot)]
        pub min: Point2D<f64>,
        #[tangent(with = Spot)]
        pub max: Point2D<f64>,
    }

    #[rules(VectorRules)]
    impl<T: Real> Vector2D<T> {
        fn new(x: T, y: T) -> Self {
            let mut vector = Self::zero();
            (vector.x, vector.y) = (x, y);
            vector
        }

        fn dot(self, other: Self) -> T {
            self.x * other.x + self.y * other.y
        }

        fn length(self) -> T {
            self.x.hypot(self.y)
        }

        fn normalize(self) -> Self {
            self * self.length().recip()
        }
    }

    #[rules]
    impl<T: Real> Add for Vector2D<T> {
        type Output = Self;

        fn add(self, other: Self) -> Self::Output {
            Self::new(self.x + other.x, self.y + other.y)
        }
    }

    #[rules]
    impl<T: Real> Mul<T> for Vector2D<T> {
        fn mul(self, factor: T) -> Self {
            Self::new(self.x * factor, self.y * factor)
        }
    }

    #[rules]
    impl<T: Real> Neg for Vector2D<T> {
        fn neg(self) -> Self {
            Self::new(-self.x, -self.y)
        }
    }

    #[rules]
    impl<T: Real> AddAssign for Vector2D<T> {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    #[rules(exact)]
    impl Sub for Point2D<f64> {
        fn sub(self, other: Self) -> Vector2D<f64> {
            Vector2D::new(self.x - other.x, self.y - other.y)
        }
    }

    #[rules]
    pub mod euclid {
        fn vec2(x: f64, y: f64) -> default::Vector2D<f64> {
            Vector2D::new(x, y)
        }
    }
}

/// Stands for a library whose methods write.
mod counting {
    #[derive(Clone, Default)]
    pub struct Tally {
        pub total: f64,
        pub count: u32,
    }

    impl Tally {
        pub fn note(&mut self, value: f64, square: &mut f64) {
            (self.total, self.count, *square) = (self.total + value, self.count + 1, value.powi(2));
        }
    }
}

#[ad_runtime::rules(counting::Tally)]
struct Tally {
    total: f64,
    count: u32,
}

#[ad_runtime::rules(TallyRules)]
impl counting::Tally {
    fn note(&mut self, value: f64, square: &mut f64) {
        self.total += value;
        *square = value * value;
    }
}

cases! {
    fn writes_through_borrows(x) {
        let (mut tally, mut square) = (counting::Tally::default(), 0.0);
        tally.note(x[0] * x[1], &mut square);
        tally.note(square * x[2], &mut square);
        tally.total * square / f64::from(tally.count)
    }

    fn methods_operators_and_functions(x) {
        let mut a = Vector2D::new(x[0], x[1]);
        let arrows = [euclid::vec2(x[2], x[3]), -a * x[0]];
        a += arrows[0].normalize() + arrows[1];
        a.y *= x[3];
        let Vector2D { x: across, .. } = a;
        a.dot(arrows[1]) * a.length() + across
    }
}

#[test]
fn a_foreign_field_has_the_tangent_of_what_stands_for_it() {
    #[derive(Tangent)]
    struct Scene {
        #[tangent(with = rules::Frame)]
        frame: Box2D<f64>,
        #[tangent(with = Vec<rules::Arrow<f64>>)]
        winds: Vec<Vector2D<f64>>,
    }

    #[differentiate]
    fn flux(scene: &Scene) -> f64 {
        let diagonal = scene.frame.max - scene.frame.min;
        scene.winds.iter().map(|wind| wind.dot(diagonal)).sum()
    }

    let frame = Box2D::new(Point2D::new(1.0, 1.0), Point2D::new(2.0, 4.0));
    let mut scene = Scene { frame, winds: vec![Vector2D::new(5.0, 7.0)] };
    let slopes = gradient!(flux, &scene);
    assert_eq!((slopes.frame.min.y, slopes.winds[0].y), (-7.0, 3.0));
    scene.move_along(&slopes, 1.0);
    assert_eq!(scene.to_flat(), [-4.0, -6.0, 7.0, 11.0, 6.0, 10.0]);
}

#[test]
fn the_value_is_the_librarys_own() {
    // The rule's `hypot` stays finite here, where euclid's squares overflow.
    let (value, slope) = value_and_gradient!(|x: f64| Vector2D::new(x, 0.0).length(), 1e200);
    assert_eq!((value, slope), (f64::INFINITY, 1.0));
}

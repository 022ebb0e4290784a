use crate::{arrow, of_arrow, weigh};
use ad_runtime::prelude::*;
use nalgebra::{
    Matrix3, Point2, Point3, RealField, Translation2, Translation3, Unit, Vector2, Vector3, center,
    convert, distance, point,
};

cases! {
    fn operators(x) {
        let (a, b, v) = (Point3::new(x[0], x[1], x[2]), Point3::from(arrow(x, 3)), arrow(x, 4));
        let mut p = -(a + v) * x[3] + (&b - &a);
        let before = p;
        p += v;
        p *= x[0];
        p -= &v;
        p /= x[2];
        of_arrow(p - 2.0 * before / x[4]) + of_arrow((Matrix3::from_diagonal(&v) * (a - &v)).coords)
    }

    fn coordinates(x) {
        let mut p = point![x[0], 1.0, x[1]];
        let before = p;
        p.y = x[2] * p.x;
        p[2] *= x[3];
        p.coords.x += p.z;
        p.coords *= x[4];
        let mut q = Point2::origin();
        q.coords = Vector2::new(x[5], p[1]);
        let Point2 { coords } = q;
        let [first, ..]: [f64; 3] = p.into();
        of_arrow(p.coords) * of_arrow(before.coords) + coords.norm() * first + p.iter().map(|c| c * c).sum::<f64>()
    }

    fn methods(x) {
        let (a, b) = (Point3::from_slice(&x[1..4]), Point3::from([x[0], x[5], 2.0]));
        weigh(a.lerp(&b, x[6]).to_homogeneous().as_slice()) * weigh(b.xy().to_homogeneous().as_slice())
    }

    fn functions(x) {
        let corners: Vec<_> = x.windows(2).map(|pair| Point2::new(pair[0], pair[1])).collect();
        let around: f64 = corners.windows(2).map(|side| distance(&side[0], &side[1])).sum();
        let middle = nalgebra::center(&corners[0], &center(&corners[1], &Point2::new(1.0, 2.0)));
        let narrow: f64 = convert(x[3]);
        around * nalgebra::distance(&middle, &corners[4])
            + nalgebra::distance_squared(&corners[2], &middle) * nalgebra::convert::<f64, f64>(x[2]) * narrow
            + distance(&middle, &middle)
    }

    fn translations(x) {
        let (a, b) = (Translation3::new(x[0], x[1], x[2]), Translation3::from(arrow(x, 3)));
        let (mut shift, p) = (a * b.inverse(), Point3::from(arrow(x, 4)));
        shift.vector *= x[6];
        shift.x *= shift.z;
        shift *= a / b;
        let flat = Translation2::from([x[0], x[3]]) * Point2::new(x[1], 1.0);
        of_arrow(shift * p - a.inverse_transform_point(&p)) * of_arrow(b.transform_point(&p).coords) + flat.x * flat.y
    }

    fn units(x) {
        let (v, unit) = (arrow(x, 3), Unit::new_normalize(arrow(x, 0)));
        let (other, length) = Unit::new_and_get(v);
        let tried = Unit::try_new(v + unit.into_inner(), 1e-9).unwrap();
        let (again, size) = Unit::try_new_and_get(v * x[0], 1e-9).unwrap();
        of_arrow(*unit * length + unit.cross(&other) + tried.as_ref() * size + (-again).scale(x[6]))
            + unit.dot(&v) * v.dot(&tried) * unit.x * other[1]
            + Unit::new_unchecked(v).norm() * Vector3::x_axis().dot(&v)
    }

    fn generic(x) {
        reach(&Point3::new(x[0], x[1], x[2]), arrow(x, 3))
    }

    fn own_functions_of_the_same_names(x) {
        own::both(x)
    }
}

#[differentiate]
fn reach<T: RealField + Copy>(p: &Point3<T>, turn: Vector3<T>) -> T {
    let half: T = convert(0.5);
    let pose = nalgebra::Isometry3::new(p.coords * half, turn);
    let moved = pose * (p + pose.rotation.scaled_axis() * nalgebra::convert::<_, T>(2.0));
    distance(&moved, p) * moved.x
}

mod own {
    use ad_runtime::prelude::*;
    use nalgebra::Point2;

    #[differentiate]
    fn distance(a: &Point2<f64>, b: &Point2<f64>) -> f64 {
        (a.x - b.x).abs() + (a.y - b.y).abs()
    }

    #[differentiate]
    fn convert(celsius: f64) -> f64 {
        1.8 * celsius + 32.0
    }

    fn center(len: usize) -> usize {
        len / 2
    }

    fn distance_squared(a: f64, b: f64) -> bool {
        a < b
    }

    #[differentiate]
    pub fn both(x: &[f64]) -> f64 {
        let (a, b) = (Point2::new(x[0], x[1]), Point2::new(x[2], x[center(x.len())]));
        let sign = if distance_squared(x[0], x[1]) { 1.0 } else { -1.0 };
        sign * distance(&a, &b) * convert(x[4]) + nalgebra::distance(&a, &b)
    }
}

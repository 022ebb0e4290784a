//! Maps that nalgebra computes by a branch at the identity, which would give a zero derivative there.

use crate::formula::Lifted;
use crate::number::Number;
use nalgebra::{Matrix3, Quaternion, Rotation3, Unit, UnitQuaternion, Vector3};

type Vector<N> = Vector3<Lifted<N>>;
type Versor<N> = UnitQuaternion<Lifted<N>>;

/// Above this cosine, nalgebra's own formulas lose the digits of their derivatives.
const NEARLY_ONE: f64 = 0.9999;

fn series<N: Number>(x: Lifted<N>, coefficient: impl Fn(u32) -> f64) -> Lifted<N> {
    (0..14).rev().fold(Lifted::of(0.0), |sum, power| Lifted::of(coefficient(power)) - sum * x)
}

/// `exp` of a pure quaternion.
pub fn exp<N: Number>(v: &Vector<N>) -> Quaternion<Lifted<N>> {
    let square = v.norm_squared();
    let inverse_factorial = |n: u32| (1..=n).map(f64::from).product::<f64>().recip();
    let (cos, sinc) = if square.value() < 0.25 {
        (
            series(square, |k| inverse_factorial(2 * k)),
            series(square, |k| inverse_factorial(2 * k + 1)),
        )
    } else {
        let angle = square.sqrt();
        (angle.cos(), angle.sin() / angle)
    };
    Quaternion::from_parts(cos, v * sinc)
}

/// The direction of `v`, times the angle `atan2(|v|, w)`.
pub fn angle_along<N: Number>(v: &Vector<N>, w: Lifted<N>) -> Vector<N> {
    let square = v.norm_squared();
    if w.value() > 0.0 && square.value() < 0.01 * w.value().powi(2) {
        v * (series(square / (w * w), |k| f64::from(2 * k + 1).recip()) / w)
    } else {
        v * (square.sqrt().atan2(w) / square.sqrt())
    }
}

pub fn from_scaled_axis<N: Number>(v: &Vector<N>) -> Versor<N> {
    Unit::new_unchecked(exp(&(v * Lifted::of(0.5))))
}

pub fn scaled_axis<N: Number>(q: &Versor<N>) -> Vector<N> {
    let sign = Lifted::of(if q.w.value() >= 0.0 { 1.0 } else { -1.0 });
    angle_along(&(q.imag() * sign), q.w * sign) * Lifted::of(2.0)
}

pub fn power<N: Number>(q: &Versor<N>, exponent: Lifted<N>) -> Versor<N> {
    from_scaled_axis(&(scaled_axis(q) * exponent))
}

pub fn slerp<N: Number>(a: &Versor<N>, b: &Versor<N>, t: Lifted<N>) -> Versor<N> {
    let is_near = a.dot(b).value().abs() > NEARLY_ONE;
    if is_near { a * power(&(a.inverse() * b), t) } else { a.slerp(b, t) }
}

pub fn rotation_between<N: Number>(a: &Vector<N>, b: &Vector<N>) -> Versor<N> {
    let (a, b) = (a.normalize(), b.normalize());
    Unit::new_normalize(Quaternion::from_parts(Lifted::of(1.0) + a.dot(&b), a.cross(&b)))
}

pub fn matrix_from_axis_angle<N: Number>(
    axis: &Vector<N>,
    angle: Lifted<N>,
) -> Rotation3<Lifted<N>> {
    let along = axis * axis.transpose() * (Lifted::of(1.0) - angle.cos());
    Rotation3::from_matrix_unchecked(
        along + Matrix3::from_diagonal_element(angle.cos()) + axis.cross_matrix() * angle.sin(),
    )
}

pub fn matrix_scaled_axis<N: Number>(rotation: &Rotation3<Lifted<N>>) -> Vector<N> {
    let (m, half) = (rotation.matrix(), Lifted::of(0.5));
    let cos = (m.trace() - Lifted::of(1.0)) * half;
    if cos.value() <= NEARLY_ONE {
        return rotation.scaled_axis();
    }
    angle_along(&(Vector3::new(m.m32 - m.m23, m.m13 - m.m31, m.m21 - m.m12) * half), cos)
}

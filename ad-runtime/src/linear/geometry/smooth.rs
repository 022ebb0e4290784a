//! Maps that nalgebra computes by a branch at the identity, which would give a zero derivative there.
//!
//! A map that jumps takes the user's float type `T`, because the derivative has to be that of the
//! side on which rounding in that type has put the value.

use crate::formula::{Length, Lifted, angle_per_length, cos_and_sinc};
use crate::linear::Float;
use crate::number::{Number, with_value};
use nalgebra::{
    Matrix3, Quaternion, Rotation3, SVector, Unit, UnitComplex, UnitQuaternion, Vector3,
};

type Vector<N> = Vector3<Lifted<N>>;
type Versor<N> = UnitQuaternion<Lifted<N>>;

/// Above this cosine, nalgebra's own formulas lose the digits of their derivatives.
const NEARLY_ONE: f64 = 0.9999;

/// `exp` of a pure quaternion.
pub fn exp<N: Number>(v: &Vector<N>) -> Quaternion<Lifted<N>> {
    let (cos, sinc) = cos_and_sinc(v.norm_squared());
    Quaternion::from_parts(cos, v * sinc)
}

/// The direction of `v`, times the angle `atan2(|v|, w)`.
pub fn angle_along<N: Number, const D: usize>(
    v: &SVector<Lifted<N>, D>,
    w: Lifted<N>,
) -> SVector<Lifted<N>, D> {
    v * angle_per_length(v.norm_squared(), w)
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

/// The rotation that is nearest to `m`. nalgebra's search stops where the value is right, which its
/// derivatives need not be. From there, each step of Newton's method doubles the orders that are.
pub fn nearest_rotation<T: Float, N: Number>(m: &Matrix3<Lifted<N>>) -> Rotation3<Lifted<N>> {
    let found = Rotation3::<T>::from_matrix(&m.map(plain));
    let start =
        Rotation3::from_matrix_unchecked(found.matrix().map(|entry| Lifted::of(entry.number())));
    (0..3).fold(start, |rotation, _| {
        let rest = rotation.matrix().transpose() * m;
        let (skew, stretch) =
            (rest - rest.transpose(), (rest + rest.transpose()) * Lifted::of(0.5));
        let curvature = Matrix3::identity() * stretch.trace() - stretch;
        let inverse = curvature.try_inverse().unwrap_or(Matrix3::repeat(Lifted::of(f64::NAN)));
        let turn = inverse * Vector3::new(skew.m32, skew.m13, skew.m21);
        rotation * from_scaled_axis(&turn).to_rotation_matrix()
    })
}

fn plain<T: Float, N: Number>(number: Lifted<N>) -> T {
    T::__ad_literal(number.value() as f32, number.value())
}

/// `q` or its negative, whichever is on the side of `guide`.
fn towards<T: Float, N: Number>(q: &Versor<N>, guide: &Quaternion<T>) -> Versor<N> {
    let is_opposite = guide.coords.dot(&q.coords.map(plain)) < T::zero();
    if is_opposite { Unit::new_unchecked(-q.into_inner()) } else { *q }
}

/// nalgebra's skips `a` where `t` is 1, and with it a term of the derivative by `t`.
pub fn lerp<N: Number, const D: usize>(
    a: &SVector<Lifted<N>, D>,
    b: &SVector<Lifted<N>, D>,
    t: Lifted<N>,
) -> SVector<Lifted<N>, D> {
    a * (Lifted::of(1.0) - t) + b * t
}

pub fn slerp<T: Float, N: Number>(a: &Versor<N>, b: &Versor<N>, t: Lifted<N>) -> Versor<N> {
    let b = towards::<T, N>(b, &a.coords.map(plain).into());
    if a.dot(&b).value() > NEARLY_ONE {
        return a * power(&(a.inverse() * b), t);
    }
    let between = Unit::new_unchecked(a.coords).slerp(&Unit::new_unchecked(b.coords), t);
    Unit::new_unchecked(between.into_inner().into())
}

pub fn plane_slerp<T: Float, N: Number>(
    a: &UnitComplex<Lifted<N>>,
    b: &UnitComplex<Lifted<N>>,
    t: Lifted<N>,
) -> UnitComplex<Lifted<N>> {
    let [from, to] =
        [a, b].map(|z| UnitComplex::<T>::from_cos_sin_unchecked(plain(z.re), plain(z.im)));
    let angle = a.angle_to(b);
    a * UnitComplex::new((angle + Lifted::of(from.angle_to(&to).number() - angle.value())) * t)
}

pub fn from_matrix<T: Float, N: Number>(rotation: &Rotation3<Lifted<N>>) -> Versor<N> {
    let narrow = Rotation3::<T>::from_matrix_unchecked(rotation.matrix().map(plain));
    towards(&Versor::from_rotation_matrix(rotation), &UnitQuaternion::from_rotation_matrix(&narrow))
}

pub fn face_towards<T: Float, N: Number>(direction: &Vector<N>, up: &Vector<N>) -> Versor<N> {
    let guide = UnitQuaternion::<T>::face_towards(&direction.map(plain), &up.map(plain));
    towards(&Versor::face_towards(direction, up), &guide)
}

pub fn rotation_between<N: Number>(a: &Vector<N>, b: &Vector<N>) -> Versor<N> {
    let Some((a, b)) = a.try_normalize(Lifted::of(0.0)).zip(b.try_normalize(Lifted::of(0.0)))
    else {
        return Versor::identity();
    };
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

pub fn length<N: Number, const D: usize>(v: &SVector<Lifted<N>, D>) -> Length<N, D> {
    Length::of((*v).into(), || v.norm())
}

/// By the diagonals of the rhombus that the directions span, which keep their digits at 0 and at π.
pub fn angle_between<N: Number, const D: usize>(
    a: &SVector<Lifted<N>, D>,
    b: &SVector<Lifted<N>, D>,
) -> Length<N, D> {
    let Some((a, b)) = a.try_normalize(Lifted::of(0.0)).zip(b.try_normalize(Lifted::of(0.0)))
    else {
        return Length::Smooth(Lifted::of(0.0));
    };
    let (across, along) = (a - b, (a + b).norm());
    // Between opposite vectors the angle has a peak, and its slopes are zero.
    if along.value() == 0.0 {
        return Length::Smooth(Lifted::of(std::f64::consts::PI));
    }
    length(&(angle_along(&across, along) * Lifted::of(2.0)))
}

pub fn angle<N: Number>(q: &Versor<N>) -> Length<N, 3> {
    Length::of((q.imag() * Lifted::of(2.0)).into(), || q.angle())
}

/// How the angle and the axis of a matrix are found. nalgebra reads the angle from the trace and the
/// axis from the skew part, and near 0 and π the derivatives of those are rounding errors.
enum Turn<N> {
    /// The rotation vector, by a formula that agrees with nalgebra's on rotations.
    Whole(Vector<N>),
    /// The angle, by nalgebra's formula.
    Angle(Lifted<N>),
}

fn turn_of<T: Float, N: Number>(rotation: &Rotation3<Lifted<N>>) -> Turn<N> {
    let (m, one, half) = (rotation.matrix(), Lifted::of(1.0), Lifted::of(0.5));
    let (epsilon, values) = (T::default_epsilon().number(), m.map(Lifted::value));
    // No other formula agrees with nalgebra's on a matrix that has drifted by more than rounding.
    if (values.tr_mul(&values) - Matrix3::identity()).amax() > epsilon.powf(0.8) {
        return Turn::Angle(rotation.angle());
    }
    let cos = (m.trace() - one) * half;
    let skew = Vector3::new(m.m32 - m.m23, m.m13 - m.m31, m.m21 - m.m12) * half;
    let sin_squared = skew.map(Lifted::value).norm_squared();
    if cos.value() < 0.0 {
        return match sin_squared < epsilon.powf(0.25) {
            true => Turn::Whole(scaled_axis(&Versor::from_rotation_matrix(rotation))),
            false => Turn::Angle(rotation.angle()),
        };
    }
    if sin_squared < epsilon.powf(0.4) {
        return Turn::Whole(angle_along(&skew, cos));
    }
    // The skew part has the digits that `1 - cos` has lost.
    let versine = Lifted(with_value((one - cos).0, sin_squared / (1.0 + cos.value())));
    Turn::Angle((versine * half).sqrt().asin() * Lifted::of(2.0))
}

pub fn matrix_angle<T: Float, N: Number>(rotation: &Rotation3<Lifted<N>>) -> Length<N, 3> {
    match turn_of::<T, N>(rotation) {
        Turn::Whole(vector) => length(&vector),
        Turn::Angle(angle) => Length::Smooth(angle),
    }
}

pub fn matrix_axis<T: Float, N: Number>(
    rotation: &Rotation3<Lifted<N>>,
) -> Option<Unit<Vector<N>>> {
    match turn_of::<T, N>(rotation) {
        Turn::Whole(vector) => Unit::try_new(vector, Lifted::of(0.0)),
        Turn::Angle(_) => rotation.axis(),
    }
}

pub fn matrix_scaled_axis<T: Float, N: Number>(rotation: &Rotation3<Lifted<N>>) -> Vector<N> {
    match turn_of::<T, N>(rotation) {
        Turn::Whole(vector) => vector,
        Turn::Angle(angle) => rotation.axis().map_or(Vector::zeros(), |axis| *axis * angle),
    }
}

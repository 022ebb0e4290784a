//! Quaternions and Euler angles. glam takes a quaternion to have unit length, and its derivatives off
//! that sphere follow from the formulas that it uses.

use super::{Matrix, Vector, c, operators};
use crate::formula::{Length, Lifted, angle_per_length, cos_and_sinc};
use crate::number::Number;
use glam::EulerRot;
use std::array::from_fn;
use std::f64::consts::PI;
use std::ops::Neg;

/// The real part comes last.
#[derive(Clone, Copy)]
pub struct Quaternion<N>(pub Vector<N, 4>);

type Space<N> = Vector<N, 3>;

operators! {
    [] Quaternion<N>, Self => Self: Add add |a, b| Quaternion(a.0 + b.0);
    [] Quaternion<N>, Self => Self: Sub sub |a, b| Quaternion(a.0 - b.0);
    [] Quaternion<N>, Lifted<N> => Self: Mul mul |a, b| Quaternion(a.0 * b);
    [] Quaternion<N>, Lifted<N> => Self: Div div |a, b| Quaternion(a.0 / b);
    [] Quaternion<N>, Self => Self: Mul mul |a, b| {
        let ((u, s), (v, t)) = (a.parts(), b.parts());
        Quaternion::new(v * s + u * t + u.cross(v), s * t - u.dot(v))
    };
    [] Quaternion<N>, Space<N> => Space<N>: Mul mul |q, v| {
        let (u, w) = q.parts();
        v * (w * w - u.dot(u)) + (u * u.dot(v) + u.cross(v) * w) * c(2.0)
    };
}

impl<N: Number> Neg for Quaternion<N> {
    type Output = Self;

    fn neg(self) -> Self {
        Quaternion(-self.0)
    }
}

impl<N: Number> Quaternion<N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(imaginary: Space<N>, real: Lifted<N>) -> Self {
        Quaternion(imaginary.resized(real))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn parts(self) -> (Space<N>, Lifted<N>) {
        (self.0.resized(c(0.0)), self.0.0[3])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conjugate(self) -> Self {
        Self::new(-self.parts().0, self.parts().1)
    }

    pub fn normalize(self) -> Self {
        Quaternion(self.0.normalize())
    }

    pub fn from_axis_angle(axis: Space<N>, angle: Lifted<N>) -> Self {
        let half = angle * c(0.5);
        Self::new(axis * half.sin(), half.cos())
    }

    pub fn from_scaled_axis(v: Space<N>) -> Self {
        let half = v * c(0.5);
        let (cos, sinc) = cos_and_sinc(half.dot(half));
        Self::new(half * sinc, cos)
    }

    pub fn to_scaled_axis(self) -> Space<N> {
        let (v, w) = self.parts();
        v * (angle_per_length(v.dot(v), w) * c(2.0))
    }

    /// Without a turn there is no axis, and the angle is a length at the origin.
    pub fn to_axis_angle(self) -> (Space<N>, Length<N, 3>) {
        let (v, w) = self.parts();
        match v.norm() {
            length if length.value() >= 1e-8 => {
                (v / length, Length::Smooth(length.atan2(w) * c(2.0)))
            }
            _ if w.value() > 0.0 => (Vector::axis(0), self.to_scaled_axis().length()),
            _ => (Vector::axis(0), Length::Smooth(c(0.0))),
        }
    }

    /// The shortest turn between unit vectors, or else half a turn about the `fallback`.
    pub fn from_arc(from: Space<N>, to: Space<N>, fallback: Option<Space<N>>) -> Self {
        fallback.map_or_else(
            || Self::new(from.cross(to), c(1.0) + from.dot(to)).normalize(),
            |axis| Self::from_axis_angle(axis, c(PI)),
        )
    }

    /// By Day's method, which starts from a part that is at least a half.
    pub fn from_matrix(m: Matrix<N, 3>) -> Self {
        let diagonal: [_; 3] = from_fn(|i| m.at(i, i));
        let [x, y, z] = diagonal.map(Lifted::value);
        let pivot = if z <= 0.0 { usize::from(y > x) } else { 2 + usize::from(x + y > 0.0) };
        let trace = diagonal[0] + diagonal[1] + diagonal[2];
        let skew = |i: usize| m.at((i + 2) % 3, (i + 1) % 3) - m.at((i + 1) % 3, (i + 2) % 3);
        // Four times the products of the pivot with each part.
        let products = Vector::from_fn(|i| match (i, pivot) {
            (3, 3) => c(1.0) + trace,
            (3, other) | (other, 3) => skew(other),
            _ if i == pivot => c(1.0) + diagonal[i] * c(2.0) - trace,
            _ => m.at(i, pivot) + m.at(pivot, i),
        });
        Quaternion(products * (c(0.5) / products.0[pivot].sqrt()))
    }

    pub fn to_matrix(self) -> Matrix<N, 3> {
        let (v, w) = self.parts();
        Matrix(from_fn(|j| {
            let across = v.cross(Vector::axis(j));
            Vector::axis(j) + (across * w + v.cross(across)) * c(2.0)
        }))
    }

    /// Within `epsilon.sqrt()` of equal rotations, the cosine has lost the digits of its slopes.
    pub fn angle_between(self, other: Self, epsilon: f64) -> Length<N, 4> {
        let cosine = self.0.dot(other.0);
        if cosine.value().abs() < 1.0 - epsilon.sqrt() {
            return Length::Smooth(cosine.abs().acos() * c(2.0));
        }
        (self.0.arc(other.0 * cosine.signum()) * c(2.0)).length()
    }

    /// glam normalises a straight line between rotations that are equal within `epsilon`. On the
    /// sphere the arc has the derivatives of their neighbours.
    pub fn slerp(self, other: Self, t: Lifted<N>, epsilon: f64) -> Self {
        let (a, b, cosine) = (self.0, other.0, self.0.dot(other.0));
        Quaternion(match cosine.value() {
            value if value > 1.0 + epsilon.sqrt() || value < epsilon - 1.0 => {
                a.lerp(b, t).normalize()
            }
            value if value > 1.0 - epsilon => a.along_arc(b, cosine, t).normalize(),
            _ => a.along_arc(b, cosine, t),
        })
    }

    pub fn from_euler(order: EulerRot, mut angles: [Lifted<N>; 3]) -> Self {
        let (axes, is_reversed) = intrinsic(order);
        if is_reversed {
            angles.reverse();
        }
        let [a, b, c] = from_fn(|i| Self::from_axis_angle(Vector::axis(axes[i]), angles[i]));
        a * b * c
    }
}

/// The axes of the intrinsic turns that an order stands for, and whether its angles come in reverse.
fn intrinsic(order: EulerRot) -> ([usize; 3], bool) {
    use EulerRot::*;
    const ORDERS: [(EulerRot, EulerRot, [usize; 3]); 12] = [
        (XYZ, ZYXEx, [0, 1, 2]),
        (XZY, YZXEx, [0, 2, 1]),
        (YXZ, ZXYEx, [1, 0, 2]),
        (YZX, XZYEx, [1, 2, 0]),
        (ZXY, YXZEx, [2, 0, 1]),
        (ZYX, XYZEx, [2, 1, 0]),
        (XYX, XYXEx, [0, 1, 0]),
        (XZX, XZXEx, [0, 2, 0]),
        (YXY, YXYEx, [1, 0, 1]),
        (YZY, YZYEx, [1, 2, 1]),
        (ZXZ, ZXZEx, [2, 0, 2]),
        (ZYZ, ZYZEx, [2, 1, 2]),
    ];
    let row =
        ORDERS.iter().find(|row| order == row.0 || order == row.1).expect("there are 24 orders");
    (row.2, order == row.1)
}

impl<N: Number> Matrix<N, 3> {
    /// It reads the entries that glam does. In gimbal lock the last intrinsic angle is zero.
    pub fn to_euler(self, order: EulerRot, epsilon: f64) -> (Lifted<N>, Lifted<N>, Lifted<N>) {
        let ([i, j, last], is_reversed) = intrinsic(order);
        let (k, m) = (3 - i - j, |row, column| self.at(row, column));
        let (spread, [first, second, third]) = if last == i {
            let sine = m(j, i).hypot(m(k, i));
            (sine, [m(j, i).atan2(m(k, i)), sine.atan2(m(i, i)), m(i, j).atan2(-m(i, k))])
        } else {
            let cosine = m(i, i).hypot(m(i, j));
            (cosine, [m(j, k).atan2(m(k, k)), (-m(i, k)).atan2(cosine), m(i, j).atan2(m(i, i))])
        };
        let is_locked = spread.value() <= 16.0 * epsilon;
        let angles = if is_locked {
            [(-m(k, j)).atan2(m(j, j)), second, c(0.0)]
        } else {
            [first, second, third]
        };
        let [a, b, c] = angles.map(|angle| if j == (i + 1) % 3 { -angle } else { angle });
        if is_reversed { (c, b, a) } else { (a, b, c) }
    }
}

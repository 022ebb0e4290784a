//! Vectors.

use super::{Quaternion, c, operators};
use crate::array::{tabulated, unrolled};
use crate::formula::{Length, Lifted, angle_per_length};
use crate::number::Number;
use crate::real::Primitive;
use std::f64::consts::PI;
use std::ops::Neg;

#[derive(Clone, Copy)]
pub struct Vector<N, const D: usize>(pub [Lifted<N>; D]);

macro_rules! pointwise {
    ($($trait:ident $method:ident),*) => {$(
        operators! {
            [const D: usize] Vector<N, D>, Self => Self: $trait $method |a, b| a.zip(b, Lifted::$method);
            [const D: usize] Vector<N, D>, Lifted<N> => Self: $trait $method |a, b| a.map(|entry| entry.$method(b));
            [const D: usize] Lifted<N>, Vector<N, D> => Vector<N, D>: $trait $method |a, b| b.map(|entry| a.$method(entry));
        }
    )*};
}
pointwise!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl<N: Number, const D: usize> Neg for Vector<N, D> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        self.map(Lifted::neg)
    }
}

impl<N: Number, const D: usize> Vector<N, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_fn(entry: impl FnMut(usize) -> Lifted<N>) -> Self {
        Vector(tabulated(entry))
    }

    #[inline]
    pub fn axis(index: usize) -> Self {
        Self::from_fn(|other| c(f64::from(other == index)))
    }

    /// The values, with which a formula asks glam for the branch that it takes.
    pub fn plain<F: Primitive>(self) -> [F; D] {
        self.0.map(|entry| F::__ad_literal(entry.value() as f32, entry.value()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn map(self, change: impl Fn(Lifted<N>) -> Lifted<N>) -> Self {
        Self::from_fn(|i| change(self.0[i]))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zip(self, other: Self, combine: impl Fn(Lifted<N>, Lifted<N>) -> Lifted<N>) -> Self {
        Self::from_fn(|i| combine(self.0[i], other.0[i]))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reduce(self, combine: impl Fn(Lifted<N>, Lifted<N>) -> Lifted<N>) -> Lifted<N> {
        let mut total = self.0[0];
        unrolled!([(); D], |i| total = if i > 0 { combine(total, self.0[i]) } else { total });
        total
    }

    /// Cut, or padded with `filler`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resized<const E: usize>(self, filler: Lifted<N>) -> Vector<N, E> {
        Vector::from_fn(|i| self.0.get(i).copied().unwrap_or(filler))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dot(self, other: Self) -> Lifted<N> {
        (self * other).reduce(|a, b| a + b)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn norm(self) -> Lifted<N> {
        self.dot(self).sqrt()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(self) -> Length<N, D> {
        Length::of(self.0, || self.norm())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn normalize(self) -> Self {
        self / self.norm()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lerp(self, other: Self, t: Lifted<N>) -> Self {
        self * (c(1.0) - t) + other * t
    }

    pub fn project_onto(self, other: Self) -> Self {
        other * (self.dot(other) / other.dot(other))
    }

    /// The upper bound wins where the bounds cross.
    pub fn clamp(self, low: Self, high: Self) -> Self {
        Self::from_fn(|i| {
            let [x, low, high] = [self.0[i], low.0[i], high.0[i]];
            if low <= high { x.clamp(low, high) } else { high }
        })
    }

    pub fn saturate(self) -> Self {
        self.map(|entry| entry.clamp(c(0.0), c(1.0)))
    }

    pub fn clamp_length(self, least: Lifted<N>, most: Lifted<N>) -> Self {
        match self.dot(self) {
            square if square < least * least => self.normalize() * least,
            square if square > most * most => self.normalize() * most,
            _ => self,
        }
    }

    pub fn move_towards(self, target: Self, step: Lifted<N>) -> Self {
        let distance = (target - self).norm();
        let arrives = distance <= step || distance.value() <= 1e-4;
        if arrives { target } else { self + (target - self) * (step / distance) }
    }

    pub fn refract(self, normal: Self, ratio: Lifted<N>) -> Self {
        let cosine = self.dot(normal);
        let square = c(1.0) - ratio * ratio * (c(1.0) - cosine * cosine);
        if square.value() < 0.0 {
            return self.map(|_| c(0.0));
        }
        self * ratio - normal * (ratio * cosine + square.sqrt())
    }

    /// A vector whose length is the angle between two. The diagonals of the rhombus that the
    /// directions span keep their digits where the cosine does not.
    pub fn arc(self, other: Self) -> Self {
        let (a, b) = (self.normalize(), other.normalize());
        let (across, along) = (a - b, (a + b).norm());
        // Between opposite vectors the angle has a peak, and its slopes are zero.
        if along.value() == 0.0 {
            return Self::axis(0) * c(PI);
        }
        across * (angle_per_length(across.dot(across), along) * c(2.0))
    }

    /// Turned in the plane of two axes, from the first towards the second.
    pub fn turned(mut self, [i, j]: [usize; 2], angle: Lifted<N>) -> Self {
        let (sin, cos, a, b) = (angle.sin(), angle.cos(), self.0[i], self.0[j]);
        (self.0[i], self.0[j]) = (a * cos - b * sin, a * sin + b * cos);
        self
    }

    /// The point of the arc between two unit vectors, whose dot product is `cosine`.
    pub fn along_arc(self, other: Self, cosine: Lifted<N>, t: Lifted<N>) -> Self {
        self * sine_ratio(c(1.0) - t, cosine) + other * sine_ratio(t, cosine)
    }
}

/// `sin tθ / sin θ`. Near zero it is a hypergeometric series in `sin² θ/2`.
fn sine_ratio<N: Number>(t: Lifted<N>, cosine: Lifted<N>) -> Lifted<N> {
    let haversine = (c(1.0) - cosine) * c(0.5);
    if haversine.value() * (1.0 + t.value().powi(2)) > 0.01 {
        return (t * cosine.acos()).sin() / cosine.acos().sin();
    }
    t * (1..=12)
        .rev()
        .map(f64::from)
        .fold(c(1.0), |rest, k| c(1.0) + rest * haversine * (c(k * k) - t * t) / c(k * (k + 0.5)))
}

impl<N: Number> Vector<N, 2> {
    pub fn from_angle(angle: Lifted<N>) -> Self {
        Vector([angle.cos(), angle.sin()])
    }

    pub fn perp(self) -> Self {
        Vector([-self.0[1], self.0[0]])
    }

    pub fn angle_to(self, other: Self) -> Lifted<N> {
        self.perp().dot(other).atan2(self.dot(other))
    }

    pub fn rotate_towards(self, target: Self, most: Lifted<N>) -> Self {
        let angle = self.angle_to(target);
        let sign = angle.signum();
        self.turned([0, 1], most.clamp(angle * sign - c(PI), angle * sign) * sign)
    }
}

impl<N: Number> Vector<N, 3> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::from_fn(|i| {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            self.0[j] * other.0[k] - self.0[k] * other.0[j]
        })
    }

    pub fn any_orthogonal(self) -> Self {
        let [x, y, _] = self.0;
        self.cross(Self::axis(usize::from(x.value().abs() > y.value().abs())))
    }

    /// The basis of Duff and others, for a unit vector.
    pub fn any_orthonormal_pair(self) -> (Self, Self) {
        let ([x, y, z], sign) = (self.0, c(self.0[2].value().signum()));
        let bend = Vector([x / (sign + z), y / (sign + z), c(1.0)]);
        (Self::axis(0) - bend * (sign * x), Self::axis(1) * sign - bend * y)
    }

    /// It turns the direction and interpolates the length, but between nearly parallel vectors.
    pub fn slerp(self, other: Self, t: Lifted<N>) -> Self {
        let (a, b) = (self.normalize(), other.normalize());
        let direction = match a.dot(b) {
            cosine if cosine.value() >= 1.0 - 3e-7 => return self.lerp(other, t),
            cosine if cosine.value() > 3e-7 - 1.0 => a.along_arc(b, cosine, t),
            _ => Quaternion::from_axis_angle(self.any_orthogonal().normalize(), t * c(PI)) * a,
        };
        direction * (self.norm() + (other.norm() - self.norm()) * t)
    }
}

//! The formulas of directions and rotations, on flat shadows.

use super::lifted::{Quaternion, Vector};
use crate::array::tabulated;
use crate::formula::Lifted;
use crate::number::Number;
use crate::small::{AxisAngle, Formula, Numbers, across, direction};
use std::marker::PhantomData;

#[derive(Clone, Copy)]
pub struct InverseLength;

impl<const D: usize> Formula<D, 0, 1> for InverseLength {
    #[inline]
    fn run<N: Number>(parts: Numbers<N, D>, []: Numbers<N, 0>) -> Numbers<N, 1> {
        [Vector(parts).norm().recip()]
    }
}

/// A vector type, whose precision decides which lengths are too small or too large.
pub trait Directed<const D: usize>: Copy + 'static {
    fn has_direction(parts: [f64; D]) -> bool;
}

#[derive(Clone, Copy)]
pub struct DirectionOrZero<V>(PhantomData<V>);

impl<V: Directed<D>, const D: usize> Formula<D, 0, D> for DirectionOrZero<V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(parts: Numbers<N, D>, []: Numbers<N, 0>) -> Numbers<N, D> {
        if V::has_direction(parts.map(Lifted::value)) {
            direction(parts).0
        } else {
            [Lifted(N::ZERO); D]
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (parts, []): (Numbers<N, D>, Numbers<N, 0>),
        _: [bool; 2],
        bars: Numbers<N, D>,
    ) -> (Numbers<N, D>, Numbers<N, 0>) {
        if V::has_direction(parts.map(Lifted::value)) {
            (across(direction(parts), bars), [])
        } else {
            ([Lifted(N::ZERO); D], [])
        }
    }
}

/// The part of a vector along another, or else the `REST`.
#[derive(Clone, Copy)]
pub struct Projection<const REST: bool>;

impl<const REST: bool, const D: usize> Formula<D, D, D> for Projection<REST> {
    #[inline]
    fn run<N: Number>(a: Numbers<N, D>, b: Numbers<N, D>) -> Numbers<N, D> {
        let along = Vector(a).project_onto(Vector(b));
        if REST { (Vector(a) - along).0 } else { along.0 }
    }
}

/// A quaternion times a vector.
#[derive(Clone, Copy)]
pub struct Rotated;

impl Formula<4, 3, 3> for Rotated {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(q: Numbers<N, 4>, v: Numbers<N, 3>) -> Numbers<N, 3> {
        (Quaternion(Vector(q)) * Vector(v)).0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (q, v): (Numbers<N, 4>, Numbers<N, 3>),
        _: [bool; 2],
        bars: Numbers<N, 3>,
    ) -> (Numbers<N, 4>, Numbers<N, 3>) {
        let (q, v, bars) = (Quaternion(Vector(q)), Vector(v), Vector(bars));
        let ((u, w), twice) = (q.parts(), bars + bars);
        let (along, across) = (v.dot(twice), v.cross(twice));
        let by_axis = twice * u.dot(v) + v * u.dot(twice) + across * w - u * along;
        (Quaternion::new(by_axis, w * along + u.dot(across)).0.0, (q.conjugate() * bars).0)
    }
}

/// The turn about one of the three axes.
#[derive(Clone, Copy)]
pub struct About<const AXIS: usize>;

impl<const AXIS: usize> Formula<1, 0, 4> for About<AXIS> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(angle: Numbers<N, 1>, []: Numbers<N, 0>) -> Numbers<N, 4> {
        AxisAngle::run(Vector::axis(AXIS).0, angle)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (angle, []): (Numbers<N, 1>, Numbers<N, 0>),
        _: [bool; 2],
        bars: Numbers<N, 4>,
    ) -> (Numbers<N, 1>, Numbers<N, 0>) {
        (AxisAngle::pull((Vector::axis(AXIS).0, angle), [false, true], bars).1, [])
    }
}

#[derive(Clone, Copy)]
pub struct ScaledAxis;

impl Formula<3, 0, 4> for ScaledAxis {
    #[inline]
    fn run<N: Number>(v: Numbers<N, 3>, []: Numbers<N, 0>) -> Numbers<N, 4> {
        Quaternion::from_scaled_axis(Vector(v)).0.0
    }
}

/// The matrix of a quaternion, by column, and then any translation.
#[derive(Clone, Copy)]
pub struct Placed;

impl<const SHIFT: usize, const ALL: usize> Formula<4, SHIFT, ALL> for Placed {
    #[inline]
    fn run<N: Number>(q: Numbers<N, 4>, shift: Numbers<N, SHIFT>) -> Numbers<N, ALL> {
        let matrix = Quaternion(Vector(q)).to_matrix();
        tabulated(|at| if at < 9 { matrix.at(at % 3, at / 3) } else { shift[at - 9] })
    }
}

//! Their tangents, fields and indices, and how formulas take and give them.

use crate::dispatch::{Both, HarmlessDeref, Indexed, IndexedMut, Probe, Step, default};
use crate::flag::{No, Yes};
use crate::formula::{Holds, Lift, Lifted, Output, Pass};
use crate::library::{Listed, Marker, are_in_order};
use crate::linear::Float;
use crate::linear::dense::widened;
use crate::mode::Mode;
use crate::number::Number;
use crate::real::Primitive;
use crate::rules::parts::gather;
use crate::shadow::{Cx, Link, Scalar as Slot, Source};
use crate::structure::{Class, Field, WHOLE, carriers, fields};
use crate::tangent::Tangent;
use crate::tangent::private::{Walker, WalkerMut};
use nalgebra::*;

carriers! {
    [T: Scalar, const D: usize] Point<T, D>,
    [T, const D: usize] Translation<T, D>,
    [T, const D: usize] Rotation<T, D>,
    [T] Quaternion<T>,
    [V] Unit<V>,
    [T, R, const D: usize] Isometry<T, R, D>,
}

#[diagnostic::do_not_recommend]
impl<T: Scalar, const D: usize> Listed for Point<T, D> {
    type Markers = Point<Marker, D>;

    #[inline]
    fn is_in_order(markers: Self::Markers) -> bool {
        are_in_order(&markers.coords)
    }
}

impl<T: Scalar, const D: usize> HarmlessDeref for Point<T, D> {}
impl<T, const D: usize> HarmlessDeref for Translation<T, D> {}
impl<T> HarmlessDeref for Quaternion<T> {}
impl<V> HarmlessDeref for Unit<V> {}

fields!([T: Scalar, const D: usize] Point<T, D>: coords WHOLE, x 0, y 1, z 2, w 3, a 4, b 5);
fields!([T, const D: usize] Translation<T, D>: vector WHOLE, x 0, y 1, z 2, w 3, a 4, b 5);
fields!([T] Quaternion<T>: coords WHOLE, i 0, j 1, k 2, w 3);
fields!([T, R, const D: usize] Isometry<T, R, D>: rotation 0, translation 1);

impl<V: Field<VARIANT, NAME>, const VARIANT: u64, const NAME: u64> Field<VARIANT, NAME>
    for Unit<V>
{
    const INDEX: usize = V::INDEX;
    type Key = V::Key;
    type Followed = V::Followed;
}

impl<V, U: ?Sized> Probe<Both<Unit<V>, U>, 1> {
    #[inline]
    pub fn pointer(&self) -> Step<Yes, Yes, Yes> {
        default()
    }
}

/// Rounding and steps leave a rotation matrix. This is the nearest one.
fn orthogonalise<T: Primitive, const D: usize>(rotation: &mut Rotation<T, D>) {
    let matrix = widened(rotation.matrix());
    // The factorisation would not converge.
    if !matrix.iter().all(|entry| entry.is_finite()) {
        return;
    }
    let SVD { u: Some(mut u), v_t: Some(v_t), .. } = matrix.svd(true, true) else {
        unreachable!("both sides were asked for")
    };
    // After a long step, the nearest orthogonal matrix may be a reflection.
    if (&u * &v_t).determinant() < 0.0 {
        u.column_mut(D - 1).neg_mut();
    }
    let nearest = (u * v_t).map(|entry| T::__ad_literal(entry as f32, entry));
    rotation.matrix_mut_unchecked().copy_from(&nearest);
}

const fn restores<W: WalkerMut>(_: &W) -> bool {
    W::RESTORES_INVARIANTS
}

/// `[generics] Wrapper => Inner, |this| &inner, &mut inner, restore?;`
macro_rules! wrappers {
    ($([$($generics:tt)*] $type:ty => $inner:ty, |$this:ident| $get:expr, $get_mut:expr $(, $restore:expr)?;)*) => {$(
        impl<$($generics)*> Tangent for $type where $inner: Tangent {
            type Tangent = <$inner as Tangent>::Tangent;
            type Active = <$inner as Tangent>::Active;

            fn zero_tangent(&self) -> Self::Tangent {
                let $this = self;
                <$inner>::zero_tangent($get)
            }

            fn walk(&self, walker: &mut impl Walker) {
                let $this = self;
                $(let _ = stringify!($restore); walker.constrained();)?
                <$inner>::walk($get, walker);
            }

            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                let $this = self;
                <$inner>::walk_mut($get_mut, walker);
                $(if restores(walker) { $restore; })?
            }
        }
    )*};
}

wrappers! {
    [T: Scalar, const D: usize] Point<T, D> => SVector<T, D>, |point| &point.coords, &mut point.coords;
    [T, const D: usize] Translation<T, D> => SVector<T, D>, |shift| &shift.vector, &mut shift.vector;
    [T: Primitive, const D: usize] Rotation<T, D> => SMatrix<T, D, D>,
        |rotation| rotation.matrix(), rotation.matrix_mut_unchecked(), orthogonalise(rotation);
    [V: Normed] Unit<V> => V, |unit| unit.as_ref(), unit.as_mut_unchecked(), unit.renormalize();
}

impl<T: Primitive> Tangent for Quaternion<T> {
    type Tangent = Self;
    type Active = Yes;

    fn zero_tangent(&self) -> Self {
        Quaternion { coords: self.coords.zero_tangent() }
    }

    fn walk(&self, walker: &mut impl Walker) {
        self.coords.walk(walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.coords.walk_mut(walker);
    }
}

/// The tangent of an isometry.
#[derive(crate::Tangent, Clone, Copy, Debug, PartialEq)]
#[tangent(self)]
pub struct IsometryTangent<R, V> {
    /// By the rotation's stored coordinates.
    pub rotation: R,
    /// By the translation's vector.
    pub translation: V,
}

impl<T: Float, R: Tangent<Active = Yes>, const D: usize> Tangent for Isometry<T, R, D> {
    type Tangent = IsometryTangent<R::Tangent, SVector<T, D>>;
    type Active = Yes;

    fn zero_tangent(&self) -> Self::Tangent {
        IsometryTangent {
            rotation: self.rotation.zero_tangent(),
            translation: self.translation.zero_tangent(),
        }
    }

    fn walk(&self, walker: &mut impl Walker) {
        walker.field(0, "rotation", &self.rotation);
        walker.field(1, "translation", &self.translation);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.rotation.walk_mut(walker);
        self.translation.walk_mut(walker);
    }
}

macro_rules! indexed {
    ($([$($generics:tt)*] $type:ty => $inner:ty, |$this:ident| $get:expr $(, $get_mut:expr)?;)*) => {$(
        impl<I, $($generics)*> Indexed<I> for $type where $inner: Indexed<I> {
            type Eventful = No;

            #[inline]
            fn element<'t, M: Mode>(&self, index: I, cx: Cx<'t, M>, whole: Source<'t, M>, class: Class)
                -> Source<'t, M> {
                let $this = self;
                <$inner>::element($get, index, cx, whole, class)
            }
        }

        indexed!(@write [$($generics)*] $type => $inner, |$this| $($get_mut)?);
    )*};
    (@write $generics:tt $type:ty => $inner:ty, |$this:ident|) => {};
    (@write [$($generics:tt)*] $type:ty => $inner:ty, |$this:ident| $get_mut:expr) => {
        impl<I, $($generics)*> IndexedMut<I> for $type where $inner: IndexedMut<I> {
            #[inline]
            fn element_mut<'t, M: Mode>(&mut self, index: I, cx: Cx<'t, M>, whole: Link<'t, M>) -> Link<'t, M> {
                let $this = self;
                <$inner>::element_mut($get_mut, index, cx, whole)
            }
        }
    };
}

indexed! {
    [T: Scalar, const D: usize] Point<T, D> => SVector<T, D>, |point| &point.coords, &mut point.coords;
    [T] Quaternion<T> => Vector4<T>, |quaternion| &quaternion.coords, &mut quaternion.coords;
    [T: Scalar, const D: usize] Rotation<T, D> => SMatrix<T, D, D>, |rotation| rotation.matrix();
    [T, R, C, S] Unit<Matrix<T, R, C, S>> => Matrix<T, R, C, S>, |unit| unit.as_ref();
}

/// `[generics] Wrapper, |this| &inner, wrap;` where the wrapper has an entry type.
macro_rules! lifted {
    ($([$($generics:tt)*] $name:ident<$($rest:ident),*>, |$this:ident| $get:expr, $wrap:expr;)*) => {$(
        impl<M: Mode, N: Holds<M::Sloped>, T: Primitive, $($generics)*> Lift<M, N> for $name<T, $($rest),*> {
            type Lifted = $name<Lifted<N>, $($rest),*>;

            #[inline]
            fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted {
                let $this = self;
                $wrap(at.lift($get, source))
            }
        }

        impl<M: Mode, N: Number, $($generics)*> Output<M, N> for $name<Lifted<N>, $($rest),*> {
            #[inline]
            fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
                let $this = self;
                Output::<M, N>::each($get, visit);
            }

            #[inline]
            fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Slot<M>]) -> Source<'t, M> {
                let $this = self;
                $get.arrange(cx, scalars)
            }
        }
    )*};
}

lifted! {
    [const D: usize] Point<D>, |point| &point.coords, Point::from;
    [const D: usize] Translation<D>, |shift| &shift.vector, Translation::from;
    [const D: usize] Rotation<D>, |rotation| rotation.matrix(), Rotation::from_matrix_unchecked;
    [] Quaternion<>, |quaternion| &quaternion.coords, Quaternion::from_vector;
}

impl<M: Mode, N: Holds<M::Sloped>, V: Lift<M, N>> Lift<M, N> for Unit<V> {
    type Lifted = Unit<V::Lifted>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted {
        Unit::new_unchecked(at.lift(self.as_ref(), source))
    }
}

impl<M: Mode, N: Number, V: Output<M, N>> Output<M, N> for Unit<V> {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        self.as_ref().each(visit);
    }

    #[inline]
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Slot<M>]) -> Source<'t, M> {
        self.as_ref().arrange(cx, scalars)
    }
}

impl<M: Mode, N: Holds<M::Sloped>, T: Primitive, R: Lift<M, N>, const D: usize> Lift<M, N>
    for Isometry<T, R, D>
{
    type Lifted = Isometry<Lifted<N>, R::Lifted, D>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted {
        Isometry {
            rotation: at.lift(&self.rotation, source.part(0)),
            translation: at.lift(&self.translation, source.part(1)),
        }
    }
}

impl<M: Mode, N: Number, R: Output<M, N>, const D: usize> Output<M, N>
    for Isometry<Lifted<N>, R, D>
{
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        self.rotation.each(visit);
        Output::<M, N>::each(&self.translation, visit);
    }

    #[inline]
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Slot<M>]) -> Source<'t, M> {
        gather(cx, [self.rotation.arrange(cx, scalars), self.translation.arrange(cx, scalars)])
    }
}

//! Casts, maps and changes in place.

use crate::formula::{Lifted, formula};
use crate::linear::Float;
use crate::linear::access::Making;
use crate::real::Primitive;
use crate::rules::parts::{constant, shared, store, taken};
use ad_macros::rules;
use nalgebra::*;
use simba::scalar::SupersetOf;

/// A cast between floats keeps the shadow.
macro_rules! casts {
    ($($rules:ident [$($generics:tt)*] $type:ident<$($rest:ident),*> where [$($clause:tt)*];)*) => {$(
        #[rules($rules)]
        impl<T: Float, $($generics)*> $type<T, $($rest),*> {
            fn cast<U>(self, [this]: Sources) -> $type<U, $($rest),*>
            where
                U: Primitive + Scalar,
                $($clause)*
            {
                (self.cast(), taken(this))
            }
        }
    )*};
}

casts! {
    PointCast [const D: usize] Point<D> where [Point<U, D>: SupersetOf<Point<T, D>>];
    TranslationCast [const D: usize] Translation<D> where [Translation<U, D>: SupersetOf<Translation<T, D>>];
    RotationCast [const D: usize] Rotation<D> where [Rotation<U, D>: SupersetOf<Rotation<T, D>>];
    QuaternionCast [] Quaternion<> where [U: SupersetOf<T>];
    UnitQuaternionCast [] UnitQuaternion<> where [U: SupersetOf<T>];
    UnitComplexCast [] UnitComplex<> where [UnitComplex<U>: SupersetOf<UnitComplex<T>>];
    PlaneIsometryCast [] Isometry2<> where [Isometry2<U>: SupersetOf<Isometry2<T>>];
    SpaceIsometryCast [] Isometry3<> where [Isometry3<U>: SupersetOf<Isometry3<T>>];
}

#[rules(PointMap)]
impl<T: Scalar, const D: usize> Point<T, D> {
    fn map<U: Scalar, F: FnMut(T) -> U>(&self, mut f: F, [this, _]: Sources) -> Point<U, D> {
        let mut new = Making::new(cx, D);
        let mapped =
            self.map(|entry| new.push(cx.invoke([shared(this.part(new.count))], || f(entry))));
        (mapped, new.finish())
    }
}

/// `fn name(this, arguments) = formula;` for methods that replace `self` and return nothing.
macro_rules! edits {
    ($($rules:ident [$($generics:tt)*] $owner:ty { $(
        fn $name:ident($this:ident $(, $argument:ident: $type:ty)*) = $formula:expr;
    )* })*) => {$(
        #[rules($rules)]
        impl<T: Float, $($generics)*> $owner {$(
            fn $name(&mut self, $($argument: $type,)* given: Sources) {
                let old = *self;
                let new = formula!(cx, given, |$this = old $(, $argument = $argument)*| $formula);
                self.$name($($argument),*);
                store(cx, given[0].shadow.link.last_slot(), new);
                constant(())
            }
        )*}
    )*};
}

edits! {
    QuaternionEdit [] Quaternion<T> {
        fn conjugate_mut(q) = q.conjugate();
    }
    UnitQuaternionEdit [] UnitQuaternion<T> {
        fn conjugate_mut(q) = q.conjugate();
        fn inverse_mut(q) = q.conjugate();
        fn renormalize_fast(q) = q.into_inner() * ((Lifted::of(3.0) - q.norm_squared()) * Lifted::of(0.5));
    }
    RotationEdit [const D: usize] Rotation<T, D> {
        fn inverse_mut(r) = r.inverse();
        fn transpose_mut(r) = r.inverse();
    }
    PlaneIsometryEdit [] Isometry2<T> {
        fn inverse_mut(m) = m.inverse();
        fn append_translation_mut(m, shift: &Translation2<T>) = shift * m;
        fn append_rotation_mut(m, turn: &UnitComplex<T>) = turn * m;
        fn append_rotation_wrt_center_mut(m, turn: &UnitComplex<T>) = Isometry::from_parts(m.translation, turn * m.rotation);
    }
    SpaceIsometryEdit [] Isometry3<T> {
        fn inverse_mut(m) = m.inverse();
        fn append_translation_mut(m, shift: &Translation3<T>) = shift * m;
        fn append_rotation_mut(m, turn: &UnitQuaternion<T>) = turn * m;
        fn append_rotation_wrt_center_mut(m, turn: &UnitQuaternion<T>) = Isometry::from_parts(m.translation, turn * m.rotation);
    }
}

/// Methods that restore unit length, and return the length that there was.
macro_rules! normalising {
    ($($rules:ident [$($generics:tt)*] $owner:ty: $name:ident, |$this:ident| $coordinates:expr;)*) => {$(
        #[rules($rules)]
        impl<T: Float, $($generics)*> $owner {
            fn $name(&mut self, [this]: Sources) -> T {
                let $this = &*self;
                let [new, norm] = cx.normalised($coordinates, this);
                store(cx, this.shadow.link.last_slot(), new);
                (self.$name(), norm)
            }
        }
    )*};
}

normalising! {
    QuaternionLength [] Quaternion<T>: normalize_mut, |q| &q.coords;
    UnitQuaternionLength [] UnitQuaternion<T>: renormalize, |q| &q.coords;
    UnitVectorLength [const D: usize] Unit<SVector<T, D>>: renormalize, |v| v.as_ref();
}

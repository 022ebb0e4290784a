//! The shapes that have no parts.

use super::{Layout, Shape, Size};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::shadow::{Adjoint, Cx, Link, Scalar, Slot, Source};
use crate::tape::{Empty, One};
use crate::typed::Foreseen;

/// `f32` or `f64`.
#[derive(Clone, Copy)]
pub struct Float;

/// An integer, a string, a skipped field and the like.
#[derive(Clone, Copy)]
pub struct Blank;

/// The erased shadow, which serves for a value of any type.
#[derive(Clone, Copy)]
pub struct Any;

/// The erased shadow of a value that has parts, and so is no float.
#[derive(Clone, Copy)]
pub struct Linked;

/// The same for a value that does not change, which knows where its parts are.
#[derive(Clone, Copy)]
pub struct Viewed;

/// One that a loop only reads, which also knows where the parts of its parts are.
#[derive(Clone, Copy)]
pub struct Pinned;

/// A variable whose shadow is in a slot on the tape.
#[derive(Clone, Copy)]
pub struct Home;

macro_rules! with_a_float {
    ($($shape:ident: $is_float:ident;)*) => {$(
        impl Shape for $shape {
            const LAYOUT: &'static Layout = &Layout::leaf(1);
            type Flat = $is_float;
            type IsFloat = $is_float;
            type IsViewed = No;
            type IsPinned = No;
            type Lent = Self;
            type Agreed = Self;
            type Item = Any;
            type Keeping = Foreseen;
            type After<S: Size> = S::Next;
            type Floats<T: Copy + 'static> = One<T>;
            type Sites<'t, M: Mode> = Adjoint<'t, M>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn find<'t, M: Mode>(source: Source<'t, M>) -> Adjoint<'t, M> {
                Adjoint(source.scalar)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn open<'t, M: Mode>(cx: Cx<'t, M>, slot: Option<Slot<'t, M>>) -> Adjoint<'t, M> {
                let Some(slot) = slot else { return Adjoint(None) };
                Adjoint(Some(cx.scalar_mut(slot)))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn allocate<'t, M: Mode>(_: Cx<'t, M>) -> (Link<'t, M>, Adjoint<'t, M>) {
                (Link::NONE, Adjoint(None))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each<'t, M: Mode>(
                site: Adjoint<'t, M>,
                start: usize,
                visit: &mut impl FnMut(usize, &'t Scalar<M>),
            ) {
                if let Some(scalar) = site.0 {
                    visit(start, scalar);
                }
            }
        }
    )*};
}

macro_rules! without_floats {
    ($($shape:ident: $flat:ident, $item:ident, $is_viewed:ident, $is_pinned:ident, $is_home:literal;)*) => {$(
        impl Shape for $shape {
            const LAYOUT: &'static Layout = &Layout::leaf(0);
            const IS_HOME: bool = $is_home;
            type Flat = $flat;
            type IsFloat = No;
            type IsViewed = $is_viewed;
            type IsPinned = $is_pinned;
            type Lent = Self;
            type Agreed = Self;
            type Item = $item;
            type Keeping = Foreseen;
            type After<S: Size> = S;
            type Floats<T: Copy + 'static> = Empty<T>;
            type Sites<'t, M: Mode> = ();

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn find<'t, M: Mode>(_: Source<'t, M>) -> Self::Sites<'t, M> {}

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn open<'t, M: Mode>(_: Cx<'t, M>, _: Option<Slot<'t, M>>) -> Self::Sites<'t, M> {}

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn allocate<'t, M: Mode>(_: Cx<'t, M>) -> (Link<'t, M>, Self::Sites<'t, M>) {
                (Link::NONE, ())
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each<'t, M: Mode>(
                (): Self::Sites<'t, M>,
                _: usize,
                _: &mut impl FnMut(usize, &'t Scalar<M>),
            ) {
            }
        }
    )*};
}

with_a_float!(Float: Yes; Any: No;);
without_floats! {
    Blank: Yes, Blank, No, No, false;
    Linked: No, Any, No, No, false;
    Viewed: No, Any, Yes, No, false;
    Pinned: No, Any, Yes, Yes, false;
    Home: No, Any, No, No, true;
}

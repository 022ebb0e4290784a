//! Following a pattern through shadows, from the scrutinee to each binding.

use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::Pullback;
use crate::shadow::{Adjoint, Cx, Link, Shadow};
use crate::structure::Class;
use crate::tape::Mark;

/// One step from a scrutinee towards a binding.
#[derive(Clone, Copy)]
pub enum Path {
    /// A field or an element. `None` is a constant.
    Part(Option<usize>),
    /// The slice from this element on.
    Suffix(usize),
    /// A `&` or `&mut` pattern.
    Deref,
}

/// What the backward sweep needs of a binding.
#[derive(Clone, Copy)]
pub struct Bound<'t, M: Mode>(Adjoint<'t, M>, Mark, bool);

impl<'t, M: Mode> Pullback<'t, M, 1> for Bound<'t, M> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        let left_over = self.0.give(bar);
        cx.unwind(self.1);
        [if self.2 { left_over } else { M::Bar::ZERO }]
    }
}

/// How many parts a slice or tuple pattern has to match.
pub trait Arity {
    fn arity(&self) -> usize;
}

macro_rules! arities {
    ($([$($generics:tt)*] $type:ty, |$value:pat_param| $arity:expr;)*) => {$(
        impl<$($generics)*> Arity for $type {
            #[inline]
            fn arity(&self) -> usize {
                let $value = self;
                $arity
            }
        }
    )*};
}

arities! {
    [T] [T], |slice| slice.len();
    [T, const N: usize] [T; N], |_| N;
    [T: Arity + ?Sized] &T, |target| T::arity(target);
    [T: Arity + ?Sized] &mut T, |target| T::arity(target);
    [A] (A,), |_| 1;
    [A, B] (A, B), |_| 2;
    [A, B, C] (A, B, C), |_| 3;
    [A, B, C, D] (A, B, C, D), |_| 4;
    [A, B, C, D, E] (A, B, C, D, E), |_| 5;
    [A, B, C, D, E, F] (A, B, C, D, E, F), |_| 6;
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a binding of this class, which a pattern reaches along `path`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bind<T>(
        self,
        class: Class,
        value: &T,
        scrutinee: Shadow<'t, M>,
        path: &[Path],
    ) -> (Shadow<'t, M>, Bound<'t, M>) {
        let (mark, mut source, mut is_whole) = (self.mark(), scrutinee.source(), true);
        for (depth, step) in path.iter().enumerate() {
            if class == Class::Exclusive && source.shadow.link.is_exclusive() {
                let place = self.bind_mut(source.shadow.link, &path[depth..]);
                return (Shadow::linked(place), Bound(Adjoint(None), mark, false));
            }
            is_whole &= matches!(step, Path::Deref);
            source = match *step {
                Path::Part(index) if depth + 1 == path.len() => source.field_of(index, class),
                Path::Part(index) => source.field(index),
                Path::Suffix(start) => source.suffix(start),
                Path::Deref => source.resolved(),
            };
        }
        let (shadow, adjoint) = source.take(class, value);
        (shadow, Bound(adjoint, mark, is_whole))
    }

    fn bind_mut(self, place: Link<'t, M>, path: &[Path]) -> Link<'t, M> {
        self.exclusive(path.iter().fold(place, |place, step| match *step {
            Path::Part(index) => self.field_mut(place, index),
            Path::Suffix(start) => self.suffix_mut(place, start, 0),
            Path::Deref => place,
        }))
    }
}

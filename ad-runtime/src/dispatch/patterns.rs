//! Following a pattern through shadows, from the scrutinee to each binding.

use crate::mode::Mode;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Source};
use crate::structure::Class;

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
    /// The shadow of a binding of this class, which a pattern reaches along `path`. A `&mut` may
    /// leave events.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bind<T>(
        self,
        class: Class,
        value: &T,
        mut source: Source<'t, M>,
        path: &[Path],
    ) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        for (depth, step) in path.iter().enumerate() {
            if class == Class::Exclusive && source.shadow.link.is_exclusive() {
                return Source::linked(self.bind_mut(source.shadow.link, &path[depth..])).split();
            }
            source = match *step {
                Path::Part(index) if depth + 1 == path.len() => source.field_of(index, class),
                Path::Part(index) => source.field(index),
                Path::Suffix(start) => source.suffix(start),
                Path::Deref => source.resolved(),
            };
        }
        source.take(class, value)
    }

    fn bind_mut(self, place: Link<'t, M>, path: &[Path]) -> Link<'t, M> {
        self.exclusive(path.iter().fold(place, |place, step| match *step {
            Path::Part(index) => self.field_mut(place, index),
            Path::Suffix(start) => self.suffix_mut(place, start, 0),
            Path::Deref => place,
        }))
    }
}

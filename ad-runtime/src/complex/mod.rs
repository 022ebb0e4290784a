//! `num_complex::Complex`, which counts as the pair of its parts.

pub mod methods;
mod small;

use crate::flag::Yes;
use crate::formula::{
    Holds, Lift, Lifted, Output, Pass, block_of, combine, constructors, formula, terms,
};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::number::Number;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Mul};
use crate::rules::Accumulate;
use crate::rules::conversions::conversions;
use crate::rules::parts::{cloned, constant, gather};
use crate::shadow::{Cx, Scalar, Source};
use crate::structure::{carriers, fields};
use crate::tangent::Tangent;
use crate::tangent::private::{Walker, WalkerMut};
use num_complex::Complex;
use num_traits::{Float, Num, One, Zero};
use std::borrow::Borrow;
use std::iter::{Product, Sum};

carriers!([T] Complex<T>);
fields!([T] Complex<T>: re 0, im 1);

impl<T: Primitive> Tangent for Complex<T> {
    type Tangent = Self;
    type Active = Yes;

    fn zero_tangent(&self) -> Self {
        Complex::new(self.re.zero_tangent(), self.im.zero_tangent())
    }

    fn walk(&self, walker: &mut impl Walker) {
        walker.fields(2, T::IS_FLOAT);
        walker.field(0, "re", &self.re);
        walker.field(1, "im", &self.im);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.re.walk_mut(walker);
        self.im.walk_mut(walker);
    }
}

impl<M: Mode, N: Holds<M::Sloped>, T: Primitive> Lift<M, N> for Complex<T> {
    type Lifted = Complex<Lifted<N>>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted {
        Complex::new(at.lift(&self.re, source.part(0)), at.lift(&self.im, source.part(1)))
    }
}

impl<M: Mode, N: Number> Output<M, N> for Complex<Lifted<N>> {
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        visit(self.re);
        visit(self.im);
    }

    #[inline]
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        block_of(cx, scalars, 2)
    }
}

terms!([T] Complex<T>;);
terms!(@scaled [T] Complex<T>);

combine! {
    [T: Primitive] Complex<T>, Complex<T>: Add Sub Mul Div;
    [T: Primitive] Complex<T>, f64: Add Sub Mul Div Neg;
}

// num-complex has these for the primitive scalars alone.
combine!(@formula [T: Primitive] f64, Complex<T>, Add, |a, b| b + a);
combine!(@formula [T: Primitive] f64, Complex<T>, Sub, |a, b| -b + a);
combine!(@formula [T: Primitive] f64, Complex<T>, Mul, |a, b| b * a);
combine!(@formula [T: Primitive] f64, Complex<T>, Div, |a, b| b.inv() * a);

constructors! {
    [T] Complex<T> {
        fn new(re: T, im: T) -> Self = { |cx, parts| gather(cx, [parts[0], parts[1]]) };
    }
    [T: Primitive + Float] Complex<T> {
        fn from_polar(radius: T, angle: T) -> Self = formula { methods::polar(radius, angle) };
        fn cis(angle: T) -> Self = formula { methods::polar(One::one(), angle) };
    }
}

conversions! {
    [T: Primitive] T => Complex<T>, |cx, _, source| gather(cx, [source]);
    ['a, T: Primitive] &'a T => Complex<T>, |cx, _, source| gather(cx, [cloned::<T, M>(source)]);
}

macro_rules! accumulate {
    ($($operator:ident $trait:ident from $start:ident: $token:tt;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Primitive + Num, A: Borrow<Self>> Accumulate<$operator, A> for Complex<T>
        where
            Self: $trait<A>,
        {
            fn accumulate<'t, M: Mode>(
                cx: Cx<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, A>>,
            ) -> Pair<'t, M, Self> {
                pairs.fold(constant(Self::$start()), |(total, so_far), (item, source)| {
                    let item = item.borrow();
                    (total $token item, formula!(cx, |at| at.lift(&total, so_far) $token at.lift(item, source)))
                })
            }
        }
    )*};
}

accumulate! {
    Add Sum from zero: +;
    Mul Product from one: *;
}

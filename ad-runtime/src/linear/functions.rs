//! The exponential, the powers, the square root and the logarithm of a matrix.

use super::Field;
use super::dense::{Analytic, Node, Plain, widened};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::rules::parts::{constant, gather};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::*;

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a function of `a`, which has this value.
    pub(super) fn analytic(
        self,
        function: Analytic,
        a: &Node<'t, M>,
        value: Plain,
    ) -> Source<'t, M> {
        let [result] = self.by_rule(function, [a], [value]);
        result.source(self)
    }
}

#[rules(MatrixFunction)]
impl<T: Field, D: DimMin<D, Output = D>, S: Storage<T, D, D>> Matrix<T, D, D, S>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn exp(&self, [this]: Sources) -> OMatrix<T, D, D> {
        let value = self.clone_owned().exp();
        let source = cx.analytic(Analytic::Exp, &cx.node(self, this), widened(&value));
        (value, source)
    }

    fn pow(&self, exponent: u32, [this, _]: Sources) -> OMatrix<T, D, D> {
        let value = self.clone_owned().pow(exponent);
        let source = cx.analytic(Analytic::Power(exponent), &cx.node(self, this), widened(&value));
        (value, source)
    }
}

#[track_caller]
fn evaluate<T: Primitive, D: Dim>(
    function: Analytic,
    matrix: &Matrix<T, D, D, impl RawStorage<T, D, D>>,
) -> Option<OMatrix<T, D, D>>
where
    DefaultAllocator: Allocator<D, D>,
{
    assert!(matrix.is_square(), "a matrix of shape {:?} is not square", matrix.shape());
    let (result, (rows, columns)) = (function.of(&widened(matrix).into())?, matrix.shape_generic());
    let entries = result.value().iter().map(|&entry| T::__ad_literal(entry as f32, entry));
    Some(OMatrix::from_iterator_generic(rows, columns, entries))
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident: $function:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is `None` if the matrix has a real eigenvalue that is zero or negative. The matrix need not
        /// be symmetric, and the derivatives are right at repeated eigenvalues too.
        ///
        /// # Panics
        ///
        /// If the matrix is not square.
        #[track_caller]
        pub fn $name<T: Primitive, D: Dim, S: RawStorage<T, D, D>>(matrix: &Matrix<T, D, D, S>) -> Option<OMatrix<T, D, D>>
        where
            DefaultAllocator: Allocator<D, D>,
        {
            evaluate(Analytic::$function, matrix)
        }

        #[rules]
        fn $name<T: Primitive, D: Dim, S: RawStorage<T, D, D>>(matrix: &Matrix<T, D, D, S>, [given]: Sources) -> Option<OMatrix<T, D, D>>
        where
            DefaultAllocator: Allocator<D, D>,
        {
            $name(matrix).map_or(constant(None), |value| {
                let source = cx.analytic(Analytic::$function, &cx.node(matrix, given), widened(&value));
                (Some(value), gather(cx, [source]))
            })
        }
    )*};
}

functions! {
    /// The principal square root of a matrix.
    ///
    /// ```
    /// # use ad_runtime::{matrix_sqrt, prelude::*};
    /// # use nalgebra::Matrix2;
    /// let slopes = gradient!(|a: Matrix2<f64>| matrix_sqrt(&a).unwrap().m12, Matrix2::identity());
    /// assert!((slopes.m12 - 0.5).abs() < 1e-15);
    /// ```
    matrix_sqrt: Sqrt;
    /// The principal logarithm of a matrix.
    ///
    /// ```
    /// # use ad_runtime::{matrix_log, prelude::*};
    /// # use nalgebra::Matrix2;
    /// let slopes = gradient!(|a: Matrix2<f64>| matrix_log(&a).unwrap().m12, Matrix2::identity());
    /// assert!((slopes.m12 - 1.0).abs() < 1e-15);
    /// ```
    matrix_log: Log;
}

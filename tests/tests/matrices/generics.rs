//! Code that is generic over the float or the dimensions.

use crate::*;
use ad_tests::assert_within;
use nalgebra::allocator::Allocator;
use nalgebra::*;

#[differentiate]
fn likelihood<T: RealField + Copy>(m: &DMatrix<T>, v: &DVector<T>) -> T {
    let half: T = nalgebra::convert(0.5);
    let mut gram = m * m.transpose() * half + DMatrix::identity(3, 3);
    gram[(0, 0)] += v.norm();
    let factor = gram.clone().cholesky().unwrap();
    v.dot(&factor.solve(v)) + gram.determinant().ln() + m.singular_values()[0] * T::two_pi()
}

#[differentiate]
fn strain<T: RealField>(gradient: &Matrix3<T>) -> T {
    let strain =
        (gradient.transpose() * gradient - Matrix3::identity()) * T::from_f64(0.5).unwrap();
    strain.trace().powi(2) + strain.norm_squared() * strain[(0, 1)].clone()
}

#[differentiate]
fn quadratic<T: Real, const N: usize>(m: &SMatrix<T, N, N>, v: SVector<T, N>) -> T {
    let mut image = m * v;
    image += v.map(|entry| entry.sin()) * T::from_f64(0.5);
    image.dot(&v) + m.trace()
}

#[differentiate]
fn gain<const N: usize, const K: usize>(p: SMatrix<f64, N, N>, h: SMatrix<f64, K, N>) -> f64 {
    let innovation = h * p * h.transpose() + SMatrix::<f64, K, K>::identity();
    weigh(&(p * h.transpose() * innovation.try_inverse().unwrap())) + p.fixed_rows::<K>(1).sum()
}

#[differentiate]
fn step<T: RealField + Copy, D: Dim>(m: &OMatrix<T, D, D>, v: &OVector<T, D>) -> OVector<T, D>
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    let (len, _) = v.shape_generic();
    let mut next = OVector::zeros_generic(len, Const::<1>);
    next += m * v;
    next.axpy(v[0], &m.column(1), T::one());
    let outer = OMatrix::from_fn_generic(len, len, |i, j| v[i] * v[j])
        + OMatrix::identity_generic(len, len);
    next.component_mul(v) + outer * v.normalize()
}

#[differentiate]
fn newton<D: DimMin<D, Output = D>>(m: OMatrix<f64, D, D>, v: &OVector<f64, D>) -> f64
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    m.determinant() * m.lu().solve(v).unwrap().norm()
}

cases! {
    fn over_the_float(x) {
        likelihood(&dense(x, 3, 4), &column(x, 3)) + 0.1 * strain(&square(x))
    }

    fn over_const_dimensions(x) {
        quadratic(&square(x), pair(x).1) + gain(square(x), Matrix2x3::from_row_slice(x))
    }

    fn over_dim(x) {
        weigh(&step(&square(x), &pair(x).0)) + weigh(&step(&dense(x, 2, 2), &column(x, 2)))
            + newton(regular(x, 3), &column(x, 3))
    }
}

#[test]
fn single_precision_agrees_with_double() {
    let (m, v) = (dense(&POINT, 3, 4), column(&POINT, 3));
    let want = gradient!(|(m, v)| likelihood(m, v), (&m, &v));
    let (m, v) = (m.cast::<f32>(), v.cast::<f32>());
    assert_eq!(gradient!(|v| v.clone().cast::<f64>().norm_squared(), &v), &v * 2.0);
    let (value, got) = value_and_gradient!(|(m, v)| likelihood(m, v), (&m, &v));
    assert_eq!(value.to_bits(), likelihood(&m, &v).to_bits());
    assert_within("by the matrix", &got.0.to_flat(), want.0.as_slice(), 1e-5);
    assert_within("by the vector", &got.1.to_flat(), want.1.as_slice(), 1e-5);
    let slope = jvp!(|v| likelihood(&m, v), &v, &DVector::repeat(3, 1.0)).1;
    assert_within("jvp", &[slope.into()], &[want.1.sum()], 1e-5);
}

#[test]
fn a_struct_with_two_generic_dimensions_has_a_tangent() {
    use nalgebra::allocator::Allocator;
    use nalgebra::{DefaultAllocator, DimName, OVector, U2, U3, Vector2, Vector3};

    #[derive(Tangent)]
    struct Filter<X: DimName, Z: DimName>
    where
        DefaultAllocator: Allocator<X> + Allocator<Z>,
    {
        state: OVector<f64, X>,
        reading: OVector<f64, Z>,
    }
    let filter = Filter { state: Vector3::new(1.0, 2.0, 3.0), reading: Vector2::new(4.0, 5.0) };
    let slopes = gradient!(|filter: &Filter<U3, U2>| filter.state.y * filter.reading.x, &filter);
    assert_eq!((slopes.state.y, slopes.reading.x, slopes.state.x), (4.0, 2.0, 0.0));
}

#[test]
fn inverses_with_and_without_the_heap() {
    #[differentiate]
    fn weighed_inverse(x: &[f64], rows: usize) -> f64 {
        let matrix = nalgebra::DMatrix::from_fn(rows, rows, |i, j| {
            if i == j { 4.0 + x[0] } else { x[1] * (x[2] * (i + 2 * j) as f64).sin() }
        });
        let inverse = matrix.try_inverse().unwrap();
        inverse[(0, 1)] * inverse[(rows - 1, 0)] + inverse.trace()
    }
    for rows in [2, 6, 7] {
        ad_tests::check!(|x| weighed_inverse(x, rows), [0.3, 0.5, 0.9]);
    }
}

#[test]
fn a_path_tells_two_float_traits_apart() {
    use num_traits::Float;

    #[differentiate]
    fn mixed<T: Float + RealField>(a: T, b: T) -> T {
        let (sine, cosine) = Float::sin_cos(b);
        Float::powi(a - sine, 2) + ComplexField::sqrt(a) * <T as Float>::exp(cosine)
    }
    ad_tests::check!(|x| mixed(x[0], x[1]), [0.7, -1.4]);
}

#[test]
fn a_field_that_is_its_own_real_field() {
    #[differentiate]
    fn size<T: ComplexField<RealField = T> + Copy>(m: &Matrix2<T>) -> T {
        m.determinant() * m[0].sqrt() + m.norm()
    }
    ad_tests::check!(|x| size(&Matrix2::new(x[0], x[1], x[2], x[3])), [0.7, -1.4, 0.9, 2.1]);
}

#[test]
fn closed_operators_as_bounds() {
    #[differentiate]
    fn grown<T: Copy, V: Copy + ClosedAddAssign + ClosedMulAssign<T>>(state: V, rate: T) -> V {
        let mut next = state + state * rate;
        next *= rate;
        next
    }
    ad_tests::check!(
        |x| grown(Vector2::new(x[0], x[1]), x[2]).y * grown(x[0], x[2]),
        [0.7, -1.4, 0.9]
    );
}

#[test]
fn a_size_that_only_the_result_tells() {
    #[differentiate]
    fn scaled<const N: usize>(v: &SVector<f64, N>) -> SVector<f64, N> {
        let mut out = SVector::zeros();
        for i in 0..N {
            out[i] = v[i] * v[0];
        }
        out
    }
    ad_tests::check!(|x| scaled(&Vector2::new(x[0], x[1])).sum(), [0.7, -1.4]);
}

//! Eigenvalues, singular values and pseudo-inverses.

use crate::*;
use ad_tests::{assert_close, assert_within, check, difference_gradient, direction};
use nalgebra::*;

cases! {
    fn eigen(x) {
        let eigen = dominant(x, 4).symmetric_eigen();
        weigh(&eigen.eigenvalues) + weigh(&eigen.eigenvectors) + weigh(&eigen.recompose())
            + weigh(&dominant(x, 5).view((1, 1), (3, 3)).symmetric_eigenvalues())
    }

    fn static_spectra(x) {
        let SymmetricEigen { eigenvalues, eigenvectors } = SymmetricEigen::new(square(x));
        let (svd, small) = (square(x).svd(true, true), Matrix2::from_row_slice(&x[..4]).svd(true, true));
        weigh(&eigenvalues) * weigh(&eigenvectors) + weigh(&svd.singular_values)
            + weigh(&(svd.u.unwrap() * svd.v_t.unwrap())) + weigh(&(small.u.unwrap() * small.v_t.unwrap()))
    }

    fn edited_eigenvalues(x) {
        let mut eigen = dominant(x, 3).symmetric_eigen();
        eigen.eigenvalues.apply(|value| *value = value.ln());
        eigen.eigenvalues[0] = 0.0;
        let logarithm = eigen.recompose();
        eigen.eigenvectors[(0, 1)] *= x[0];
        weigh(&logarithm) + weigh(&eigen.recompose())
    }

    fn svd(x) {
        let mut total = 0.0;
        for (rows, columns) in [(3, 3), (5, 3), (2, 4)] {
            let m = dominant(x, 5).view((0, 0), (rows, columns)).into_owned();
            let svd = SVD::new(m.clone(), true, true);
            total += weigh(svd.u.as_ref().unwrap()) * weigh(svd.v_t.as_ref().unwrap());
            total += weigh(&svd.singular_values) * weigh(&m.singular_values());
            total += weigh(&svd.solve(&dense(x, rows, 2), 1e-9).unwrap());
            total += weigh(&svd.clone().recompose().unwrap()) + weigh(&svd.pseudo_inverse(1e-9).unwrap());
            total += weigh(&m.clone().svd(true, false).u.unwrap()) + weigh(&m.clone().svd(false, true).v_t.unwrap());
            total += m.svd(false, false).recompose().map_or(x[0], |whole| whole[0]);
        }
        total
    }

    fn edited_svd(x) {
        let original = dominant(x, 4).columns(0, 3).svd(true, true);
        let (mut cut, mut scaled, mut replaced) = (original.clone(), original.clone(), original.clone());
        cut.singular_values[2] = 0.0;
        if let Some(u) = &mut scaled.u {
            u.column_mut(1).scale_mut(x[0]);
        }
        replaced.v_t = Some(dense(x, 3, 3));
        let mut total = 0.0;
        for svd in [cut, scaled, replaced, original] {
            total += weigh(&svd.solve(&column(x, 4), 1e-9).unwrap());
            total += weigh(&svd.clone().pseudo_inverse(1e-9).unwrap()) + weigh(&svd.recompose().unwrap());
        }
        total
    }
}

/// A matrix with these singular values, in no special position.
fn with_values(rows: usize, columns: usize, values: &[f64]) -> DMatrix<f64> {
    let (u, v) = (regular(&POINT, rows).qr().q(), dominant(&POINT, columns).qr().q());
    u * DMatrix::from_partial_diagonal(rows, columns, values) * v.transpose()
}

fn with_eigenvalues(values: [f64; 3]) -> Matrix3<f64> {
    let vectors = square(&POINT).qr().q();
    vectors * Matrix3::from_diagonal(&values.into()) * vectors.transpose()
}

/// Values up to 0.3 count as zero.
#[differentiate]
fn least_squares(m: &DMatrix<f64>) -> f64 {
    let solution = m.clone().svd(true, true).solve(&m.column(0).add_scalar(1.0), 0.3).unwrap();
    weigh(&solution) + weigh(&m.clone().pseudo_inverse(0.3).unwrap())
}

/// The same without an SVD. nalgebra's is too rough near repeated values for finite differences.
#[differentiate]
fn least_squares_by_iteration(m: &DMatrix<f64>) -> f64 {
    let (gram, one) = (m.tr_mul(m), DMatrix::identity(m.ncols(), m.ncols()));
    // Its eigenvalues are above a half where a value is kept, and each turn drives them to 0 or 1.
    let mut kept = &gram * (&gram + &one * 0.09).try_inverse().unwrap();
    for _ in 0..10 {
        kept = &kept * &kept * (&one * 3.0 - &kept * 2.0);
    }
    let inverse = (gram * &kept + one - &kept).try_inverse().unwrap() * kept * m.transpose();
    weigh(&(&inverse * m.column(0).add_scalar(1.0))) + weigh(&inverse)
}

#[test]
fn a_pseudo_inverse_is_smooth_whatever_values_repeat_or_are_dropped() {
    let derivatives = |is_iterated: bool, m: &DMatrix<f64>| {
        #[differentiate]
        fn either(is_iterated: bool, m: &DMatrix<f64>) -> f64 {
            if is_iterated { least_squares_by_iteration(m) } else { least_squares(m) }
        }
        let along = dense(&POINT, m.nrows(), m.ncols());
        let gradient = gradient!(|m| either(is_iterated, m), m);
        let curvature = hvp!(|m| either(is_iterated, m), m, &along);
        (jvp!(|m| either(is_iterated, m), m, &along), gradient, curvature).to_flat()
    };
    let regular = [[1.0, 1.0, 1.0], [2.0, 1.0, 0.1], [1.0, 1.0, 0.1], [2.0, 0.1, 0.1]];
    let deficient = [[2.0, 1.0, 0.0], [1.0, 1.0, 0.0], [2.0, 0.0, 0.0], [0.0; 3]];
    for (rows, columns) in [(3, 3), (5, 3), (3, 4)] {
        for values in regular.iter().chain(&deficient) {
            let diagonal = DMatrix::from_partial_diagonal(rows, columns, values);
            for m in [diagonal, with_values(rows, columns, values)] {
                let what = format!("{rows}x{columns} with {values:?}");
                assert_within(&what, &derivatives(false, &m), &derivatives(true, &m), 1e-9);
            }
        }
    }
}

#[test]
fn recomposing_is_smooth_at_repeated_values() {
    #[differentiate]
    fn round_trips(x: &[f64]) -> f64 {
        let m = DMatrix::from_column_slice(3, 3, x);
        weigh(&m.clone().symmetric_eigen().recompose())
            + weigh(&m.svd(true, true).recompose().unwrap())
    }
    let (identity, rounded) = (Matrix3::<f64>::identity(), with_eigenvalues([2.0, 2.0, 5.0]));
    check!(|x| round_trips(x), identity.as_slice(), rounded.as_slice(), [0.0; 9]);
}

#[test]
fn a_symmetric_function_of_repeated_values_has_its_gradient() {
    #[differentiate]
    fn energy(x: &[f64]) -> f64 {
        let m = DMatrix::from_column_slice(3, 3, x);
        m.symmetric_eigenvalues().map(f64::exp).sum() + m.singular_values().product()
    }
    for m in [Matrix3::identity(), with_eigenvalues([2.0, 2.0, 1.0])] {
        let (x, along) = (m.as_slice(), direction(9));
        let want = difference_gradient(energy, x);
        assert_within("gradient", &gradient!(energy, x), &want, 1e-7);
        let slope = want.iter().zip(&along).map(|(g, v)| g * v).sum();
        assert_within("jvp", &[jvp!(energy, x, &along).1], &[slope], 1e-7);
    }
}

#[test]
fn the_vectors_of_a_repeated_value_have_no_finite_derivative() {
    #[differentiate]
    fn root(m: Matrix3<f64>) -> f64 {
        let eigen = m.symmetric_eigen();
        let roots = Matrix3::from_diagonal(&eigen.eigenvalues.map(f64::sqrt));
        weigh(&(eigen.eigenvectors * roots * eigen.eigenvectors.transpose()))
    }
    #[differentiate]
    fn polar(m: Matrix3<f64>) -> f64 {
        let svd = m.svd(true, true);
        weigh(&svd.u.unwrap())
    }
    // Rounding splits the values of the second, by too little to tell their vectors apart.
    for m in [Matrix3::identity(), with_eigenvalues([2.0, 2.0, 5.0])] {
        let along = square(&POINT);
        assert!(!gradient!(root, m).sum().is_finite() && !jvp!(root, m, &along).1.is_finite());
        assert!(!gradient!(polar, m).sum().is_finite() && !jvp!(polar, m, &along).1.is_finite());
    }
}

#[test]
fn a_simple_value_keeps_the_derivative_of_its_vector() {
    #[differentiate]
    fn principal(x: &[f64]) -> f64 {
        let eigen = Matrix3::from_column_slice(x).symmetric_eigen();
        let axis = eigen.eigenvectors.column(eigen.eigenvalues.imax());
        weigh(&(axis * axis.transpose()))
    }
    for m in
        [Matrix3::from_diagonal(&Vector3::new(2.0, 5.0, 2.0)), with_eigenvalues([2.0, 2.0, 5.0])]
    {
        let x = m.as_slice();
        let gradient = gradient!(principal, x);
        assert_within("gradient", &gradient, &difference_gradient(principal, x), 1e-7);
        assert_close("jvp", &[jvp!(principal, x, &vec![1.0; 9]).1], &[gradient.iter().sum()]);
    }
}

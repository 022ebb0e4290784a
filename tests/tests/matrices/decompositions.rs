//! Solves, inverses, determinants, and the triangular factorisations.

use crate::*;
use ad_tests::{assert_close, check};
use nalgebra::*;

cases! {
    fn triangular_solves(x) {
        let (m, b) = (dominant(x, 4), dense(x, 4, 3));
        let (a, b) = (m.view((1, 1), (3, 3)), b.view((1, 0), (3, 2)));
        weigh(&a.solve_lower_triangular(&b).unwrap()) + weigh(&a.solve_upper_triangular(&b).unwrap())
            * weigh(&a.tr_solve_lower_triangular(&b).unwrap())
            + weigh(&a.tr_solve_upper_triangular(&b).unwrap())
    }

    fn inverses(x) {
        let m = regular(x, 5);
        weigh(&square(x).try_inverse().unwrap()) + weigh(&regular(x, 4).try_inverse().unwrap())
            + weigh(&m.view((0, 1), (2, 2)).try_inverse().unwrap())
            + weigh(&m.clone().lu().try_inverse().unwrap()) * weigh(&m.qr().try_inverse().unwrap())
    }

    fn failures_carry_nothing(x) {
        let singular = DMatrix::from_element(2, 2, x[0]) * 0.0;
        let b = column(x, 2);
        singular.clone().try_inverse().map_or(x[1], |inverse| inverse[0])
            * singular.clone().cholesky().map_or(x[2], |factor| factor.determinant())
            * singular.solve_lower_triangular(&b).map_or(x[3], |solution| solution[0])
            * singular.lu().solve(&b).unwrap_or(b)[1]
    }

    fn determinants(x) {
        let mut total = square(x).determinant();
        for len in 1..7 {
            let m = regular(x, len) / len as f64;
            total += m.determinant().sin() + m.lu().determinant().cos();
        }
        total + dense(x, 5, 5).view((1, 0), (4, 4)).determinant()
    }

    fn cholesky(x) {
        let (factor, mut b) = (dominant(x, 4).cholesky().unwrap(), dense(x, 5, 3));
        factor.solve_mut(&mut b.view_mut((1, 1), (4, 2)));
        weigh(&factor.l()) + weigh(&factor.solve(&column(x, 4))) + weigh(&factor.inverse()) + weigh(&b)
            + factor.ln_determinant() * factor.determinant().ln() + weigh(&factor.unpack())
    }

    fn lu(x) {
        let (lu, mut b) = (regular(x, 4).lu(), dense(x, 5, 3));
        assert!(lu.solve_mut(&mut b.view_mut((1, 1), (4, 2))));
        weigh(&lu.solve(&column(x, 4)).unwrap()) * weigh(&b)
    }

    fn rectangular_factors(x) {
        let mut total = 0.0;
        for (rows, columns) in [(3, 3), (5, 3), (2, 4)] {
            let m = regular(x, 5).view((0, 1), (rows, columns)).into_owned();
            let (lu, qr) = (LU::new(m.clone()), QR::new(m));
            total += weigh(&lu.l()) * weigh(&lu.u()) + weigh(&qr.q()) * weigh(&qr.r());
            let ((_, l, u), (q, r)) = (lu.unpack(), qr.clone().unpack());
            total += weigh(&l) + weigh(&u) + weigh(&q) + weigh(&r) * weigh(&qr.unpack_r());
        }
        total
    }

    fn static_factors(x) {
        let (m, (b, _)) = (square(x), pair(x));
        let gram = m * m.transpose() + Matrix3::identity();
        weigh(&m.lu().solve(&b).unwrap()) + weigh(&m.qr().solve(&b).unwrap())
            + weigh(&Cholesky::new(gram).unwrap().solve(&b))
    }

    fn one_side_is_constant(x) {
        let (fixed, ones) = (dominant(&POINT, 3), DVector::repeat(3, 1.0));
        let (m, b) = (dominant(x, 3), column(x, 3));
        weigh(&fixed.clone().lu().solve(&b).unwrap()) + weigh(&m.clone().lu().solve(&ones).unwrap())
            + weigh(&fixed.cholesky().unwrap().solve(&b)) + weigh(&m.cholesky().unwrap().solve(&ones))
    }

    fn a_factor_is_written_apart_from_its_factorisation(x) {
        let mut m = dominant(x, 3);
        let (factor, lu) = (m.clone().cholesky().unwrap(), m.clone().lu());
        let mut l = factor.l();
        l[(0, 2)] = x[0];
        l[(1, 0)] *= x[1];
        m.fill(x[2]);
        weigh(&l) + weigh(&factor.inverse()) + lu.determinant().ln() + weigh(&m)
    }

    fn many_right_hand_sides(x) {
        let (m, b) = (dominant(x, 33), dense(x, 33, 17));
        weigh(&regular(x, 33).lu().solve(&b).unwrap()) + weigh(&m.cholesky().unwrap().solve(&b))
    }
}

#[test]
fn a_triangle_that_is_not_read_gets_zero() {
    #[differentiate]
    fn lower(m: &DMatrix<f64>) -> f64 {
        let b = DVector::repeat(3, 1.0);
        weigh(&m.clone().cholesky().unwrap().l())
            + weigh(&m.solve_lower_triangular(&b).unwrap())
            + weigh(&m.transpose().solve_upper_triangular(&b).unwrap())
    }
    let mut m = dominant(&POINT, 3);
    let want = gradient!(lower, &m);
    assert_eq!(want, want.lower_triangle());
    m.fill_upper_triangle(f64::NAN, 1);
    assert_eq!(gradient!(lower, &m), want);
    let ones = DMatrix::repeat(3, 3, 1.0);
    assert_close("jvp", &[jvp!(lower, &m, &ones).1], &[want.sum()]);
}

/// Its entries are small whole numbers, so it is singular exactly.
fn of_rank(len: usize, rank: usize) -> DMatrix<f64> {
    let factor = |seed| {
        let below = |i, j| ((seed * i + j) % 3) as f64 - 1.0;
        DMatrix::from_fn(len, rank, |i, j| if i > j { below(i, j) } else { f64::from(i == j) })
    };
    factor(1) * factor(2).transpose()
}

#[differentiate]
fn determinants_of(x: &[f64]) -> f64 {
    let m = DMatrix::from_column_slice(x.len().isqrt(), x.len().isqrt(), x);
    m.determinant() + 2.0 * m.lu().determinant()
}

#[test]
fn a_singular_determinant_has_its_cofactors() {
    for len in 2..=6 {
        let m = of_rank(len, len - 1);
        let cofactors = DMatrix::from_fn(len, len, |i, j| {
            m.clone().remove_row(i).remove_column(j).determinant() * (-1.0_f64).powi((i + j) as i32)
        });
        assert!(cofactors.amax() > 0.5);
        assert_close(
            "cofactors",
            gradient!(|m| m.determinant(), &m).as_slice(),
            cofactors.as_slice(),
        );
    }
}

#[test]
fn a_determinant_is_smooth_at_every_rank() {
    for len in 2..=6 {
        for rank in 0..len {
            let (exact, rounded) =
                (of_rank(len, rank), dense(&POINT, len, rank) * dense(&POINT, rank, len));
            check!(|x| determinants_of(x), exact.as_slice(), rounded.as_slice());
        }
    }
}

#[test]
fn a_determinant_is_smooth_near_a_singular_matrix() {
    for exponent in 4..16 {
        for rank in [2, 3] {
            let m = of_rank(4, rank) + regular(&POINT, 4) * 0.1_f64.powi(exponent);
            check!(|x| determinants_of(x), m.as_slice());
        }
    }
}

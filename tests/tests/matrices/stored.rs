//! Factorisations as fields of a struct, and as an operator's point.

use crate::{POINT, dense, dominant, regular, weigh};
use ad_runtime::prelude::*;
use ad_tests::{assert_within, difference_gradient};
use nalgebra::{Cholesky, Dyn, LU, QR, SVD, SymmetricEigen};

#[derive(Tangent, Clone)]
struct Factors {
    cholesky: Cholesky<f64, Dyn>,
    lu: Option<LU<f64, Dyn, Dyn>>,
    qr: QR<f64, Dyn, Dyn>,
    eigen: SymmetricEigen<f64, Dyn>,
    svd: SVD<f64, Dyn, Dyn>,
}

#[differentiate]
impl Factors {
    fn of(x: &[f64]) -> Factors {
        Factors {
            cholesky: dominant(x, 3).cholesky().unwrap(),
            lu: Some(regular(x, 3).lu()),
            qr: dense(x, 3, 2).qr(),
            eigen: dominant(x, 2).symmetric_eigen(),
            svd: dense(x, 3, 2).svd(true, true),
        }
    }

    fn score(&self) -> f64 {
        let l = self.cholesky.l();
        weigh(&self.cholesky.solve(&l))
            + self.cholesky.l_dirty()[(2, 1)] * self.cholesky.clone().unpack_dirty()[(1, 1)]
            + weigh(&self.lu.as_ref().unwrap().solve(&l).unwrap())
            + weigh(&self.qr.r())
            + weigh(&self.eigen.recompose())
            + weigh(&self.svd.clone().recompose().unwrap())
    }
}

cases! {
    fn a_struct_keeps_them(x) {
        Factors::of(x).clone().score()
    }
}

#[test]
fn they_can_be_the_point() {
    let factors = Factors::of(&POINT);
    let score = |flat: &[f64]| {
        let mut moved = factors.clone();
        moved.set_flat(flat);
        moved.score()
    };
    let slopes = gradient!(|factors| factors.score(), &factors).to_flat();
    assert_within("gradient", &slopes, &difference_gradient(score, &factors.to_flat()), 1e-7);
    assert_within("matrix", &factors.lu.to_flat(), regular(&POINT, 3).as_slice(), 1e-12);
}

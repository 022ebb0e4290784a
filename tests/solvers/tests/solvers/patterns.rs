//! The sparse operators, against the dense ones.

use crate::wavy;
use ad_runtime::prelude::*;
use ad_tests::assert_close;
use nalgebra::{DMatrix, Matrix2, Vector2, Vector3};
use num_complex::Complex;
use rayon::prelude::*;

#[differentiate(jvp = product_jvp)]
fn product(a: f64, b: f64) -> f64 {
    a * b
}

#[differentiate]
fn product_jvp(a: f64, b: f64, da: &f64, db: &f64) -> f64 {
    da * b + a * db
}

#[differentiate(checkpoint)]
fn wave(a: f64, b: f64) -> f64 {
    (a * b).sin()
}

#[differentiate]
trait Spring {
    fn force(&self, stretch: f64) -> f64;
}

#[derive(Tangent)]
struct Cubic(f64);

#[differentiate]
impl Spring for Cubic {
    fn force(&self, stretch: f64) -> f64 {
        self.0 * stretch.powi(3)
    }
}

/// Result `i` depends on inputs `i` and `i + 1`, each through another kind of rule.
#[differentiate]
fn links(x: &[f64]) -> Vec<f64> {
    let spring: &dyn Spring = &Cubic(x[0]);
    let matrix = Matrix2::new(3.0 + x[3], 1.0, x[4], 4.0);
    let (a, b) = (x[6], x[7]);
    let (c, d) = (x[7], x[8]);
    vec![
        spring.force(x[1]),
        product(x[1], x[2]),
        wave(x[2], x[3]),
        matrix.lu().solve(&Vector2::new(1.0, 2.0)).unwrap().x,
        Complex::new(x[4], x[5] + 0.3).asinh().re,
        Vector3::new(x[5], 0.0, x[6]).norm().powi(2) * x[5],
        implicit!(|r: f64| r * (2.0 + a) - b * b, b * b / (2.0 + a)),
        gradient!(|t: f64| (t * d).sin(), c),
        (x[8] - x[9]).max(0.0).powi(3),
        x[9..11].par_iter().map(|entry| entry.exp()).sum::<f64>().ln(),
    ]
}

#[differentiate]
fn chain(x: &[f64]) -> f64 {
    let _unused = (x[0] * x[10]).sin();
    links(x).iter().sum::<f64>() + 3.0 * x[11] + x[12] * x[13]
}

#[test]
fn a_pattern_is_found_through_every_kind_of_rule() {
    let mut kept = [Sparsity::default(), Sparsity::default()];
    for x in [vec![0.0; 14], wavy(14)] {
        let (value, jacobian) = value_and_sparse_jacobian!(links, &x[..], reuse = &mut kept[0]);
        assert_eq!((value, jacobian.nnz(), kept[0].colors()), (links(&x), 20, 2));
        assert_close(
            "Jacobian",
            DMatrix::from(&jacobian).as_slice(),
            jacobian!(links, &x[..]).as_slice(),
        );

        let hessian = sparse_hessian!(chain, &x[..], reuse = &mut kept[1]);
        assert_eq!((hessian.nnz(), kept[1].colors()), (10 + 2 * 10 + 2, 3));
        assert_close(
            "Hessian",
            DMatrix::from(&hessian).as_slice(),
            hessian!(chain, &x[..]).as_slice(),
        );
    }
}

#[differentiate]
fn lookup(x: &[f64], shift: usize) -> Vec<f64> {
    let mut y = vec![0.0; x.len()];
    for i in 0..x.len() {
        y[i] = x[i] * x[i];
        if x[i] > 1.2 {
            y[i] += 1e-200 * x[i] * x[(i + shift) % x.len()];
        }
    }
    y
}

#[test]
fn a_kept_pattern_is_never_stale() {
    let sparsity = &mut Sparsity::default();
    for (x, shift) in [(vec![1.0; 9], 1), (wavy(9), 1), (wavy(9), 2), (wavy(12), 2), (vec![], 2)] {
        // Equality, since the entries that come and go are far below any tolerance.
        let jacobian = sparse_jacobian!(|x| lookup(x, shift), &x[..], reuse = sparsity);
        assert_eq!(DMatrix::from(&jacobian), jacobian!(|x| lookup(x, shift), &x[..]));
    }
    for (x, shift) in [(wavy(12), 2), (wavy(12), 3)] {
        let hessian =
            sparse_hessian!(|x| lookup(x, shift).iter().sum::<f64>(), &x[..], reuse = sparsity);
        assert_eq!(
            DMatrix::from(&hessian),
            hessian!(|x| lookup(x, shift).iter().sum::<f64>(), &x[..])
        );
    }
}

#[derive(Tangent)]
struct Pool {
    mean: f32,
    effects: Vec<f64>,
}

#[differentiate]
fn scatter(pool: &Pool) -> f64 {
    pool.effects.iter().map(|effect| (effect - f64::from(pool.mean)).powi(4)).sum()
}

#[test]
fn an_arrow_takes_few_directions() {
    let (pool, mut sparsity) = (Pool { mean: 0.5, effects: wavy(60) }, Sparsity::default());
    let dense = hessian!(scatter, &pool);
    let hessian = sparse_hessian!(scatter, &pool, reuse = &mut sparsity);
    assert_eq!((hessian.nnz(), sparsity.colors()), (3 * 60 + 1, 2));
    assert_close("Hessian", DMatrix::from(&hessian).as_slice(), dense.as_slice());

    let jacobian = sparse_jacobian!(|pool| gradient!(scatter, pool), &pool, reuse = &mut sparsity);
    assert_eq!((jacobian.nnz(), sparsity.colors()), (3 * 60 + 1, 3));
    assert_close("nested", DMatrix::from(&jacobian).as_slice(), dense.as_slice());
}

#[test]
fn a_large_product_keeps_its_columns_apart() {
    let (weights, x) = (DMatrix::from_vec(12, 12, wavy(144)), DMatrix::from_element(12, 12, 1.0));
    let jacobian = sparse_jacobian!(|x: &DMatrix<f64>| &weights * x, &x);
    assert_eq!(jacobian.values(), weights.as_slice().repeat(12));
}

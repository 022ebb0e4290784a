//! Where a library takes a shortcut or breaks a tie in its own way, the rules follow it.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check};
use nalgebra::{
    DMatrix, DVector, Isometry2, Isometry3, Matrix4, Point2, Vector2, Vector3, Vector4,
};
use std::collections::BTreeMap;

#[test]
fn a_point_is_interpolated_smoothly_at_both_ends() {
    check!(
        |x| {
            let between = Point2::new(x[0], x[1]).lerp(&Point2::new(x[1], 2.0), x[2]);
            between.x * between.y
        },
        [0.4, -1.3, 0.0],
        [0.4, -1.3, 1.0],
    );
}

#[differentiate]
fn between_poses(x: &[f64]) -> f64 {
    let from = Isometry2::new(Vector2::new(x[0], x[1]), x[0]);
    let plane = from.lerp_slerp(&Isometry2::new(Vector2::new(x[1], 2.0), x[1]), x[2]);
    let from = Isometry3::new(Vector3::new(x[0], x[1], 1.0), Vector3::new(x[1], 0.2, 0.3));
    let space = from.lerp_slerp(&Isometry3::rotation(Vector3::new(0.1, x[0], 0.5)), x[2]);
    plane.to_matrix().sum() * space.to_matrix().sum()
}

#[test]
fn a_pose_is_interpolated_smoothly_at_both_ends() {
    check!(|x| between_poses(x), [0.4, -1.3, 0.0], [0.4, -1.3, 1.0]);
}

#[test]
fn an_even_norm_is_smooth_where_an_entry_is_zero() {
    check!(
        |x| {
            let v = Vector3::from_column_slice(x);
            v.lp_norm(2) + v.lp_norm(4)
        },
        [0.0, -1.3, 0.7],
        [0.4, -1.3, 0.7],
    );
}

#[test]
fn the_statistics_of_no_entries_are_constant() {
    check!(
        |x| {
            let none = DVector::from_column_slice(&x[..0]);
            x[0] * (1.0 + none.mean() + none.variance())
        },
        [0.4],
    );
}

#[test]
fn a_singular_determinant_has_its_cofactors_in_single_precision() {
    let left = nalgebra::matrix![0.3, 1.1, -0.7; 0.9, -0.2, 0.4; -1.3, 0.6, 0.1; 0.5, 0.8, 1.7];
    let right = nalgebra::matrix![1.2, 0.1, -0.6, 0.7; 0.3, -0.9, 0.2, 1.4; -0.4, 0.7, 1.1, 0.9];
    let narrow: Matrix4<f32> = left * right;
    let wide = narrow.cast::<f64>();
    let cofactors = Matrix4::from_fn(|i, j| {
        wide.remove_row(i).remove_column(j).determinant() * (-1.0_f64).powi((i + j) as i32)
    });
    let gradient = gradient!(|m| m.determinant(), &narrow).cast::<f64>();
    assert_within("cofactors", gradient.as_slice(), cofactors.as_slice(), 1e-5);
}

#[differentiate]
fn lu_of_three_rows(x: &[f64]) -> f64 {
    let lu = DMatrix::from_row_slice(3, x.len() / 3, x).lu();
    lu.l().map(f64::sin).sum() * lu.u().map(f64::exp).sum()
}

#[test]
fn lu_factors_are_smooth_where_the_last_pivot_is_zero() {
    check!(
        |x| lu_of_three_rows(x),
        [1.0, 0.5, 0.25, 0.5, 1.25, 0.625, 0.25, 0.625, 0.3125],
        [1.0, 0.5, 0.25, 0.3, 0.5, 1.25, 0.625, -0.8, 0.25, 0.625, 0.3125, 0.9],
        // Tall, where the last pivot does count.
        [1.0, 0.5, 0.5, 1.25, 0.25, 0.625],
    );
}

#[test]
fn an_extremum_forgets_the_entries_before_a_nan() {
    let at = Vector4::new(1.0, f64::NAN, 1.0, 1.0);
    let gradient = gradient!(|v| v.max() + v.min() + v.amax() + v.amin(), &at);
    assert_close("extrema", gradient.as_slice(), &[0.0, 0.0, 4.0, 0.0]);
    let gradient = gradient!(|v| v.max(), &Vector3::new(f64::NAN, 1.0, f64::NAN));
    assert_close("a NaN at the end", gradient.as_slice(), &[0.0, 0.0, 1.0]);
}

#[test]
fn a_bound_is_its_argument_where_either_entry_is_nan() {
    let at = (Vector2::new(1.0, f64::NAN), Vector2::new(f64::NAN, 1.0));
    let (first, second) = gradient!(|(a, b)| a.sup(&b).sum() + a.inf(&b).sum(), at);
    assert_close("receiver", first.as_slice(), &[0.0, 0.0]);
    assert_close("argument", second.as_slice(), &[2.0, 2.0]);
}

/// std picks its unstable algorithms by the size of an item, and by whether it is `Copy`.
#[differentiate]
fn ranked(x: &[f64]) -> f64 {
    let class = |i: usize| i * i % 7;
    let mut pairs: Vec<_> = (0..x.len()).map(|i| (class(i), x[i])).collect();
    let mut boxes: Vec<_> = (0..x.len()).map(|i| Box::new((class(i), x[i]))).collect();
    let mut wide: Vec<_> = (0..x.len()).map(|i| (class(i), [x[i]; 16])).collect();
    pairs.sort_unstable_by_key(|pair| pair.0);
    boxes.sort_unstable_by(|a, b| a.0.cmp(&b.0).reverse());
    wide.select_nth_unstable_by(20, |a, b| a.0.cmp(&b.0));
    (0..x.len()).map(|i| (pairs[i].1 + boxes[i].1.sin() + wide[i].1[3].cos()) * i as f64).sum()
}

#[test]
fn an_unstable_sort_leaves_ties_in_the_order_of_the_plain_call() {
    check!(|x| ranked(x), ad_tests::direction(50));
}

#[test]
fn a_map_keeps_the_last_value_of_a_repeated_key() {
    check!(
        |x| {
            let map: BTreeMap<_, _> = (0..x.len()).map(|i| (i % 2, x[i])).collect();
            map[&0] * map[&1]
        },
        [0.4, -1.3, 0.7, 2.1, 0.9],
    );
}

#[test]
fn the_largest_singular_value_has_its_gradient_where_another_is_zero() {
    let at = nalgebra::dmatrix![0.6, 0.0; 0.0, 0.0; -0.8, 0.0];
    let gradient = gradient!(|m| m.singular_values()[0], &at);
    assert_close("the product of its vectors", gradient.as_slice(), at.as_slice());
}

#[test]
fn a_failed_solve_in_place_leaves_nothing_in_what_replaces_it() {
    check!(
        |x| {
            let mut b = Vector2::new(x[0], x[1]);
            if !nalgebra::matrix![x[0], 0.0; x[1], 0.0].lu().solve_mut(&mut b) {
                b.fill(x[0] * x[1]);
            }
            b.sum()
        },
        [0.4, -1.3],
    );
}

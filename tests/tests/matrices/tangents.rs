//! Matrices and views as the point or the result of an operator.

use crate::*;
use nalgebra::*;
use num_complex::Complex;

#[derive(Tangent, Clone)]
struct Layer {
    weights: DMatrix<f64>,
    bias: Vector2<f64>,
    mask: Vector2<usize>,
}

fn layer() -> Layer {
    Layer {
        weights: dmatrix![1.0, 2.0, 3.0; 4.0, 5.0, 6.0],
        bias: vector![7.0, 8.0],
        mask: vector![1, 0],
    }
}

#[test]
fn a_matrix_as_the_point() {
    let (m, fixed) = (dense(&POINT, 2, 3), square(&POINT));
    assert_eq!(gradient!(|m| m.norm_squared(), &m), &m * 2.0);
    assert_eq!(gradient!(|m| m.dot(&fixed), Matrix3::zeros()), fixed);
    assert_eq!(hvp!(|m| m.norm_squared(), fixed, &fixed), fixed * 2.0);
    assert_eq!(gradient!(|m| m.sum(), &DMatrix::<f64>::zeros(0, 2)).shape(), (0, 2));
    let mut reused = DMatrix::repeat(2, 3, f64::NAN);
    gradient_into!(|m| m.row(1).sum(), &m, &mut reused);
    assert_eq!(reused, dmatrix![0.0, 0.0, 0.0; 1.0, 1.0, 1.0]);
}

#[test]
fn a_view_as_the_point() {
    let m = dense(&POINT, 4, 4);
    let (block, along) = (m.view((1, 1), (2, 3)), dense(&POINT, 2, 3));
    assert_eq!(gradient!(|v| v.norm_squared(), block), block * 2.0);
    assert_eq!(
        gradient!(|v| v[2] * 3.0, &m.row(1)),
        RowDVector::from_vec(vec![0.0, 0.0, 3.0, 0.0])
    );
    assert_eq!(jvp!(|v| v.transpose(), block, &along).1, along.transpose());
    assert_eq!(jacobian!(|v| v * 2.0, block), DMatrix::identity(6, 6) * 2.0);
}

#[test]
fn a_mutable_view_as_the_point() {
    let mut m = dense(&POINT, 4, 4);
    let before = m.view((1, 1), (2, 3)).into_owned();
    let gradient = gradient!(
        |mut v| {
            v *= 2.0;
            v.norm_squared()
        },
        m.view_mut((1, 1), (2, 3))
    );
    assert_eq!(gradient, &before * 8.0);
    assert_eq!(m.view((1, 1), (2, 3)), before * 2.0);
}

#[test]
fn a_matrix_or_a_view_as_the_result() {
    let (m, (a, b)) = (square(&POINT), pair(&POINT));
    assert_eq!(jvp!(|v| m * v, a, &b).1, m * b);
    assert_eq!(vjp!(|v| m * v, a, &Vector3::y()).1, m.row(1).transpose());
    assert_eq!(derivative!(|t| m * t, 2.0), m);
    assert_eq!(jacobian!(|v| m * v, a), m);
    assert_eq!(jvp!(|m| m.row(1), &m, &m).1, m.row(1));
    let want = Matrix3::from_rows(&[RowVector3::zeros(), b.transpose(), RowVector3::zeros()]);
    assert_eq!(vjp!(|m| m.row(1), &m, &b.transpose()).1, want);
}

#[test]
fn a_captured_matrix_keeps_what_is_written_to_it() {
    let mut buffer = DMatrix::zeros(3, 3);
    let mut block = buffer.view_mut((1, 1), (2, 2));
    let slope = gradient!(
        |t| {
            block += Matrix2::new(1.0, 2.0, 3.0, 4.0) * t;
            block[(0, 1)] + block.row(1).sum()
        },
        1.0
    );
    assert_eq!((slope, buffer[(2, 2)]), (9.0, 4.0));
}

#[test]
fn complex_entries_as_the_point() {
    let v = dvector![Complex::new(1.0, 2.0), Complex::new(-3.0, 0.5)];
    assert_eq!(gradient!(|v| v.map(|z| z.norm_sqr()).sum(), &v), &v + &v);
    assert_eq!(v.to_flat(), [1.0, 2.0, -3.0, 0.5]);
}

#[test]
fn the_methods_of_a_tangent() {
    let mut layer = layer();
    assert_eq!(layer.to_flat(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0, 7.0, 8.0]);
    assert_eq!(layer.zero_tangent().weights, DMatrix::zeros(2, 3));
    let gradient = gradient!(|l| l.weights[(0, 1)] * l.bias[l.mask.x], &layer);
    layer.move_along(&gradient, 0.5);
    assert_eq!(layer.to_flat(), [1.0, 4.0, 6.0, 5.0, 3.0, 6.0, 7.0, 9.0]);

    let mut row = layer.weights.row_mut(1);
    row.set_flat(&[-1.0, -2.0, -3.0]);
    row.move_along(&RowDVector::repeat(3, 1.0), 2.0);
    assert_eq!(layer.weights, dmatrix![1.0, 6.0, 3.0; 1.0, 0.0, -1.0]);
    assert_eq!(layer.weights.row(0).to_flat(), [1.0, 6.0, 3.0]);
}

#[test]
#[should_panic(expected = "weights")]
fn a_transposed_direction_is_refused() {
    let mut along = layer().zero_tangent();
    along.weights = DMatrix::zeros(3, 2);
    jvp!(|l| l.weights.sum(), &layer(), &along);
}

#[test]
#[should_panic(expected = "shape")]
fn a_cotangent_of_another_length_is_refused() {
    vjp!(|v| v * 2.0, &column(&POINT, 3), &DVector::zeros(4));
}

#[test]
#[should_panic(expected = "shape")]
fn a_step_of_another_shape_is_refused() {
    dense(&POINT, 3, 3).view_mut((0, 0), (2, 3)).move_along(&DMatrix::zeros(3, 2), 1.0);
}

#[test]
#[should_panic(expected = "dimensions mismatch")]
fn operands_that_do_not_fit_panic_as_in_a_plain_call() {
    gradient!(|m| (m + m.columns(0, 1).into_owned()).sum(), &dense(&POINT, 2, 3));
}

//! `jacobian!`, `value_and_jacobian!` and `hessian!`, alone and nested with every operator.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check, difference, direction};
use nalgebra::{DMatrix, DVector, Dim, Dyn, Matrix, OMatrix, RawStorage, SMatrix, U1, U2, U3};
use nalgebra::{Matrix2, Vector2, Vector3, matrix};

/// Lengths on both sides of the number of directions that a pass carries.
const LENGTHS: [usize; 6] = [0, 1, 7, 8, 9, 20];

fn dynamic<R: Dim, C: Dim, S: RawStorage<f64, R, C>>(m: Matrix<f64, R, C, S>) -> DMatrix<f64> {
    DMatrix::from_iterator(m.nrows(), m.ncols(), m.iter().copied())
}

#[track_caller]
fn assert_matrices(what: &str, got: &[DMatrix<f64>], want: &DMatrix<f64>, tolerance: f64) {
    for (index, got) in got.iter().enumerate() {
        assert_eq!(got.shape(), want.shape(), "{what}, matrix {index}");
        assert_within(
            &format!("{what}, matrix {index}"),
            got.as_slice(),
            want.as_slice(),
            tolerance,
        );
    }
}

#[track_caller]
fn assert_exact<const R: usize, const C: usize>(got: &[DMatrix<f64>], want: SMatrix<f64, R, C>) {
    assert_matrices("closed form", got, &dynamic(want), 1e-11);
}

fn differences(function: impl Fn(&[f64]) -> Vec<f64>, point: &[f64]) -> DMatrix<f64> {
    let axes = DMatrix::<f64>::identity(point.len(), point.len());
    let entries =
        (0..point.len()).flat_map(|j| difference(&function, point, axes.column(j).as_slice()));
    DMatrix::from_iterator(function(point).len(), point.len(), entries)
}

/// The Jacobian in the automatic, the forward and the reverse mode.
macro_rules! in_every_mode {
    ($body:expr, $point:expr) => {
        [
            dynamic(jacobian!($body, $point)),
            dynamic(jacobian!($body, $point, mode = forward)),
            dynamic(jacobian!($body, $point, mode = reverse)),
        ]
    };
}

#[differentiate]
fn products<T: Real>(x: &[T]) -> [T; 2] {
    [x[0] * x[1], x[1] * x[2] * x[2]]
}

#[test]
fn a_dimension_is_static_where_the_type_has_a_fixed_length() {
    let x = [2.0, 3.0, 5.0];
    let arrays: SMatrix<f64, 2, 3> = jacobian!(|x: [f64; 3]| products(&x), x);
    let vectors: SMatrix<f64, 2, 3> =
        jacobian!(|x| Vector2::from(products(x.as_slice())), &Vector3::from(x));
    let slice: OMatrix<f64, U2, Dyn> = jacobian!(|x: &[f64]| products(x), &x);
    let list: OMatrix<f64, Dyn, U3> = jacobian!(|x: &[f64; 3]| products(x).to_vec(), &x);
    let neither: DMatrix<f64> = jacobian!(|x| DVector::from_vec(products(&x).to_vec()), x.to_vec());
    let all = [dynamic(arrays), dynamic(vectors), dynamic(slice), dynamic(list), neither];
    assert_exact(&all, matrix![3.0, 2.0, 0.0; 0.0, 25.0, 30.0]);
}

#[test]
fn a_float_is_a_dimension_of_one() {
    let column: SMatrix<f64, 2, 1> = jacobian!(|t: f64| [t * t, -t], 3.0);
    let row: OMatrix<f64, U1, Dyn> = jacobian!(|x: &[f64]| x[0] * x[1], &[2.0, 3.0]);
    let curvature: SMatrix<f64, 1, 1> = hessian!(|t: f64| t * t * t, 2.0);
    assert_eq!(column, matrix![6.0; -1.0]);
    assert_eq!(row, matrix![3.0, 2.0]);
    assert_eq!(curvature, matrix![12.0]);
}

#[test]
fn single_precision_gives_a_single_precision_matrix() {
    let x = [2.0_f32, 3.0, 5.0];
    let fixed: SMatrix<f32, 2, 3> = jacobian!(|x: [f32; 3]| products(&x), x);
    let sized: DMatrix<f32> = jacobian!(|x: &[f32]| products(x).to_vec(), &x, mode = reverse);
    let curvature: SMatrix<f32, 3, 3> = hessian!(|x: [f32; 3]| products(&x)[1], x);
    assert_eq!(fixed, matrix![3.0, 2.0, 0.0; 0.0, 25.0, 30.0]);
    assert_eq!(sized, fixed);
    assert_eq!(curvature, matrix![0.0, 0.0, 0.0; 0.0, 0.0, 10.0; 0.0, 10.0, 6.0]);
}

fn weight(row: usize, column: usize) -> f64 {
    (1.0 + row as f64 + 0.37 * (column * column) as f64).cos()
}

#[differentiate]
fn layer(x: &[f64], outputs: usize) -> Vec<f64> {
    let mut y = vec![0.5; outputs];
    for (row, y) in y.iter_mut().enumerate() {
        for (column, x) in x.iter().enumerate() {
            *y += weight(row, column) * x;
        }
        *y = y.sin();
    }
    y
}

#[test]
fn every_number_of_inputs_and_outputs() {
    for (inputs, outputs) in LENGTHS.into_iter().flat_map(|n| LENGTHS.map(|m| (n, m))) {
        let x = direction(inputs);
        let (values, matrices): (Vec<_>, Vec<_>) = [
            value_and_jacobian!(|x| layer(x, outputs), &x[..]),
            value_and_jacobian!(|x| layer(x, outputs), &x[..], mode = forward),
            value_and_jacobian!(|x| layer(x, outputs), &x[..], mode = reverse),
        ]
        .into_iter()
        .unzip();
        assert_eq!(values, vec![layer(&x, outputs); 3]);
        let want = differences(|x| layer(x, outputs), &x);
        assert_matrices(&format!("{outputs} by {inputs}"), &matrices, &want, 1e-9);
    }
}

#[test]
fn hessians_of_every_size() {
    for inputs in LENGTHS {
        let x = direction(inputs);
        let y = layer(&x, 2);
        let got: DMatrix<f64> = hessian!(|x| layer(x, 2).iter().sum::<f64>(), &x[..]);
        let entry = |i, j| (0..2).map(|row| -y[row] * weight(row, i) * weight(row, j)).sum();
        assert_matrices("hessian", &[got], &DMatrix::from_fn(inputs, inputs, entry), 1e-11);
    }
}

#[test]
fn static_lengths_of_nothing_and_of_several_passes() {
    let x: [f64; 9] = direction(9).try_into().unwrap();
    let cubes: SMatrix<f64, 9, 9> = jacobian!(|x: [f64; 9]| x.map(|x| x * x * x), x);
    assert_exact(&[dynamic(cubes)], SMatrix::from_diagonal(&x.map(|x| 3.0 * x * x).into()));
    let empty: SMatrix<f64, 2, 0> = jacobian!(|_: [f64; 0]| [1.0, 2.0], []);
    assert!(empty.is_empty());
}

#[test]
fn loops_over_slices() {
    #[differentiate]
    fn smooth(x: &[f64]) -> Vec<f64> {
        let mut y: Vec<f64> = x.windows(2).map(|pair| pair[0] * pair[1].cos()).collect();
        for i in 1..y.len() {
            y[i] += 0.5 * y[i - 1] * x[i];
        }
        y.push(x.iter().zip(&y).map(|(a, b)| a * b).sum());
        y
    }
    let x = direction(11);
    assert_matrices("jacobian", &in_every_mode!(smooth, &x[..]), &differences(smooth, &x), 1e-9);
    let want = differences(|x| gradient!(|x| smooth(x)[10], x), &x);
    assert_matrices("hessian", &[hessian!(|x| smooth(x)[10], &x[..])], &want, 1e-9);
}

#[derive(Clone, Debug, PartialEq, Tangent)]
struct Body {
    position: Vec<f64>,
    id: u32,
    #[tangent(skip)]
    charge: f64,
    mass: f64,
}

#[test]
fn structs_and_tuples_follow_the_flat_order() {
    #[differentiate]
    fn moved((body, time): (&Body, f64)) -> (Option<f64>, Body) {
        let position = vec![body.position[1] * time];
        (Some(body.mass * body.charge), Body { position, mass: body.position[0], ..*body })
    }
    let body = Body { position: vec![2.0, 3.0], id: 1, charge: 5.0, mass: 7.0 };
    let want = matrix![0.0, 0.0, 5.0, 0.0; 0.0, 11.0, 0.0, 3.0; 1.0, 0.0, 0.0, 0.0];
    assert_exact(&in_every_mode!(moved, (&body, 11.0)), want);
    let (value, slopes): (_, DMatrix<f64>) = value_and_jacobian!(moved, (&body, 11.0));
    assert_eq!((value, slopes), (moved((&body, 11.0)), dynamic(want)));

    let curvature =
        hessian!(|Body { position, mass, charge, .. }| position[1] * mass * mass * charge, body);
    assert_exact(&[curvature], matrix![0.0, 0.0, 0.0; 0.0, 0.0, 70.0; 0.0, 70.0, 30.0]);
}

#[test]
fn matrices_are_flattened_by_column() {
    let m = Matrix2::new(1.0, 2.0, 3.0, 4.0);
    let want = matrix![5.0, 0.0, 7.0, 0.0; 0.0, 5.0, 0.0, 7.0];
    assert_exact(&in_every_mode!(|m| m * Vector2::new(5.0, 7.0), &m), want);
}

#[test]
fn captured_variables_are_constants() {
    let (x, gain) = (vec![2.0, 3.0], 5.0);
    let slopes = in_every_mode!(|y| [y[0] * x[1], gain * y[1] * y[0], x[0]], &x);
    assert_exact(&slopes, matrix![3.0, 0.0; 15.0, 10.0; 0.0, 0.0]);
    assert_exact(&[hessian!(|y| gain * y[0] * y[1] * x[0], &x)], matrix![0.0, 10.0; 10.0, 0.0]);
}

#[test]
fn a_call_through_dyn() {
    #[differentiate]
    trait Spring {
        fn energy(&self, at: [f64; 2]) -> f64;
    }
    #[differentiate]
    impl Spring for f64 {
        fn energy(&self, at: [f64; 2]) -> f64 {
            self * at[0] * at[0] * at[1]
        }
    }
    let spring: &dyn Spring = &5.0;
    assert_exact(&in_every_mode!(|x| spring.energy(x), [2.0, 3.0]), matrix![60.0, 20.0]);
    let curvature =
        hessian!(|[k, a, b]: [f64; 3]| (&k as &dyn Spring).energy([a, b]), [5.0, 2.0, 3.0]);
    assert_exact(&[dynamic(curvature)], matrix![0.0, 12.0, 4.0; 12.0, 30.0, 20.0; 4.0, 20.0, 0.0]);
}

#[test]
fn custom_rules_give_the_first_and_second_order() {
    #[differentiate(jvp = push)]
    fn by_jvp(x: &[f64]) -> [f64; 2] {
        products(x)
    }
    #[differentiate]
    fn push(x: &[f64], dx: &[f64]) -> [f64; 2] {
        [dx[0] * x[1] + x[0] * dx[1], x[2] * (dx[1] * x[2] + 2.0 * x[1] * dx[2])]
    }
    #[differentiate(vjp = pull)]
    fn by_vjp(x: &[f64]) -> [f64; 2] {
        products(x)
    }
    #[differentiate]
    fn pull(x: &[f64], dy: &[f64; 2]) -> Vec<f64> {
        vec![dy[0] * x[1], dy[0] * x[0] + dy[1] * x[2] * x[2], 2.0 * dy[1] * x[1] * x[2]]
    }
    let x = &[2.0, 3.0, 5.0][..];
    let slopes = [in_every_mode!(by_jvp, x), in_every_mode!(by_vjp, x)].concat();
    assert_exact(&slopes, matrix![3.0, 2.0, 0.0; 0.0, 25.0, 30.0]);
    let curvatures = [hessian!(|x| by_jvp(x)[1], x), hessian!(|x| by_vjp(x)[1], x)];
    assert_exact(&curvatures, matrix![0.0, 0.0, 0.0; 0.0, 0.0, 10.0; 0.0, 10.0, 6.0]);
}

#[test]
fn plain_and_saving_rules_give_the_first_order() {
    #[differentiate(vjp = square_vjp)]
    fn square(x: f64) -> f64 {
        x * x
    }
    fn square_vjp(x: f64, dy: &f64) -> f64 {
        2.0 * x * dy
    }
    #[differentiate(save = cube_and_slope, jvp = cube_jvp)]
    fn cube(x: f64) -> f64 {
        cube_and_slope(x).0
    }
    fn cube_and_slope(x: f64) -> (f64, f64) {
        (x * x * x, 3.0 * x * x)
    }
    fn cube_jvp(_x: f64, _cube: &f64, slope: &f64, dx: &f64) -> f64 {
        slope * dx
    }
    let slopes = in_every_mode!(|[a, b]: [f64; 2]| [square(a * b), cube(a + b)], [2.0, 3.0]);
    assert_exact(&slopes, matrix![36.0, 24.0; 75.0, 75.0]);
}

#[test]
fn an_infinite_slope_stays_in_its_own_entry() {
    for slopes in in_every_mode!(|[a, b]: [f64; 2]| [a.sqrt() + b, 2.0 * b], [0.0, 3.0]) {
        assert_eq!(slopes, matrix![f64::INFINITY, 1.0; 0.0, 2.0]);
    }
}

#[differentiate]
fn potential(y: [f64; 2], c: f64) -> f64 {
    c * y[0].powi(3) * y[1].powi(4)
}

/// The derivative of `potential` by `y[0]`.
#[differentiate]
fn force(y: [f64; 2], c: f64) -> f64 {
    3.0 * c * y[0].powi(2) * y[1].powi(4)
}

const OPERATORS: usize = 14;

/// `12 x₀³ x₁⁴` by each operator in turn: the mixed second derivative of `potential` at `y = x`,
/// where the captured `c = x₀ x₁` varies for an outer operator only.
#[differentiate]
fn mixed(operator: usize, x: [f64; 2]) -> f64 {
    let c = x[0] * x[1];
    match operator {
        0 => gradient!(|y| force(y, c), x)[1],
        1 => {
            let (value, gradient) = value_and_gradient!(|y| force(y, c), x);
            0.5 * gradient[1] + 2.0 * value / x[1]
        }
        2 => {
            let mut gradient = [0.0; 2];
            gradient_into!(|y| force(y, c), x, &mut gradient);
            gradient[1]
        }
        3 => vjp!(|y| force(y, x[0]), x, &x[1]).1[1],
        4 => jvp!(|y| force(y, x[0]), x, &[0.0, x[1]]).1,
        5 => derivative!(|t| force([x[0], t], c), x[1]),
        6 => hvp!(|y| potential(y, c), x, &[1.0, 0.0])[1],
        7 => jacobian!(|y: [f64; 2]| [c, y[0], force(y, c)], x)[(2, 1)],
        8 => jacobian!(|y: [f64; 2]| [c, y[0], force(y, c)], x, mode = forward)[(2, 1)],
        9 => jacobian!(|y: [f64; 2]| [c, y[0], force(y, c)], x, mode = reverse)[(2, 1)],
        10..=12 => {
            let (value, slopes) = match operator {
                10 => value_and_jacobian!(|y| force(y, c), x),
                11 => value_and_jacobian!(|y| force(y, c), x, mode = forward),
                _ => value_and_jacobian!(|y| force(y, c), x, mode = reverse),
            };
            0.5 * slopes[(0, 1)] + 2.0 * value / x[1]
        }
        _ => hessian!(|y| potential(y, c), x)[(0, 1)],
    }
}

const AT: [f64; 2] = [2.0, 3.0];
const VALUE: f64 = 7776.0;
const SLOPES: [f64; 2] = [11664.0, 10368.0];
const CURVATURES: [f64; 4] = [11664.0, 15552.0, 15552.0, 10368.0];

#[test]
fn every_operator_inside_a_jacobian() {
    for inner in 0..OPERATORS {
        let what = format!("operator {inner}");
        for slopes in in_every_mode!(|x| mixed(inner, x), AT) {
            assert_close(&what, slopes.as_slice(), &SLOPES);
        }
        for (value, slopes) in [
            value_and_jacobian!(|x| mixed(inner, x), AT),
            value_and_jacobian!(|x| mixed(inner, x), AT, mode = forward),
            value_and_jacobian!(|x| mixed(inner, x), AT, mode = reverse),
        ] {
            assert_close(&what, &[value, slopes[0], slopes[1]], &[VALUE, SLOPES[0], SLOPES[1]]);
        }
    }
}

#[test]
fn every_operator_inside_a_hessian() {
    for inner in 0..OPERATORS {
        let curvatures = hessian!(|x| mixed(inner, x), AT);
        assert_close(&format!("operator {inner}"), curvatures.as_slice(), &CURVATURES);
    }
}

#[test]
fn every_operator_inside_the_others() {
    for inner in 0..OPERATORS {
        let (what, mut written) = (format!("operator {inner}"), [0.0; 2]);
        let (value, gradient) = value_and_gradient!(|x| mixed(inner, x), AT);
        let values = [value, gradient_into!(|x| mixed(inner, x), AT, &mut written)];
        let by_forward_mode = [
            jvp!(|x| mixed(inner, x), AT, &[1.0, 0.0]).1,
            derivative!(|t| mixed(inner, [AT[0], t]), AT[1]),
        ];
        let pulled = vjp!(|x| mixed(inner, x), AT, &1.0).1;
        assert_close(&what, &values, &[VALUE; 2]);
        for slopes in
            [gradient!(|x| mixed(inner, x), AT), gradient, written, pulled, by_forward_mode]
        {
            assert_close(&what, &slopes, &SLOPES);
        }
        assert_close(&what, &hvp!(|x| mixed(inner, x), AT, &[0.0, 1.0]), &CURVATURES[2..]);
    }
}

#[test]
fn a_jacobian_directly_inside_a_jacobian_in_all_four_pairings() {
    macro_rules! second {
        ($outer:ident, $inner:ident) => {
            jacobian!(
                |x: &[f64]| jacobian!(|y| [products(y)[1] * x[0], y[0]], x, mode = $inner),
                &[2.0, 3.0, 5.0],
                mode = $outer
            )
        };
    }
    let pairings = [
        second!(forward, forward),
        second!(forward, reverse),
        second!(reverse, forward),
        second!(reverse, reverse),
    ];
    let first = |x: &[f64]| vec![0.0, 1.0, x[0] * x[2] * x[2], 0.0, 2.0 * x[0] * x[1] * x[2], 0.0];
    assert_matrices("pairings", &pairings, &differences(first, &[2.0, 3.0, 5.0]), 1e-9);
}

#[test]
fn inner_jacobians_of_every_size() {
    #[differentiate]
    fn weighted(x: &[f64], inputs: usize, outputs: usize) -> f64 {
        let by_columns = jacobian!(|y| layer(y, outputs), &x[..inputs], mode = forward);
        let by_rows = jacobian!(|y| layer(y, outputs), &x[..inputs], mode = reverse);
        assert_eq!([by_columns.shape(), by_rows.shape()], [(outputs, inputs); 2]);
        by_columns.dot(&DMatrix::from_fn(outputs, inputs, weight)) + by_rows.norm_squared()
    }
    for (inputs, outputs) in [(0, 0), (0, 2), (2, 0), (1, 9), (9, 2)] {
        check!(|x| weighted(x, inputs, outputs), direction(9));
    }
}

#[test]
fn four_jacobians_deep() {
    let fourth = jacobian!(
        |a: f64| jacobian!(
            |b: f64| jacobian!(
                |c: f64| jacobian!(|d: f64| a * d.powi(5), c, mode = forward),
                b,
                mode = reverse
            ),
            a,
            mode = forward
        ),
        2.0,
        mode = reverse
    );
    // The three inner derivatives of a d⁵ leave 60 a³.
    assert_close("fourth", fourth.as_slice(), &[720.0]);
}

#[test]
fn a_hessian_and_a_jacobian_of_a_hessian() {
    let fourth = hessian!(|x: [f64; 2]| hessian!(|y| potential(y, x[0]), x)[(1, 1)], AT);
    // The inner entry is 12 x₀⁴ x₁².
    assert_exact(&[dynamic(fourth)], matrix![5184.0, 2304.0; 2304.0, 384.0]);
    let third = in_every_mode!(|x| hessian!(|y: [f64; 2]| y[0] * y[0] * y[1], x), AT);
    assert_exact(&third, matrix![0.0, 2.0; 2.0, 0.0; 2.0, 0.0; 0.0, 0.0]);
}

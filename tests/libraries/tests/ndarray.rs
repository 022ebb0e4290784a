//! ndarray's arrays and views.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, cases};
use ndarray::linalg::{general_mat_mul, kron};
use ndarray::prelude::*;
use ndarray::{Data, NdFloat, Zip, concatenate, stack};
use std::ops::AddAssign;

const POINT: [f64; 6] = [0.7, -1.4, 0.9, 2.1, -0.3, 1.6];

/// Depends on each element in a way of its own.
#[differentiate]
fn weigh<S: Data<Elem = f64>, D: Dimension>(array: &ArrayBase<S, D>) -> f64 {
    let mut total = 0.0;
    for (i, value) in array.iter().enumerate() {
        total += (0.3 * value + i as f64).sin() * (1.0 + 0.1 * i as f64);
    }
    total
}

/// A matrix whose elements all vary. It lies by column, with its rows backwards.
#[differentiate]
fn twisted(x: &[f64], rows: usize, columns: usize) -> Array2<f64> {
    let element = |(i, j): (usize, usize)| (x[(i + 2 * j) % 6] + (3 * i + j * j) as f64).sin();
    Array2::from_shape_fn((rows, columns).f(), element).slice_move(s![..;-1, ..])
}

/// The last row, or else zeros of its shape.
#[differentiate]
fn last_row<D: ndarray::RemoveAxis>(
    array: &Array<f64, D>,
    is_wanted: bool,
) -> CowArray<'_, f64, D::Smaller> {
    match is_wanted {
        true => array.index_axis(Axis(0), array.shape()[0] - 1).into(),
        false => Array::zeros(array.raw_dim().remove_axis(Axis(0))).into(),
    }
}

#[differentiate]
fn damped(array: &Array2<f64>, rate: f64) -> Array2<f64> {
    array.mapv(|z| (z * rate).sin())
}

#[differentiate]
fn squared<T: NdFloat>(array: &Array2<T>) -> Array2<T> {
    array.mapv(|z| z * z)
}

cases! {
    fn kronecker_and_running_products(x) {
        let (a, b) = (twisted(x, 2, 3), twisted(&[x[5], x[0], x[3], x[1], x[4], x[2]], 3, 2));
        weigh(&kron(&a, &b.t())) + weigh(&kron(&Array2::eye(2), &b)) * weigh(&a.cumprod(Axis(1)))
    }

    fn windows_along_an_axis_and_with_a_stride(x) {
        let (a, mut total) = (twisted(x, 3, 5), 0.0);
        for window in a.axis_windows(Axis(1), 2) {
            total = 0.5 * total + weigh(&window);
        }
        for window in a.windows_with_stride((2, 2), (1, 2)) {
            total = 0.5 * total + weigh(&window);
        }
        total
    }

    fn shrinking_in_place(x) {
        let mut a = twisted(x, 5, 6);
        a.remove_index(Axis(1), 2);
        a[[3, 2]] *= x[0];
        a.slice_collapse(s![1..;-1, ..;2]);
        a.slice_axis_inplace(Axis(0), (1..).into());
        let whole = weigh(&a);
        a.collapse_axis(Axis(1), 1);
        a[[0, 0]] *= whole;
        weigh(&a)
    }

    fn loops_index_views_with_any_strides(x) {
        let mut a = twisted(x, 3, 4);
        let (view, column, mut total) = (a.slice(s![..;-1, 1..;2]), a.column(2), 0.0);
        for i in 0..view.nrows() {
            total = 0.9 * total + view[[i, 1]] * view[(0, i % 2)] * column[i] + column[1];
        }
        let mut part = a.slice_mut(s![1..;-1, ..;2]);
        for i in 0..part.nrows() {
            part[[i, 0]] *= total;
        }
        weigh(&a)
    }

    fn an_option_zips_no_iterator(x) {
        let (first, second) = (x.first(), x.last());
        first.zip(second).map_or(0.0, |(a, b)| a * b)
    }

    fn copies_on_write(x) {
        let a = twisted(x, 3, 2);
        let (mut row, mut zeros) = (last_row(&a, true), last_row(&a, false));
        row[0] *= x[1];
        zeros[1] = row[1] * x[2];
        weigh(&row) * weigh(&zeros) + weigh(&a)
    }

    fn operators_broadcast(x) {
        let (a, row) = (twisted(x, 3, 2), array![x[0], x[1] * x[2]]);
        let mut b = 2.0 * &a / &row - &a.column(0).insert_axis(Axis(1)) * &array![[x[3], 1.0]];
        b *= x[4];
        b -= &row;
        let mut corner = b.slice_mut(s![1..a.nrows(), ..;-1]);
        corner /= &(a.row(0).exp() + 1.0);
        b.row_mut(0).add_assign(&row);
        weigh(&(-b + a))
    }

    fn sums_of_arrays_that_are_consumed(x) {
        let (a, row) = (squared(&twisted(x, 3, 4)).as_standard_layout().to_owned(), aview1(&x[..4]));
        let (owned, twin) = (&a * x[0], &a * x[1]);
        let before = weigh(&owned);
        let sum = owned - row + &Array2::<f64>::ones((3, 4)) + a.slice(s![..;-1, ..]);
        before * weigh(&sum) + weigh(&(twin.clone() + row)) * weigh(&-twin) + weigh(&(&row - &a.row(0).slice(s![..;-1])))
    }

    fn maps_of_floats(x) {
        let (a, mut seen) = (twisted(x, 3, 4), x[0]);
        let (strided, spread) = (a.slice(s![..;2, 1..]), a.row(1));
        let looped = a.mapv(|z| {
            let mut powers = vec![z];
            (0..3).for_each(|k| powers.push(powers[k] * z.cos()));
            if z > 0.0 { powers[3] } else { powers.iter().sum() }
        });
        let running = strided.mapv(|z| { seen = (seen * z).sin() + x[2]; seen });
        weigh(&looped) + weigh(&running) * seen + weigh(&strided.mapv(f64::exp)) + weigh(&a.map(|z| z * z.sin())) + weigh(&a.mapv(|_| 2.0))
            + weigh(&spread.broadcast((2, 4)).unwrap().mapv(|z| z * z)) + weigh(&squared(&a))
            + weigh(&damped(&a, 0.3)) * weigh(&damped(&a, x[4]))
            + weigh(&Array::range(0.0, 3.0, 1.0).mapv(|z| z * x[1])) + weigh(&strided.abs().powf(x[3]))
    }

    fn sums_along_each_axis(x) {
        let (a, mut b) = (twisted(x, 3, 4), Array2::<f64>::ones((2, 3)));
        b.row_mut(0).assign(&a.column(2));
        let mut c = a.t().as_standard_layout().into_owned();
        c += &a.column(0);
        c *= &a.t();
        weigh(&a.sum_axis(Axis(0))) * weigh(&a.slice(s![.., ..;2]).mean_axis(Axis(1)).unwrap())
            + weigh(&b.sum_axis(Axis(0))) * c.sum() + weigh(&a.slice(s![..0, ..]).sum_axis(Axis(0)))
    }

    fn products(x) {
        let (a, b, v) = (twisted(x, 2, 3), twisted(x, 3, 4), arr1(&x[..3]));
        let mut c = twisted(x, 4, 2);
        general_mat_mul(x[0], &b.t(), &a.t(), x[1], &mut c);
        c.scaled_add(x[2], &a.dot(&v));
        weigh(&a.dot(&b)) + weigh(&v.dot(&b)) + weigh(&c) + v.dot(&b.column(1))
    }

    fn reductions(x) {
        let cube = twisted(x, 4, 3).to_shape((2, 3, 2)).unwrap().into_owned().permuted_axes([2, 0, 1]);
        cube.sum() * cube.mean().unwrap() + cube.std(1.0) + weigh(&cube.sum_axis(Axis(1)))
            + weigh(&cube.var_axis(Axis(2), 0.0)) + weigh(&cube.product_axis(Axis(0)))
            + weigh(&cube.map_axis(Axis(1), |lane| lane[0] * lane.product()))
            + weigh(&cube.fold_axis(Axis(0), x[0], |total, value| total * value + 1.0))
            + cube.fold(x[1], |total, &value| total.sin() + value)
    }

    fn maps_and_edits(x) {
        let mut a = twisted(x, 3, 3).mapv_into(|value| value * x[0]);
        a.zip_mut_with(&aview1(&x[..3]), |a, b| *a *= b);
        a.accumulate_axis_inplace(Axis(0), |before, current| *current += before.sin());
        a.diag_mut().mapv_inplace(f64::cos);
        a.swap([0, 1], [2, 2]);
        a[[1, 0]] *= x[5];
        a.column_mut(2).assign(&arr0(1.0));
        a.push_row(aview1(&x[3..])).unwrap();
        weigh(&a.slice(s![..;2, ..]).map(|value| value * value).clamp(0.05, x[3])) + weigh(&a.powi(3))
            + weigh(&a.t().diff(2, Axis(1))) + weigh(&(a.triu(1) + a.t().to_owned().reversed_axes().tril(-1)))
    }

    fn joins_and_picks(x) {
        let (a, v) = (twisted(x, 2, 3), Array::linspace(x[0], x[1], 3));
        let joined = concatenate(Axis(0), &[a.view(), Array2::from_diag(&v).view()]).unwrap();
        let listed: Array1<f64> = joined.t().into_iter().map(|value| value * x[2]).collect();
        let shaped = Array::from_shape_vec((3, 2).f(), x.to_vec()).unwrap();
        weigh(&joined.select(Axis(0), &[4, 0, 0])) + weigh(&stack![Axis(1), v, a.row(1)])
            + weigh(&listed.into_shape_with_order((5, 3)).unwrap()) + weigh(&shaped.t().to_owned().flatten())
    }

    fn lanes_and_zips(x) {
        let (mut a, b) = (twisted(x, 3, 4), twisted(x, 4, 3).reversed_axes());
        let mut totals = Array1::zeros(a.nrows());
        Zip::from(&mut totals).and(b.axis_iter(Axis(0))).for_each(|total, row| *total = row.dot(&row));
        Zip::from(a.outer_iter_mut()).and(b.rows()).for_each(|mut own, row| own += &row);
        azip!((index (i, _), a in &mut a, &b in &b) *a *= b + totals[i]);
        for (mut column, weight) in a.columns_mut().into_iter().zip(b.row(1)) {
            column *= *weight;
        }
        for (value, other) in a.iter_mut().zip(&b) {
            *value += other;
        }
        let mut sum = Zip::from(&a).and_broadcast(&b.row(0)).fold(0.0, |sum, a, b| sum + a * b);
        for (window, row) in totals.windows(2).into_iter().zip(a.outer_iter()) {
            sum += window[0] * window[1] * row[2];
        }
        sum + weigh(&Zip::from(&a).and(&b).map_collect(|a, &b| a * b.exp()))
    }
}

#[test]
fn a_masked_element_of_a_map_has_no_slope() {
    // Some elements are in runs that share a guard, and some are left over.
    let mask = Array1::from_shape_fn(19, |at| f64::from(at % 9 != 0));
    let slopes = gradient!(|a: &Array1<f64>| a.mapv(|z| z.sqrt()).dot(&mask), &(&mask * 4.0));
    assert_eq!(slopes, &mask * 0.25);
}

#[test]
fn a_closure_that_captures_nothing_leaves_one_slope_an_element() {
    let a = Array1::<f64>::linspace(0.0, 1.0, 10_000);
    let slopes = gradient!(|a: &Array1<f64>| a.mapv(|z| (z * z).sin() * z.exp()).sum(), &a);
    assert_close("the last", &[slopes[9_999]], &[1_f64.exp() * (2.0 * 1_f64.cos() + 1_f64.sin())]);
    assert!(ad_runtime::last_tape_size() < 32 * a.len());
}

#[test]
fn a_tangent_is_in_logical_order_whatever_the_memory() {
    #[differentiate]
    fn squares<T: NdFloat>(array: &ArrayRef2<T>) -> T {
        let mut copy = Array::zeros(array.raw_dim());
        copy.assign(array);
        (copy * array).sum()
    }

    let mut point = twisted(&POINT, 2, 3);
    let want = &point * 2.0;
    assert_eq!(point.to_flat(), Vec::from_iter(point.iter().copied()));
    assert_eq!(gradient!(|a| squares(a), &point), want);
    assert_eq!(gradient!(|a| squares(&a), point.slice(s![.., ..;-2])), want.slice(s![.., ..;-2]));
    point.move_along(&want, -0.5);
    assert_close("moved", &point.to_flat(), &[0.0; 6]);
}

#[test]
#[should_panic(expected = "a broadcast view cannot be a point")]
fn elements_that_share_memory_are_no_point() {
    gradient!(|a| a.sum(), aview1(&POINT).broadcast((2, 6)).unwrap());
}

#[test]
#[should_panic(expected = "rows")]
fn a_direction_of_another_shape_is_refused() {
    jvp!(|a| a.sum(), &Array2::<f64>::ones((2, 3)), &Array2::ones((3, 2)));
}

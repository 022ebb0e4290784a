//! Entries, iterators and copies.

use crate::*;
use nalgebra::*;
use num_complex::Complex;

cases! {
    fn swizzles(x) {
        let v = Vector3::new(x[0], x[1], x[2]);
        v.zy().perp(&v.xx()) * v.yzx().dot(&v.xyz())
    }

    fn entries(x) {
        let (mut v, mut m) = (Vector6::from_column_slice(x), square(x));
        v.x = v.y * v.z;
        v.w *= v.a + v.b;
        v[1] -= m[5];
        m.m12 = m.m21 * m.m33;
        m[(2, 0)] /= v.w;
        m[7] = 1.0;
        let wide = Matrix2x3::from_row_slice(x);
        weigh(&v) + weigh(&m) + wide.m13 * wide.m21 + wide.row(1)[2] * m.row(1).transpose().z
    }

    fn iterators(x) {
        let mut m = dense(x, 3, 4);
        let mut total = m.iter().enumerate().map(|(i, v)| v * i as f64).sum::<f64>();
        for v in m.iter_mut().skip(2) {
            *v *= total;
        }
        for v in &mut m.row_mut(1) {
            *v = v.sin();
        }
        for v in &m {
            total = 0.5 * total + v;
        }
        for v in m.view((1, 1), (2, 2)) {
            total = 0.5 * total + v * v;
        }
        total + m.row(2).iter().rev().fold(0.0, |sum, v| sum * 0.3 + v)
    }

    fn into_iterators(x) {
        let mut m = dense(x, 3, 3);
        for v in m.row_mut(1) {
            *v *= x[0];
        }
        weigh(&m) * m.row(1).into_iter().sum::<f64>()
    }

    fn lines(x) {
        let mut m = dense(x, 3, 4);
        for (i, mut row) in m.row_iter_mut().enumerate() {
            row *= x[i];
        }
        m.column_iter_mut().for_each(|mut column| column[1] = column[0] * column[2]);
        let rows = m.row_iter().map(|row| row.norm()).collect::<Vec<_>>();
        weigh_slice(&rows) + m.column_iter().map(|column| column[1].sin()).sum::<f64>()
    }

    fn slices(x) {
        let mut m = dense(x, 3, 4);
        m.as_mut_slice()[4] *= x[0];
        m.column_mut(2).as_mut_slice().reverse();
        weigh_slice(m.as_slice()) * weigh_slice(m.column(1).as_slice())
    }

    fn selections(x) {
        let m = dense(x, 4, 5);
        let block = m.view((1, 1), (3, 3));
        weigh(&block.transpose()) + weigh(&block.lower_triangle()) + weigh(&m.upper_triangle())
            + weigh(&block.diagonal()) + weigh(&block.clone_owned()) * weigh(&block.into_owned())
            + weigh(&m.clone().resize(5, 2, x[0]))
            + weigh(&m.clone().remove_row(1).remove_column(3))
    }

    fn parts_of_vectors(x) {
        let (a, b) = pair(x);
        let long = a.push(b.x * b.y);
        weigh(&long) * weigh(&long.xyz()) * weigh(&b.xy()) + (a.transpose() * b).to_scalar()
    }

    fn a_capture_of_a_map_starts_as_a_constant(x) {
        let (mut m, mut gain) = (dense(x, 2, 2), 1.0);
        for _ in 0..3 {
            m = m.map(|v| (v * gain).sin());
            gain *= x[1];
        }
        weigh(&m)
    }

    fn maps(x) {
        let m = dense(x, 3, 4);
        let (left, right) = (m.view((0, 0), (2, 2)), m.view((1, 2), (2, 2)));
        weigh(&m.map(|v| v * x[0])) + weigh(&left.map(f64::exp))
            + weigh(&right.map(|v| if v > 0.0 { v * v } else { v.sin() }))
            + weigh(&right.map_with_location(|i, j, v| v * x[i + 2 * j]))
            + weigh(&left.zip_map(&right, |a, b| a * b.cos()))
            + right.fold(x[1], |total, v| total * v + x[2])
    }

    fn a_copy_is_written_apart_from_its_original(x) {
        let mut a = square(x);
        let mut b = a;
        b[(0, 1)] *= x[0];
        let c = a;
        a.row_mut(1).fill(x[1]);
        let mut list = vec![b; 2];
        list[0] *= x[2];
        list[1].m11 = 0.0;
        weigh(&a) + weigh(&b) * weigh(&c) + weigh(&list[0]) * weigh(&list[1])
    }

    fn a_clone_is_written_apart_from_its_original(x) {
        let mut a = dense(x, 3, 2);
        let (mut b, c, mut d) = (a.clone(), a.column(1).into_owned(), a.clone_owned());
        b.column_mut(0).scale_mut(x[0]);
        a.iter_mut().for_each(|v| *v *= *v);
        d += &a;
        let mut view = a.columns_mut(0, 2);
        let before = view.clone_owned();
        view.fill(x[3]);
        weigh(&a) + weigh(&b) * weigh(&c) + weigh(&d) * weigh(&before)
    }

    fn complex_entries(x) {
        let mut m = DMatrix::from_fn(2, 3, |i, j| Complex::new(x[i + j], x[5 - j]));
        let copy = m.clone();
        m[(1, 1)] = m[(0, 2)] * m[(1, 0)];
        m[(0, 0)].im *= x[2];
        m.swap_columns(0, 2);
        let turned = m.transpose().map(|z| z * z);
        weigh(&turned.map(|z| z.re)) + weigh(&copy.row(1).map(|z| z.norm())) + turned[(2, 0)].im
    }

    fn integer_entries(x) {
        let order = Matrix2::new(3_usize, 0, 5, 1);
        let signs = dense(x, 2, 2).map(|v| if v > 0.0 { 1 } else { -2 });
        weigh(&order.map(|i| x[i] * x[2])) * f64::from(signs[(1, 0)]) + x[order[(0, 1)]]
    }
}

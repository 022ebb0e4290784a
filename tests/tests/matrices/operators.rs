//! Arithmetic operators and sums.

use crate::*;

cases! {
    fn static_operands(x) {
        let ((a, b), m) = (pair(x), square(x));
        weigh(&(a + b - &a * x[0] + x[1] * &b - (&a - b) / x[3] + -&a))
            + weigh(&(m * a + &m * &b - 2.0 * (m * m) * -a))
            + weigh(&(a * b.transpose())) + (a.transpose() * m * b)[0] * (a.transpose() * b)[(0, 0)]
    }

    fn dynamic_operands(x) {
        let (a, b, v) = (dense(x, 2, 3), dense(x, 3, 2), column(x, 3));
        weigh(&(&a * &b + a.clone() * &b * x[0] - &a * b.clone() / 3.0))
            + weigh(&(&a + b.transpose() - (b.transpose() - &a)))
            + weigh(&(x[1] * -(&a * &v))) + weigh(&(square(x) * v))
    }

    fn views_as_operands(x) {
        let (m, mut other) = (dense(x, 4, 5), dense(x, 3, 3));
        let (a, b) = (m.view((1, 0), (3, 3)), m.view((0, 2), (3, 3)));
        weigh(&(a + b)) + weigh(&(&a - &other)) + weigh(&(a * &b)) + weigh(&(x[0] * a))
            + weigh(&(-b / x[1])) + weigh(&(m.column(1) * m.row(2)))
            + weigh(&(other.row_mut(1) * a))
    }

    fn constant_operands(x) {
        let (fixed, m) = (Matrix3::new(1.0, 2.0, 0.0, -1.0, 0.5, 3.0, 0.2, 0.0, 1.0), square(x));
        weigh(&(fixed * m)) + weigh(&(m * fixed)) + weigh(&(fixed - m)) + weigh(&(m + fixed))
            + weigh(&(fixed * x[0])) + weigh(&(x[1] * fixed)) + weigh(&(fixed / x[2]))
            + fixed.dot(&m) * fixed.column(1).dot(&m.column(0))
    }

    fn assigning_forms(x) {
        let (mut m, mut v, mut total) = (square(x), column(x, 3), Vector3::zeros());
        m *= m;
        m -= square(x);
        m /= x[3];
        m *= m[(0, 1)];
        v += m.column(1);
        v -= &column(x, 3);
        v *= 0.5;
        for i in 0..3 {
            total += m.column(i) * v[i];
        }
        weigh(&m) + weigh(&total)
    }

    fn sums_of_vectors(x) {
        let vectors: Vec<_> = x.windows(3).map(|w| Vector3::new(w[0], w[1] * w[2], 1.0)).collect();
        let mixed = [DVector::zeros(2), column(x, 2), DVector::repeat(2, 1.0)];
        weigh(&vectors.iter().sum::<Vector3<f64>>())
            + weigh(&vectors.iter().map(|v| v * v.x).sum::<Vector3<f64>>())
            + weigh(&vectors[..0].iter().sum::<Vector3<f64>>())
            + weigh(&vectors.iter().fold(Vector3::zeros(), |sum, v| sum * 0.5 + v))
            + weigh(&mixed.iter().sum::<DVector<f64>>())
    }

    fn large_products(x) {
        let (a, b) = (dense(x, 13, 15), dense(x, 14, 13));
        let (block, fixed) = (a.view((1, 1), (12, 14)), DMatrix::from_fn(14, 12, |i, j| 0.01 * (i * j) as f64));
        weigh(&(block * &b)) + weigh(&(block * &fixed)) + weigh(&(&fixed * block))
            + weigh(&b.tr_mul(&b)) + weigh(&b.tr_mul(&fixed)) + weigh(&fixed.tr_mul(&b))
    }

    fn a_matrix_changes_between_its_products(x) {
        let (mut m, mut v) = (dense(x, 6, 6) * 0.4, column(x, 6));
        for step in 0..3 {
            v = &m * &m * v;
            m[(step, 1)] = v[0].sin();
            v = m.tr_mul(&v);
            let mut block = m.columns_mut(0, 6);
            v = &block * v;
            block.row_mut(2).scale_mut(x[0]);
            v = &block * v;
        }
        weigh(&v)
    }
}

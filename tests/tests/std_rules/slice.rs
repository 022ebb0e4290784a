use crate::{drain, rows, weigh, weigh_rows};

cases! {
    fn pieces_that_a_closure_ends(x) {
        let mut total = 0.0;
        for run in x.chunk_by(|a, b| a < b).chain(x.split(|v| *v < 0.0)).chain(x[1..].rchunks_exact(2)) {
            total = 0.5 * total + weigh(run);
        }
        let empty = x[..0].split(|v| *v < 0.0).count() + x[..0].chunk_by(|a, b| a < b).count();
        total * empty as f64 + weigh(&vec![[x[0], x[1]], [x[2], x[3] * x[4]]].into_flattened())
    }

    fn pieces_that_are_arrays(x) {
        let ([a, b], (pairs, rest)) = (*x.first_chunk().unwrap(), x[1..].as_chunks::<2>());
        let ((head, tail), (front, [last])) =
            (x.split_first_chunk::<3>().unwrap(), x.split_last_chunk().unwrap());
        a * b * pairs[0][1] * rest[0]
            + head[2] * tail[0] * front[1] * last * x.last_chunk::<2>().unwrap()[0]
            + x.array_windows().map(|[a, b]| a * b).sum::<f64>()
            + [[a, x[2]], [x[3], b]].as_flattened()[1..].iter().product::<f64>()
    }
    fn elements_without_checks_and_several_at_once(x) {
        let mut values = x.to_vec();
        // SAFETY: the point has four elements.
        unsafe { *values.get_unchecked_mut(0) *= x.get_unchecked(1..)[1] };
        let [first, last] = values.get_disjoint_mut([0, 3]).unwrap();
        *last *= *first;
        std::slice::from_ref(&values[3])[0] * std::convert::identity(values[0])
    }
    fn methods_by_their_paths(x) {
        let rows = Vec::from_iter(x.chunks(2).map(<[f64]>::to_vec));
        let all = <[f64; 4]>::try_from(&x[..4]).unwrap();
        let power = f64::powi;
        power(rows[1][0], 3) * all[1] * rows.iter().map(Vec::len).sum::<usize>() as f64
    }

    fn reads_elements(x) {
        let (head, tail) = x.split_first().unwrap();
        let (end, front) = tail.split_last().unwrap();
        let (left, right) = x[1..].split_at(2);
        let absent = x.get(9).unwrap_or(&x[2]) * x[..0].last().unwrap_or(&x[3]);
        head * end * weigh(front) + left.last().unwrap() * right.first().unwrap() + absent
            + x.get(4).unwrap() * weigh(x.get(2..5).unwrap()) * x.split_at_checked(4).unwrap().1[1]
    }

    fn writes_elements(x) {
        let mut v = x.to_vec();
        *v.first_mut().unwrap() *= x[1];
        *v[..4].last_mut().unwrap() *= x[2];
        *v.get_mut(2).unwrap() = 3.0;
        v.get_mut(3..).unwrap()[1] *= x[0];
        let (head, tail) = v.split_first_mut().unwrap();
        let (end, front) = tail.split_last_mut().unwrap();
        front[0] *= *head * *end;
        *end *= front[2];
        *head += *end;
        weigh(&v)
    }

    fn copy_of_one_half_outlives_writes(x) {
        let mut v = x.to_vec();
        let (left, right) = v.split_at_mut(2);
        let before = right.to_vec();
        right[1] *= left[1];
        left.swap_with_slice(&mut right[2..]);
        weigh(&v) * weigh(&before)
    }

    fn pieces(x) {
        drain(x[1..].windows(2).rev().map(|w| w[0] * w[1]))
            + drain(x.chunks(4).map(|c| weigh(c)))
            + drain(x.rchunks(4).map(|c| weigh(c)))
            + drain(x.chunks_exact(2).skip(1).map(|c| c[0] / c[1]))
            + weigh(x.chunks_exact(4).remainder())
            + drain(x[..0].windows(2).map(|w| w[0]))
    }

    fn mutable_pieces(x) {
        let mut v = vec![1.0; 7];
        for (chunk, x) in v.chunks_mut(3).zip(x) {
            chunk[0] = x * x;
        }
        for chunk in v[1..].chunks_exact_mut(2).rev() {
            chunk[0] *= chunk[1] * x[4];
        }
        v.rchunks_mut(4).for_each(|chunk| chunk[1] += x[5] * chunk[0]);
        weigh(&v)
    }

    fn overwrites(x) {
        let mut v = x.repeat(2);
        v[..2].fill(x[3] * x[4]);
        v[10..].fill(2.0);
        v[2..4].copy_from_slice(&x[4..]);
        v.copy_within(1..6, 3);
        v.copy_within(4.., 2);
        v[4..6].clone_from_slice(&[1.0, x[0]]);
        let mut level = x[2];
        v[7..9].fill_with(|| {
            level *= x[1];
            level
        });
        weigh(&v)
    }

    fn permutes(x) {
        let mut v = x.to_vec();
        v[1..].reverse();
        v.rotate_left(2);
        v[0] *= v[1];
        v[..5].rotate_right(1);
        v.swap(0, 4);
        v.swap(2, 2);
        v[..0].rotate_left(0);
        weigh(&v)
    }

    fn clones_of_rows_are_independent(x) {
        let mut a = rows(x);
        let mut b = a.to_vec();
        b[0][1] *= x[2];
        a[2][0] *= x[1];
        let mut c = rows(x);
        c[..2].fill(vec![x[0], x[5]]);
        c[0][0] *= x[3];
        c[2..].clone_from_slice(&a[..1]);
        c[2][0] *= x[4];
        c.reverse();
        weigh_rows(&a) * weigh_rows(&b) + weigh_rows(&c) + weigh(&a.concat())
            + weigh(&[&x[3..], &x[..0], &x[..2]].concat())
    }

    fn searches(x) {
        let knots = [x[1], x[4], x[0], x[3]];
        let i = knots.partition_point(|knot| *knot < x[2]);
        let j = knots.binary_search_by(|knot| knot.total_cmp(&x[5])).unwrap_err();
        let k = knots.binary_search_by_key(&2, |knot| *knot as i32).unwrap();
        knots[i - 1] * knots[j] * knots[k]
    }
}

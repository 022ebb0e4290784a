//! Closures, chains and borrowed items that are written out where they are used, and those that must not be.

use ad_runtime::prelude::*;

#[differentiate]
fn doubled(x: f64) -> f64 {
    2.0 * x
}

cases! {
    fn a_closure_that_is_only_called(x) {
        let scale = x[0];
        let blend = |a: f64, b| a * b + scale;
        let twice = |scale: f64| blend(scale, scale) * blend(1.0, scale);
        let constant = blend(2.0, 3.0);
        (1..6).map(|i| twice(x[i]) * constant).sum::<f64>() + blend(x[2], x[1])
    }

    fn a_closure_whose_capture_is_hidden_later(x) {
        let (scale, shift) = (x[0], x[1]);
        let (scaled, shifted, named) = (|a: f64| a * scale, |a: f64| a + shift, |a: f64| doubled(a) * a);
        let first = |a: f64| a * scale;
        let scale = x[2];
        let second = |a: f64| doubled(a) * a;
        let doubled = |a: f64| a * a;
        first(scale) * first(x[3]) + second(x[4]) * second(doubled(x[5])) + scaled(shifted(named(x[1])))
    }

    fn a_closure_named_like_what_it_captures(x) {
        let scale = x[0];
        let scale = |a: f64| a * scale;
        let shift = |a: f64| a + x[1];
        let shift = |a: f64| shift(a) * a;
        scale(x[1]) * scale(x[2]) + shift(x[3]) * shift(x[4])
    }

    fn a_closure_takes_its_types_from_all_calls(x) {
        let square = |a| a * a;
        let bump = |values: &mut [f64], at: usize| values[at] *= x[0];
        let mut values = x.to_vec();
        bump(&mut values, 1);
        bump(&mut values, 1);
        values[1] * f64::from(square(0.1) * square(0.3_f32))
    }

    fn a_chain_in_a_variable(x) {
        let mut count = 2;
        let squares = x.iter().map(|a| a * a);
        let first = x.iter().take(count).map(|a| a.sin());
        count += 2;
        let hidden = x.iter().map(|a| a.cos());
        let x = &x[count..];
        squares.sum::<f64>() * first.sum::<f64>() + hidden.sum::<f64>() * x[0]
    }

    fn items_that_are_pushed(x) {
        let mut all = Vec::new();
        for piece in x.chunks(2) {
            all.extend(piece.iter().filter(|a| **a != 0.0).map(|a| a * piece[0]));
        }
        all.extend(x.iter().zip(&x[1..]).map(|(a, _)| a));
        let (sines, squares): (Vec<f64>, Vec<_>) = all.iter().map(|a| (a.sin(), a * a)).unzip();
        let (copies, _): (Vec<f64>, Vec<f64>) = x.iter().map(|a| (a, -a)).unzip();
        sines.iter().zip(&squares).map(|(a, b)| a * b).sum::<f64>() * copies[1]
    }

    fn borrowed_items_of_an_array(x) {
        let (mut rows, mut pairs) = ([[1.0; 2]; 3], [(x[0], 1.0), (2.0, x[1])]);
        for (i, rows) in rows.iter_mut().enumerate().rev() {
            for (entry, factor) in rows.iter_mut().zip(&x[i..]) {
                *entry *= factor * x[i];
            }
            rows[0] += rows[1];
        }
        for pair in &mut pairs {
            pair.0 *= pair.1;
        }
        for (i, row) in rows.iter_mut().skip(1).enumerate() {
            row.swap(0, i);
        }
        rows[0][0] * rows[1][1] + rows[2][0] * pairs[0].0 + pairs[1].0
    }

    fn pieces_of_slices(x) {
        let (mut all, few) = (x.to_vec(), [x[0], x[1], x[2]]);
        for (piece, pair) in all.chunks_mut(4).rev().zip(few.windows(2)) {
            let last = piece.len() - 1;
            piece[0] *= doubled(piece[last]) * pair[1];
        }
        all.chunks_exact(2).skip(1).map(|pair| doubled(pair[0]) * pair[1]).sum::<f64>() * all[0]
    }

    fn stages_without_an_option_or_a_slot(x) {
        let kept = x.iter().enumerate().filter_map(|(i, a)| (i % 3 != 0).then(|| a * a)).sum::<f64>();
        let running = x.iter().scan((x[0], 0), |state, a| {
            state.0 *= a;
            state.1 += 1;
            (state.1 < 4).then_some(state.0)
        });
        let rows = vec![x[..2].to_vec(), vec![], x[2..].to_vec()];
        kept * running.sum::<f64>() + rows.iter().flatten().map(|a| a.sin()).product::<f64>()
    }
}

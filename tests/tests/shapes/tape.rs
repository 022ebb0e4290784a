//! What a turn of a loop keeps on the tape, which shows whether its shadows were flat.

use crate::chains::Signal;
use crate::closures::twice;
use crate::kernels::{eliminate, weighted};
use crate::lengths::{Vector, midpoint};
use crate::presumptions::Rod;
use crate::records::{Grid, Pair};
use crate::tables::stretched;
use crate::withdrawals::Filter;
use ad_runtime::last_tape_size;
use ad_runtime::prelude::*;
use nalgebra::{DVector, Vector3};

const TURNS: usize = 10_000;

#[track_caller]
fn assert_floats_a_turn(most: usize) {
    let floats = last_tape_size() / TURNS / size_of::<f64>();
    assert!(floats <= most, "{floats} floats a turn");
}

#[test]
fn sums_of_small_values_keep_nothing() {
    #[differentiate]
    fn walk(x: f64, turns: usize) -> f64 {
        let (mut pair, mut vector) = (Pair::default(), Vector3::zeros());
        for _ in 0..turns {
            pair += Pair { a: x, b: 1.0 };
            vector -= Vector3::new(1.0, pair.b, x);
        }
        pair.a - 2.0 * vector.z
    }
    assert_eq!(gradient!(|x| walk(x, TURNS), 0.5), 3.0 * TURNS as f64);
    assert_floats_a_turn(0);
}

#[test]
fn a_constant_argument_keeps_nothing() {
    #[differentiate]
    fn scaled(x: f64, data: &[Pair]) -> f64 {
        x * data.iter().map(|datum| datum.a * datum.b).sum::<f64>()
    }
    let data = vec![Pair { a: 2.0, b: 3.0 }; TURNS];
    assert_eq!(gradient!(|x| scaled(x, &data), 2.0), 6.0 * TURNS as f64);
    assert_floats_a_turn(0);
}

#[test]
fn a_square_and_a_literal_power_keep_one_float_each() {
    #[differentiate]
    fn settle(mut x: f64, turns: usize) -> f64 {
        for _ in 0..turns {
            x = (x * x).powi(3);
        }
        x
    }
    assert_eq!(gradient!(|x| settle(x, 2), 1.0), 36.0);
    gradient!(|x| settle(x, TURNS), 1.0);
    assert_floats_a_turn(2);
}

#[test]
fn a_map_that_captures_only_constants_keeps_one_slope_an_entry() {
    #[differentiate]
    fn damped(v: &DVector<f64>, rate: f64) -> f64 {
        v.map(|z| (z * rate).sin() * z.exp()).sum()
    }
    let slopes = gradient!(|v: &DVector<f64>| damped(v, 3.0), &DVector::zeros(TURNS));
    assert_eq!(slopes, DVector::repeat(TURNS, 3.0));
    // The other two are the adjoints of the entry and of its image.
    assert_floats_a_turn(3);
}

#[test]
fn a_short_loop_and_a_table_keep_only_their_factors() {
    #[differentiate]
    fn dot(a: &[f64; 3], b: &[f64; 3]) -> f64 {
        std::array::from_fn::<f64, 3, _>(|index| a[index] * b[index]).iter().sum()
    }
    #[differentiate]
    fn total(x: f64, turns: usize) -> f64 {
        (0..turns).map(|_| dot(&[x, 1.0, x], &[1.0, 2.0, 3.0])).sum()
    }
    assert_eq!(gradient!(|x| total(x, TURNS), 2.0), 4.0 * TURNS as f64);
    assert_floats_a_turn(8);
}

#[test]
fn a_simple_index_mut_keeps_an_address_and_a_mark() {
    #[differentiate]
    fn filled(x: f64, turns: usize) -> f64 {
        let mut grid = Grid { columns: 2, cells: vec![0.0; 4] };
        for turn in 0..turns {
            grid[(turn % 2, 1)] = x;
        }
        grid[(0, 1)] * grid[(1, 1)]
    }
    assert_eq!(gradient!(|x| filled(x, TURNS), 3.0), 6.0);
    assert_floats_a_turn(2);
}

#[test]
fn a_pinned_record_keeps_no_address() {
    #[differentiate]
    fn total(pairs: &[Pair], turns: usize) -> f64 {
        let first = &pairs[0];
        (0..turns).map(|_| first.a - first.b).sum()
    }
    let slopes = gradient!(|pairs| total(pairs, TURNS), &[Pair::default()][..]);
    assert_eq!(slopes.to_flat(), [TURNS as f64, -(TURNS as f64)]);
    assert_floats_a_turn(0);
}

#[test]
fn literal_indices_and_factors_keep_nothing() {
    #[differentiate]
    fn turned(x: f64, turns: usize) -> f64 {
        let mut pair: [f64; 2] = [x, 0.0];
        for _ in 0..turns {
            pair = [pair[1] * 2.0, pair[0] / 2.0];
        }
        pair[0]
    }
    assert_eq!(gradient!(|x| turned(x, TURNS), 3.0), 1.0);
    assert_floats_a_turn(0);
}

#[test]
fn the_map_of_an_aliased_array_keeps_no_block() {
    #[differentiate]
    fn total(x: f64, turns: usize) -> f64 {
        (0..turns).map(|_| stretched([x, x, 1.0], x)[2]).sum()
    }
    assert_eq!(gradient!(|x| total(x, TURNS), 3.0), TURNS as f64);
    assert_floats_a_turn(24);
}

#[test]
fn a_closure_of_flat_values_keeps_no_block() {
    #[differentiate]
    fn swapped(x: f64, turns: usize) -> f64 {
        let mut pair = [x, 1.0];
        for _ in 0..turns / 2 {
            pair = twice(|&[a, b]| [b, a], pair);
        }
        pair[0]
    }
    assert_eq!(gradient!(|x| swapped(x, TURNS), 3.0), 1.0);
    assert_floats_a_turn(12);
}

#[test]
fn a_collect_and_a_sum_keep_only_the_adjoints_wherever_they_stand() {
    #[differentiate]
    fn copies(x: f64, turns: usize) -> Signal {
        Signal { samples: (0..turns).map(|_| -x).collect(), energy: (0..turns).map(|_| x).sum() }
    }
    let slope = gradient!(
        |x| {
            let made = copies(x, TURNS);
            made.samples[7] + made.energy
        },
        3.0
    );
    assert_eq!(slope, TURNS as f64 - 1.0);
    assert_floats_a_turn(1);
}

#[test]
fn a_kernel_keeps_no_adjoints_for_constants_and_no_factors_for_their_sake() {
    let data = vec![2.0; TURNS];
    let slopes = gradient!(|weights| weighted(weights, &data, 3.0), &vec![1.0; TURNS]);
    assert_eq!(slopes, vec![6.0; TURNS]);
    // The point's adjoint, and a copy of the data.
    assert_floats_a_turn(2);
}

#[test]
fn a_search_of_a_sorted_slice_leaves_nothing_on_the_tape() {
    #[differentiate]
    fn look_up(knots: &[f64], searches: usize) -> f64 {
        let mut found = 0;
        for search in 0..searches {
            let at = knots[0] + search as f64;
            found += knots.partition_point(|knot| knot.exp() < at);
        }
        knots[found % knots.len()] * knots[1]
    }
    let [few, many] = [10, 10_000].map(|len| {
        let knots = Vec::from_iter((0..len).map(|index| f64::from(index) / 5e3));
        let sizes = [1, 100].map(|searches| {
            gradient!(|knots: &[f64]| look_up(knots, searches), &knots);
            ad_runtime::last_tape_size()
        });
        sizes[1] - sizes[0]
    });
    assert!(many < few + few / 10, "{few} bytes grew to {many}");
}

#[test]
fn a_kernel_over_rows_keeps_no_addresses() {
    #[differentiate]
    fn corner(factor: f64, len: usize) -> f64 {
        let mut rows = vec![vec![1.0; len], vec![2.0; len]];
        eliminate(&mut rows, 0, 1, factor);
        rows[0][0]
    }
    assert_eq!(gradient!(|factor| corner(factor, TURNS), 3.0), -2.0);
    // The adjoints of both rows, and the entries that the factor meets.
    assert_floats_a_turn(3);
}

#[test]
fn a_withdrawn_record_keeps_one_set_of_addresses() {
    #[differentiate]
    fn delay(filter: &mut Filter) {
        for _ in 0..TURNS {
            filter.delays = [filter.delays[1] + filter.gain, filter.delays[0]];
        }
    }
    #[differentiate]
    fn delayed(gain: f64) -> f64 {
        let mut filters = vec![Filter { gain, ..Filter::default() }];
        delay(&mut filters[0]);
        filters[0].delays[0]
    }
    assert_eq!(gradient!(delayed, 3.0), (TURNS / 2) as f64);
    assert_floats_a_turn(0);
}

#[test]
fn a_loop_over_fields_keeps_no_addresses() {
    #[differentiate]
    fn heated(x: f64, len: usize) -> f64 {
        let mut rod = Rod { heat: vec![0.0; len], flux: vec![0.0; len], rate: 0.0, width: 0 };
        rod.flux[1] = x;
        rod.step();
        rod.heat[2]
    }
    assert_eq!(gradient!(|x| heated(x, TURNS), 3.0), -1.0);
    // These are the adjoints of the two fields.
    assert_floats_a_turn(2);
}

#[test]
fn a_literal_factor_and_a_square_are_known_for_fields_too() {
    #[differentiate]
    fn settle(x: f64, turns: usize) -> f64 {
        let mut pair = Pair { a: x, b: 0.0 };
        for _ in 0..turns {
            pair.a = 4.0 * (pair.a * pair.a) / 4.0;
        }
        pair.a
    }
    assert_eq!(gradient!(|x| settle(x, 3), 1.0), 8.0);
    gradient!(|x| settle(x, TURNS), 1.0);
    assert_floats_a_turn(1);
}

#[test]
fn a_branch_around_helpers_on_aliases_keeps_nothing() {
    type Point = [f64; 2];
    #[differentiate]
    fn area(a: Point, b: Point) -> f64 {
        a[0] * b[1] - a[1] * b[0]
    }
    #[differentiate]
    fn unsigned(a: Point, b: Point) -> f64 {
        if a[0] > 0.0 { area(a, b) } else { area(b, a) }
    }
    assert_eq!(gradient!(|a| unsigned(a, [3.0, 5.0]), [1.0, 2.0]), [5.0, -3.0]);
    assert_eq!(last_tape_size(), 0);
}

#[test]
fn a_helper_on_an_alias_may_still_recurse_through_an_operator() {
    #[derive(Tangent, Clone, Copy)]
    struct Halved(f64);
    type Number = Halved;
    #[differentiate]
    impl std::ops::Neg for Halved {
        type Output = f64;
        fn neg(self) -> f64 {
            descend(0.5 * self.0)
        }
    }
    #[differentiate]
    fn negated(x: Number) -> f64 {
        -x
    }
    #[differentiate]
    fn descend(x: f64) -> f64 {
        if x > 1.0 { negated(Halved(x)) } else { x * x }
    }
    assert_eq!(gradient!(descend, 3.0), 2.0 * 3.0 / 16.0);
}

#[test]
fn generic_lengths_and_operators_keep_no_block() {
    #[differentiate]
    fn settled(x: f64, turns: usize) -> f64 {
        let mut v = Vector([x, x, 1.0]);
        for _ in 0..turns {
            v = midpoint(v, v) + v - v;
        }
        v.0[1]
    }
    assert_eq!(gradient!(|x| settled(x, TURNS), 3.0), 1.0);
    assert_floats_a_turn(12);
}

#[test]
fn what_is_written_out_at_its_use_keeps_nothing() {
    #[differentiate]
    fn total(x: f64, turns: usize) -> f64 {
        let shifted = |a: f64| a + x;
        let terms = (0..turns).map(|_| {
            let mut pair = [x, 1.0];
            for entry in pair.iter_mut() {
                *entry = shifted(*entry);
            }
            pair[0] + pair[1]
        });
        terms.sum()
    }
    assert_eq!(gradient!(|x| total(x, TURNS), 3.0), 3.0 * TURNS as f64);
    assert_floats_a_turn(1);
}

#[test]
fn extending_by_a_chain_records_no_calls() {
    #[differentiate]
    fn total(x: f64, turns: usize) -> f64 {
        let mut items = Vec::with_capacity(turns);
        items.extend((0..turns).map(|_| x + 1.0));
        items[turns - 1]
    }
    assert_eq!(gradient!(|x| total(x, TURNS), 3.0), 1.0);
    assert_floats_a_turn(8);
}

//! Patterns in `let`, `match`, parameters and assignments.

use ad_runtime::prelude::*;
use ad_tests::check;

#[derive(Clone, Copy, Default, Tangent)]
struct Body {
    mass: f64,
    position: [f64; 2],
    id: u32,
}

#[derive(Tangent)]
struct Metres(f64);

#[test]
fn in_parameters() {
    #[differentiate]
    fn moment(
        &Body { mass, position: [x, _], .. }: &Body,
        Metres(arm): Metres,
        (mut gain, _): (f64, f64),
        whole @ [first, ..]: [f64; 2],
    ) -> f64 {
        gain *= mass;
        gain * (x - arm) * first + whole[1] * whole[0]
    }
    check!(
        |x| moment(
            &Body { mass: x[0], position: [x[1], x[2]], id: 1 },
            Metres(x[2]),
            (x[1], x[0]),
            [x[2], x[0]]
        ),
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn slices_with_a_rest() {
    #[differentiate]
    fn fold_ends(mut x: &[f64]) -> f64 {
        let mut total = 1.0;
        loop {
            match x {
                [] => return total,
                [only] => return total * only,
                [first, middle @ .., last] => {
                    total = total * first + last.sin();
                    x = middle;
                }
            }
        }
    }
    check!(|x| fold_ends(x), [0.5, 1.2, -0.7, 0.4], [0.5, 1.2, -0.7, 0.4, 2.0]);
}

#[test]
fn arrays_with_a_rest_by_value() {
    check!(
        |x| {
            let [head @ .., last] = [x[0], x[1] * x[0], x[2], x[1]];
            let [_, tail @ ..] = head;
            tail[0] * tail[1].exp() + last * head[0]
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn writes_through_default_binding_modes() {
    #[differentiate]
    fn drift(bodies: &mut [Body]) {
        if let [Body { mass, position: [x, y], .. }, rest @ ..] = bodies {
            *x *= *y;
            for Body { position, .. } in rest {
                position[1] += *mass * *x;
                *mass *= position[1];
            }
        }
    }
    check!(
        |x| {
            let mut bodies = [Body { mass: x[0], position: [x[1], x[2]], id: 0 }; 3];
            drift(&mut bodies);
            bodies[0].mass * bodies[2].position[1] + bodies[1].position[0]
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn ref_and_ref_mut() {
    check!(
        |x| {
            let mut state = (x[0], Some(x[1]), x[2]);
            let (ref mut a, _, c) = state;
            *a *= c;
            if let (ref a, Some(ref mut b), mut c) = state {
                c *= *b;
                *b += a * c;
            }
            state.0 * state.1.unwrap() * state.2
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn alternatives_bind_different_places() {
    #[differentiate]
    fn pick(a: Option<f64>, b: Option<f64>) -> f64 {
        match (a, b) {
            (Some(v), _) | (_, Some(v)) if v > 1.0 => v * v,
            (Some(v), None) | (None, Some(v)) => v.sin(),
            (Some(a), Some(b)) => a * b,
            (None, None) => 0.0,
        }
    }
    check!(
        |x| pick(Some(x[0]), Some(x[1])) + pick(None, Some(x[0])) * pick(Some(x[1]), None),
        [0.5, 1.2],
        [1.5, 1.2],
        [0.5, 0.2]
    );
}

#[test]
fn alternatives_inside_a_pattern() {
    #[differentiate]
    fn either(reading: Option<(bool, [f64; 2])>) -> f64 {
        match reading {
            Some((true, [v, _]) | (false, [_, v])) => v.exp(),
            None => 0.0,
        }
    }
    check!(|x| either(Some((x[0] > 0.0, [x[0], x[1]]))), [0.5, 1.2], [-0.5, 1.2]);
}

#[test]
fn destructuring_assignment() {
    check!(
        |x| {
            let (mut a, mut b, mut v) = (x[0], x[1], [x[2], 1.0, x[0]]);
            for _ in 0..3 {
                (a, b) = (b, a * b + v[0]);
                [v[2], v[0], _] = v;
                (v[1], (a, _)) = (a, (v[1] + a, b));
            }
            Body { mass: a, position: [b, ..], .. } = Body { mass: b, position: [a, b], id: 0 };
            Metres(v[0]) = Metres(v[0] * v[2]);
            a * b.sin() + v[0] * v[1]
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn struct_update_takes_the_other_fields() {
    check!(
        |x| {
            let base = Body { mass: x[0], position: [x[1], x[2]], id: 0 };
            let heavier = Body { mass: base.mass * x[1], ..base };
            let mut blank = Body { position: heavier.position, ..Default::default() };
            blank = Body { mass: blank.mass + blank.position[1], ..blank };
            heavier.mass * heavier.position[0] + blank.mass * base.mass
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn a_binding_is_a_copy_of_the_place() {
    check!(
        |x| {
            let mut best = Some((x[0], x[1]));
            for &value in x {
                match best {
                    Some((a, b)) if value > a => {
                        best = None;
                        if b > 0.0 {
                            best = Some((b * value, a));
                        }
                    }
                    Some(pair @ (a, _)) => {
                        best = Some((0.1, value));
                        best = best.map(|(c, d)| (c + a * pair.1, d));
                    }
                    None => {}
                }
            }
            let Some((a, b)) = best else { panic!("nothing left of {x:?}") };
            a * b
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn tuples_with_a_rest() {
    check!(
        |x| {
            let row = (x[0], 3_usize, x[1], "label", x[2]);
            let (first, ..) = row;
            let &&(_, count, middle, _, last) = &&row;
            first * middle.powi(count as i32) * last
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn if_let_with_alternatives() {
    #[derive(Tangent)]
    enum Bound {
        Open(f64),
        Closed(f64),
        Free,
    }
    #[differentiate]
    fn edge(bound: &Bound) -> f64 {
        if let Bound::Open(v) | Bound::Closed(v) = bound { v * v } else { 0.0 }
    }
    check!(
        |x| edge(&Bound::Open(x[0])) * edge(&Bound::Closed(x[1])) + edge(&Bound::Free),
        [0.5, 1.2]
    );
}

#[test]
fn a_guard_binds_constants_and_what_only_it_reads() {
    #[differentiate]
    fn f(x: &[f64], #[tangent(skip)] scales: &[f64], index: Option<usize>) -> f64 {
        let scale = x[0];
        match index {
            Some(i)
                if let Some(y) = x.get(i)
                    && *y > 5.0 =>
            {
                x[0] * x[0]
            }
            Some(i) if let Some(&scale) = scales.get(i) => scale * x[1],
            Some(i) if let Some(at) = x.iter().position(|y| *y > i as f64) => x[at] * scale,
            _ => scale,
        }
    }
    let slopes = |x: &[f64], index| gradient!(|x| f(x, &[7.0], index), x);
    assert_eq!(slopes(&[6.0, 3.0], Some(0)), [12.0, 0.0]);
    assert_eq!(slopes(&[0.5, 3.0], Some(0)), [0.0, 7.0]);
    assert_eq!(slopes(&[0.5, 3.0], Some(1)), [3.0, 0.5]);
    assert_eq!(slopes(&[0.5, 3.0], None), [1.0, 0.0]);
}

#[test]
fn bindings_whose_types_their_arms_tell() {
    #[differentiate]
    fn lagged(x: &[f64]) -> f64 {
        let (mut last, mut total) = (None, 0.0);
        for pair in x.windows(2) {
            if let Some(before) = last.take() {
                let before: Vec<f64> = before;
                total += before[0] * pair[1];
            }
            last = Some(pair.to_vec());
        }
        total
    }
    check!(|x| lagged(x), [0.5, 1.2, -0.7, 2.0]);
}

#[test]
fn bindings_of_literals_that_later_code_makes_single() {
    #[differentiate]
    fn mixed(x: &[f64]) -> f64 {
        let mut rows = vec![[0.0; 2]; 2];
        for (row, value) in rows.iter_mut().zip(x) {
            *row = [*value as f32, 2.0 * *value as f32];
        }
        let mut total = 0.0;
        for [a, b] in &rows {
            total += f64::from(a * b * rows[0][0]);
        }
        total
    }
    // The total is 2 (a² + b²) a.
    assert_eq!(gradient!(|x: &[f64]| mixed(x), &[0.5, 2.0][..]), [9.5, 4.0]);
}

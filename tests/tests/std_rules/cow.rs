use crate::weigh;
use ad_runtime::prelude::*;
use std::borrow::Cow;

#[differentiate]
fn without_negatives(values: &[f64]) -> Cow<'_, [f64]> {
    let mut result = Cow::from(values);
    for i in 0..values.len() {
        if values[i] < 0.0 {
            result.to_mut()[i] *= values[i];
        }
    }
    result
}

cases! {
    fn a_write_leaves_the_original_alone(x) {
        let original = x.to_vec();
        let (changed, same) = (without_negatives(&original), without_negatives(&original[2..4]));
        weigh(&*changed) * weigh(&original) + same[1] * same.iter().sum::<f64>()
    }

    fn either_variant_can_be_cloned_and_owned(x) {
        let mut total = 0.0;
        for cow in [Cow::Borrowed(&x[1..]), Cow::Owned(vec![x[0], x[1] * x[2]])] {
            let mut copy = cow.clone();
            copy.to_mut().push(x[3]);
            total += match &cow {
                Cow::Borrowed(slice) => slice[1],
                Cow::Owned(vector) => vector[1].sin(),
            };
            let mut owned = cow.into_owned();
            owned[0] *= x[4];
            total += weigh(&copy) * weigh(&owned) * x[1];
        }
        total
    }
}

#[test]
fn a_field_has_the_tangent_of_its_slice() {
    #[derive(Tangent)]
    struct Series<'a> {
        values: Cow<'a, [f64]>,
    }
    let mut series = Series { values: Cow::Borrowed(&[2.0, 5.0]) };
    let slopes = gradient!(|series| series.values[0] * series.values[1], &series);
    assert_eq!(slopes.values, [5.0, 2.0]);
    series.move_along(&slopes, 1.0);
    assert_eq!(series.to_flat(), [7.0, 7.0]);
}

//! `#[derive(Tangent)]`.
#![deny(warnings)]
#![forbid(unsafe_code)]
#![warn(missing_docs, unused_results, unused_qualifications, clippy::pedantic)]
#![allow(clippy::float_cmp)]

use ad_runtime::__private::{Carrier, Class, Classed, Field, Flag, NoTangent, is_active, key};
use ad_runtime::prelude::*;
use std::any::Any;
use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::time::Duration;

type Count = usize;

/// A public type with a private field type.
#[derive(Tangent)]
pub struct Line {
    /// A public field.
    pub slope: f64,
    label: String,
    #[tangent(skip)]
    age: Duration,
    r#type: Count,
    offset: Offset,
}

#[derive(Tangent)]
struct Offset(#[tangent(skip)] f64, f32);

fn line() -> Line {
    Line {
        slope: 2.0,
        label: "fit".into(),
        age: Duration::ZERO,
        r#type: 3,
        offset: Offset(7.0, 1.0),
    }
}

#[derive(Tangent)]
enum Shape {
    Dot,
    Circle(f64),
    Panel { count: u32, sides: Vec<f64> },
}

#[test]
fn only_active_fields_move() {
    let mut line = line();
    let mut direction = line.zero_tangent();
    direction.slope = 1.0;
    direction.offset = OffsetTangent(NoTangent, -4.0);
    line.move_along(&direction, 0.5);
    assert_eq!(line.to_flat(), [2.5, -1.0]);
    assert_eq!((line.offset.0, line.r#type, line.age), (7.0, 3, Duration::ZERO));
    assert_eq!(size_of::<OffsetTangent>(), size_of::<f32>());
}

#[test]
fn tangents_have_arithmetic_and_the_standard_traits() {
    let mut a = line().zero_tangent();
    a.set_flat(&[1.0, 2.0]);
    let b = a * 3.0;
    assert_eq!((a + b).to_flat(), [4.0, 8.0]);
    assert_eq!((a - b).to_flat(), [-2.0, -4.0]);
    assert_eq!(a + a + a, b);
    assert_ne!(a, b);
    assert_eq!(format!("{:?}", b.offset), "OffsetTangent(NoTangent, 6.0)");
}

#[test]
fn an_enums_tangent_has_its_variants() {
    let mut panel = Shape::Panel { count: 2, sides: vec![1.0, 2.0] };
    let direction = ShapeTangent::Panel { count: NoTangent, sides: vec![1.0, -1.0] };
    panel.move_along(&direction.clone(), 2.0);
    assert_eq!(panel.to_flat(), [3.0, 0.0]);
    assert_eq!(Shape::Circle(1.0).zero_tangent(), ShapeTangent::Circle(0.0));
    assert_ne!(Shape::Dot.zero_tangent(), direction);
    assert_eq!(format!("{direction:?}"), "Panel { count: NoTangent, sides: [1.0, -1.0] }");
}

#[test]
#[should_panic(
    expected = "the right operand has the wrong shape: it is `Dot`, but `Circle` is needed"
)]
fn tangents_of_different_variants_do_not_add() {
    let _ = ShapeTangent::Circle(1.0) + ShapeTangent::Dot;
}

#[test]
fn fields_are_described_for_the_type_and_its_tangent() {
    fn describe<T: Field<V, N>, const V: u64, const N: u64>() -> (usize, bool) {
        (T::INDEX, T::Followed::IS_SET)
    }
    fn is_value<T: Carrier + Classed>() -> bool {
        T::CLASS == Class::Value
    }
    #[derive(Tangent)]
    struct Holder<T>(T);

    assert_eq!(describe::<Line, 0, { key("age") }>(), (2, false));
    assert_eq!(describe::<LineTangent, 9, { key("type") }>(), (3, true));
    assert_eq!(describe::<ShapeTangent, { key("Panel") }, { key("sides") }>(), (1, true));
    assert_eq!(describe::<Holder<Duration>, 0, { key("0") }>(), (0, true));
    assert!(is_value::<Holder<Duration>>() && is_value::<HolderTangent<f64>>());
}

#[test]
fn inactive_types_leave_their_containers_empty() {
    #[derive(Tangent)]
    struct Settings<'a, T> {
        indices: Vec<usize>,
        name: Cow<'a, str>,
        note: Option<Box<dyn Any>>,
        rate: fn(&T, &[f64], &mut [f64], f64) -> f64,
        marker: PhantomData<&'a T>,
    }
    #[derive(Tangent)]
    enum Kind {
        Revolute,
    }
    #[derive(Tangent)]
    struct Well;
    #[derive(Tangent)]
    enum Never {}

    assert_eq!(size_of::<SettingsTangent<Duration>>(), 0);
    assert_eq!(size_of::<TangentOf<Vec<Settings<Duration>>>>(), 0);
    assert_eq!(vec![Kind::Revolute].zero_tangent(), NoTangent);
    assert_eq!(Well.zero_tangent(), WellTangent);
    assert!(!is_active::<Never>());
}

#[test]
fn a_users_type_with_a_standard_name_stays_active() {
    #[derive(Tangent)]
    struct Path(Vec<f64>);
    #[derive(Tangent)]
    struct Range<T>(T, T);
    #[derive(Tangent)]
    struct Route(Path);
    #[derive(Tangent)]
    struct Limits<T>(Range<T>);

    assert_eq!((Route(Path(vec![1.0])), Limits(Range(2.0, 3.0))).to_flat(), [1.0, 2.0, 3.0]);
}

#[test]
fn a_tangent_outlives_the_borrows_of_its_value() {
    #[derive(Tangent)]
    struct View<'a, 'b: 'a, T: 'a, const N: usize>
    where
        T: Copy + 'b,
    {
        knots: &'a [T],
        output: &'b mut [T; N],
        extra: Option<&'a f64>,
    }
    let zero: ViewTangent<f64, 1> = {
        let (knots, mut output, extra) = (vec![1.0, 2.0], [3.0], 4.0);
        View { knots: &knots, output: &mut output, extra: Some(&extra) }.zero_tangent()
    };
    assert_eq!((zero.knots, zero.output, zero.extra), (vec![0.0; 2], [0.0], Some(0.0)));
}

#[test]
fn lifetimes_that_a_tangent_needs_are_kept() {
    #[derive(Tangent)]
    struct Inner<'a, T>(Option<&'a T>, HashMap<&'a str, f64>);
    #[derive(Tangent)]
    struct Outer<'a, 'b, T>(&'b Inner<'a, T>, Vec<&'b T>);

    let inner = Inner(Some(&1.0), HashMap::from([("a", 2.0)]));
    let outer = Outer(&inner, vec![&3.0]);
    assert_eq!(outer.to_flat(), [1.0, 2.0, 3.0]);
    assert_eq!(outer.zero_tangent().to_flat(), [0.0; 3]);
}

#[test]
fn parameters_need_tangents_only_where_the_fields_do() {
    trait Model {
        type State;
    }
    impl Model for Duration {
        type State = [f64; 2];
    }
    #[derive(Tangent)]
    struct Tagged<Tag>(f64, PhantomData<Tag>);
    #[derive(Tangent)]
    struct Run<M: Model, Rng, K, E = Duration>
    where
        Tagged<M>: Sized,
    {
        states: Vec<M::State>,
        #[tangent(skip)]
        rng: Rng,
        tagged: Vec<Tagged<M>>,
        table: HashMap<K, Result<f64, E>>,
    }
    let run: Run<Duration, _, _> = Run {
        states: vec![[1.0, 2.0]],
        rng: Duration::ZERO,
        tagged: vec![Tagged(3.0, PhantomData)],
        table: HashMap::from([(1, Ok(4.0)), (0, Err(Duration::ZERO))]),
    };
    assert_eq!(run.to_flat(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(run.zero_tangent().states, [[0.0; 2]]);
}

#[test]
fn recursive_types() {
    #[derive(Tangent)]
    struct Tree {
        weight: f64,
        children: Vec<Self>,
    }
    #[derive(Tangent)]
    enum List<T> {
        End,
        Link(T, Box<List<T>>),
    }
    let leaf = Tree { weight: 2.0, children: Vec::new() };
    let mut both =
        (Tree { weight: 1.0, children: vec![leaf] }, List::Link(3.0, Box::new(List::End)));
    let mut direction = both.zero_tangent();
    direction.0.children[0].weight = 1.0;
    direction.1 = ListTangent::Link(2.0, Box::new(ListTangent::End));
    both.move_along(&direction, 1.0);
    assert_eq!(both.to_flat(), [1.0, 3.0, 5.0]);
}

#[test]
fn mutually_recursive_generic_types() {
    #[derive(Tangent)]
    struct Sum<T> {
        terms: Vec<Term<T>>,
    }
    #[derive(Tangent)]
    enum Term<T> {
        Number(T),
        Group(Sum<T>),
    }
    let group = Term::Group(Sum { terms: vec![Term::Number(2.0_f32)] });
    let sum = Sum { terms: vec![Term::Number(1.0), group] };
    let mut tangent = sum.zero_tangent();
    tangent.set_flat(&sum.to_flat());
    assert_eq!((tangent.clone() + tangent).to_flat(), [2.0, 4.0]);
}

#[test]
fn a_type_can_be_its_own_tangent() {
    #[derive(Clone, Debug, PartialEq, Tangent)]
    #[tangent(self)]
    struct Vec3<T>([T; 2], T);

    let mut point = Vec3([1.0, 2.0], 3.0);
    assert_eq!(point.zero_tangent(), Vec3([0.0; 2], 0.0));
    point.move_along(&Vec3([1.0, 0.0], -1.0), 2.0);
    assert_eq!(point, Vec3([3.0, 2.0], 1.0));
}

#[test]
fn types_made_by_macros() {
    macro_rules! declare {
        ($name:ident, $field:ident: $type:ty) => {
            #[derive(Tangent)]
            struct $name<'a> {
                $field: $type,
                name: &'a str,
            }
        };
    }
    declare!(Made, values: Vec<f64>);
    let made = Made { values: vec![1.0], name: "made" };
    assert_eq!(made.zero_tangent().values, [0.0]);
}

#[test]
fn a_flat_vector_without_the_ends_of_a_range_loads_if_the_range_is_skipped() {
    #[derive(Tangent)]
    struct Prior {
        mean: f64,
        #[tangent(skip)]
        support: std::ops::Range<f64>,
        spread: f64,
    }
    let mut prior = Prior { mean: 0.0, support: -1.0..1.0, spread: 0.0 };
    prior.set_flat(&[0.25, 3.0]);
    assert_eq!((prior.mean, prior.support.clone(), prior.spread), (0.25, -1.0..1.0, 3.0));
    assert_eq!(prior.to_flat(), [0.25, 3.0]);
}

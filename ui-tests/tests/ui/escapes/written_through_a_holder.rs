use ad_runtime::prelude::*;

fn square(t: f64) -> f64 {
    t * t
}

#[derive(Tangent)]
struct Cursor<'a>(&'a mut f64, f64);

#[differentiate]
impl std::ops::Not for Cursor<'_> {
    type Output = bool;

    fn not(self) -> bool {
        *self.0 = self.1;
        true
    }
}

#[differentiate]
fn by_an_operator(x: f64) -> f64 {
    let mut level = 1.0;
    let _ = !Cursor(&mut level, x);
    square(level)
}

#[differentiate]
fn after_a_swap(x: f64) -> f64 {
    let (mut level, mut other) = (1.0, 2.0);
    let (mut first, mut second) = (&mut other, &mut level);
    std::mem::swap(&mut first, &mut second);
    *first = x;
    square(level)
}

#[differentiate]
fn stored_through_a_reference(x: f64) -> f64 {
    let (mut level, mut slot) = (1.0, None);
    let outer = &mut slot;
    *outer = Some(&mut level);
    *slot.unwrap() = x;
    square(level)
}

#[differentiate]
fn in_a_condition(cursor: Cursor) {
    assert!(!cursor);
}

fn cells(all: &mut [f64]) -> impl Iterator<Item = &mut f64> {
    all.iter_mut()
}

fn head(all: &mut [f64]) -> Option<&mut f64> {
    all.first_mut()
}

#[differentiate]
fn lent_by_a_plain_function(x: f64) -> f64 {
    let (mut first, mut second) = ([1.0], [2.0]);
    cells(&mut first).for_each(|cell| *cell = x);
    *head(&mut second).unwrap() = x;
    first[0] * second[0]
}

fn main() {}

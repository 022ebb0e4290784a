//! Checks that two values agree in their lengths, variants and keys.

use super::Tangent;
use super::flat::flat_len;
use super::locate::{self, Feature, place};
use super::walk::Walker;
use std::cell::Cell;
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Panics unless `given`, which the message calls `what`, has the shape of `value`.
#[track_caller]
#[inline]
pub fn check_shape<V: Tangent + ?Sized, G: Tangent + ?Sized>(what: &str, value: &V, given: &G) {
    if V::IS_FIXED && G::IS_FIXED
        || value.sequence_len().is_some_and(|len| given.sequence_len() == Some(len))
    {
        return;
    }
    compare_outlines(what, value, given);
}

#[track_caller]
fn compare_outlines(what: &str, value: &(impl Tangent + ?Sized), given: &(impl Tangent + ?Sized)) {
    thread_local!(static SPARE: Cell<Vec<Mark>> = const { Cell::new(Vec::new()) });

    let mut outline = Outline { marks: SPARE.try_with(Cell::take).unwrap_or_default(), floats: 0 };
    value.walk(&mut outline);
    let (needed_marks, needed_floats) = (outline.marks.len(), std::mem::take(&mut outline.floats));
    given.walk(&mut outline);

    let (needed, found) = outline.marks.split_at(needed_marks);
    if needed != found || needed_floats != outline.floats {
        let agreeing = needed.iter().zip(found).take_while(|(a, b)| a == b).count();
        let difference = describe_difference(agreeing, value, given);
        panic!("{what} has the wrong shape: {difference}");
    }
    outline.marks.clear();
    // This fails only while the thread ends, when the buffer is of no more use.
    let _ = SPARE.try_with(|spare| spare.set(outline.marks));
}

#[cold]
fn describe_difference(
    position: usize,
    value: &(impl Tangent + ?Sized),
    given: &(impl Tangent + ?Sized),
) -> String {
    use Feature::{EndOfKeys, Key, Length, Rows, Variant};

    let features = locate::feature(value, position).zip(locate::feature(given, position));
    if let Some(((path, needed), (_, found))) = features {
        let place = place(&path);
        match (found, needed) {
            (Length(found), Length(needed)) => {
                return format!("{place} has length {found}, but {needed} is needed");
            }
            (Rows(found), Rows(needed)) => {
                return format!("{place} has {found} rows, but {needed} are needed");
            }
            (Variant(found), Variant(needed)) => {
                return format!("{place} is `{found}`, but `{needed}` is needed");
            }
            (Key(found), Key(needed)) => {
                return format!("{place} has the key {found} where {needed} is needed");
            }
            (Key(found), EndOfKeys) => return format!("{place} has the extra key {found}"),
            (EndOfKeys, Key(needed)) => return format!("{place} lacks the key {needed}"),
            _ => {}
        }
    }
    match (flat_len(given), flat_len(value)) {
        (found, needed) if found == needed => "its floats are arranged differently".to_owned(),
        (found, needed) => format!("it has {found} floats, but {needed} are needed"),
    }
}

/// A `Feature` in a form that needs no allocation. The two come in the same order.
#[derive(PartialEq)]
enum Mark {
    Length(usize),
    Rows(usize),
    Variant(&'static str),
    KeyHash(u64),
    EndOfKeys,
}

struct Outline {
    marks: Vec<Mark>,
    floats: usize,
}

impl Walker for Outline {
    fn float(&mut self, _: f64) {
        self.floats += 1;
    }

    fn rows(&mut self, count: usize) {
        self.marks.push(Mark::Rows(count));
    }

    fn variant(&mut self, name: &'static str) {
        self.marks.push(Mark::Variant(name));
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.marks.push(Mark::Length(items.len()));
        items.for_each(|item| item.walk(self));
    }

    fn floats(&mut self, values: &[f64]) {
        self.marks.push(Mark::Length(values.len()));
        self.floats += values.len();
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        for (key, value) in entries {
            self.marks.push(Mark::KeyHash(hasher.hash_one(key)));
            value.walk(self);
        }
        self.marks.push(Mark::EndOfKeys);
    }
}

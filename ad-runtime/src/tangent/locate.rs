//! Finds the path of the part of a value that a message is about. It is slow, and runs only then.

use super::Tangent;
use super::flat::flat_len;
use super::walk::Walker;
use std::fmt::{Arguments, Debug, Write};
use std::hash::Hash;

/// Something in which two values of one type can differ in shape.
pub enum Feature {
    Length(usize),
    Rows(usize),
    Variant(&'static str),
    Key(String),
    EndOfKeys,
}

/// The value's feature at `position` in walking order, with its path.
pub fn feature(value: &(impl Tangent + ?Sized), position: usize) -> Option<(String, Feature)> {
    let mut locator = Locator { wanted: Some(position), ..Locator::default() };
    value.walk(&mut locator);
    locator.feature
}

/// The path of the first shared pointer to active floats.
pub fn first_shared(value: &(impl Tangent + ?Sized)) -> String {
    let mut locator = Locator::default();
    value.walk(&mut locator);
    locator.first_shared.unwrap_or_default()
}

/// The path of the float at `index` in flat order, without a leading dot.
pub fn float_path(value: &(impl Tangent + ?Sized), index: usize) -> String {
    let mut locator = Locator { wanted_float: Some(index), ..Locator::default() };
    value.walk(&mut locator);
    locator.float.trim_start_matches('.').to_owned()
}

/// A path as the subject of a sentence.
pub fn place(path: &str) -> String {
    match path.strip_prefix('.').unwrap_or(path) {
        "" => "it".to_owned(),
        path => format!("`{path}`"),
    }
}

#[derive(Default)]
struct Locator {
    path: String,
    position: usize,
    wanted: Option<usize>,
    feature: Option<(String, Feature)>,
    first_shared: Option<String>,
    floats: usize,
    wanted_float: Option<usize>,
    float: String,
    /// The height of the matrix whose entries come next.
    rows: Option<usize>,
}

impl Locator {
    fn pass(&mut self, feature: Feature) {
        if self.wanted == Some(self.position) {
            self.feature = Some((self.path.clone(), feature));
        }
        self.position += 1;
    }

    fn descend(&mut self, step: Arguments<'_>, value: &(impl Tangent + ?Sized)) {
        let parent = self.path.len();
        // A key whose `Debug` fails only leaves a gap in the message.
        let _ = self.path.write_fmt(step);
        value.walk(self);
        self.path.truncate(parent);
    }
}

impl Walker for Locator {
    fn float(&mut self, _: f64) {
        if self.wanted_float == Some(self.floats) {
            self.float = self.path.clone();
        }
        self.floats += 1;
    }

    fn field<T: Tangent + ?Sized>(&mut self, _: usize, name: &'static str, value: &T) {
        self.descend(format_args!(".{name}"), value);
    }

    fn rows(&mut self, count: usize) {
        self.pass(Feature::Rows(count));
        self.rows = Some(count);
    }

    fn variant(&mut self, name: &'static str) {
        self.pass(Feature::Variant(name));
    }

    fn items<'a, T: Tangent + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.pass(Feature::Length(items.len()));
        let rows = self.rows.take().filter(|&rows| rows < items.len());
        for (index, item) in items.enumerate() {
            match rows {
                Some(rows) => {
                    self.descend(format_args!("[{:?}]", (index % rows, index / rows)), item)
                }
                None => self.descend(format_args!("[{index}]"), item),
            }
        }
    }

    fn entries<'a, K: Hash + Debug + 'a, T: Tangent + 'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    ) {
        for (key, value) in entries {
            self.pass(Feature::Key(format!("{key:?}")));
            self.descend(format_args!("[{key:?}]"), value);
        }
        self.pass(Feature::EndOfKeys);
    }

    fn shared<T: Tangent + ?Sized>(&mut self, target: &T) {
        if self.first_shared.is_none() && flat_len(target) > 0 {
            self.first_shared = Some(self.path.clone());
        }
        target.walk(self);
    }
}

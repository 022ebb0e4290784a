//! The methods of slices, and those that a `Vec` adds to them.

use ad_macros::typed_rules as rules;

#[rules(SliceParts, exact)]
impl<T> [T] {
    fn first(&self) -> Option<&T> {
        if self.is_empty() { None } else { Some(&self[0]) }
    }

    fn last(&self) -> Option<&T> {
        if self.is_empty() { None } else { Some(&self[self.len() - 1]) }
    }

    fn get(&self, index: usize) -> Option<&T> {
        if index < self.len() { Some(&self[index]) } else { None }
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        (&self[..middle], &self[middle..])
    }
}

#[rules(SliceCopies, exact)]
impl<T: Clone> [T] {
    fn to_vec(&self) -> Vec<T> {
        Vec::from(self)
    }

    fn swap(&mut self, first: usize, second: usize) {
        (self[first], self[second]) = (self[second].clone(), self[first].clone());
    }

    fn reverse(&mut self) {
        let len: usize = self.len();
        for index in 0..len / 2 {
            self.swap(index, len - 1 - index);
        }
    }

    fn fill(&mut self, value: T) {
        for index in 0..self.len() {
            self[index] = value.clone();
        }
    }

    fn copy_from_slice(&mut self, source: &[T]) {
        assert_eq!(self.len(), source.len(), "the slices' lengths differ");
        for index in 0..source.len() {
            self[index] = source[index].clone();
        }
    }
}

#[rules(VecParts, exact)]
impl<T> Vec<T> {
    fn as_slice(&self) -> &[T] {
        &self[..]
    }
}

#[rules(VecCopies, exact)]
impl<T: Clone> Vec<T> {
    fn extend_from_slice(&mut self, items: &[T]) {
        for item in items {
            self.push(item.clone());
        }
    }
}

//! Where the long vectors of a pattern come from.

/// A third of the time to find a large pattern would go to page faults, which the caller may know how to spare.
pub trait Memory {
    fn with_capacity<T>(len: usize) -> Vec<T>;

    fn filled<T: Clone>(len: usize, item: T) -> Vec<T> {
        let mut items = Self::with_capacity(len);
        items.resize(len, item);
        items
    }
}

#[cfg(test)]
pub struct Heap;

#[cfg(test)]
impl Memory for Heap {
    fn with_capacity<T>(len: usize) -> Vec<T> {
        Vec::with_capacity(len)
    }
}

//! What a sweep remembers of sequences that it may meet again.

use super::block::Scalar;
use super::context::Cx;
use super::read::Source;
use crate::mode::Mode;
use crate::tape::Tape;
use std::cell::Cell;

pub struct Memo<'t, M: Mode> {
    /// The newest copy of each constant sequence, which has no block to hold a snapshot.
    pub copies: BySpan<'t, &'t [Cell<M::Bar>]>,
    /// The eigenvectors and left singular vectors of matrices whose values are close, by their scalars.
    pub bases: BySpan<'t, Basis<'t, M>>,
}

#[derive(Clone, Copy)]
pub struct Basis<'t, M: Mode> {
    /// For each vector, the first one whose value is the same.
    pub groups: &'t [usize],
    /// The scalars of `v_t`, and the shadow of `u * v_t`.
    pub polar: Option<(&'t [Scalar<M>], Source<'t, M>)>,
}

impl<M: Mode> Default for Memo<'_, M> {
    fn default() -> Self {
        Memo { copies: BySpan::new(), bases: BySpan::new() }
    }
}

/// Where a sequence lies. It is only compared, never followed.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub address: usize,
    pub bytes: usize,
}

impl Span {
    #[inline]
    pub fn of<T>(items: &[T]) -> Span {
        Span { address: items.as_ptr().addr(), bytes: size_of_val(items) }
    }

    /// The rows of a matrix get buckets in a row, which spares the cache.
    #[inline]
    fn hash(self) -> usize {
        const SCATTER: usize = 0x9E37_79B9;
        let bytes = self.bytes.max(1);
        (self.address / bytes).wrapping_add((self.address % bytes).wrapping_mul(SCATTER) >> 8)
    }
}

/// A hash table on the tape.
pub struct BySpan<'t, V> {
    buckets: Cell<&'t [Chain<'t, V>]>,
    len: Cell<usize>,
}

type Chain<'t, V> = Cell<Option<&'t Entry<'t, V>>>;

struct Entry<'t, V> {
    key: Span,
    value: Cell<V>,
    next: Chain<'t, V>,
}

impl<'t, V: Copy> BySpan<'t, V> {
    fn new() -> Self {
        BySpan { buckets: Cell::new(&[]), len: Cell::new(0) }
    }

    fn bucket(&self, key: Span) -> Option<&'t Chain<'t, V>> {
        let buckets = self.buckets.get();
        buckets.get(key.hash() & buckets.len().wrapping_sub(1))
    }

    pub fn get(&self, key: Span) -> Option<&'t Cell<V>> {
        let mut chain = std::iter::successors(self.bucket(key)?.get(), |entry| entry.next.get());
        chain.find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// Adds a key that it does not have.
    pub fn insert(&self, tape: &'t Tape, key: Span, value: V) {
        let len = self.len.replace(self.len.get() + 1);
        if len == self.buckets.get().len() {
            for chain in self.buckets.replace(tape.fill(8.max(2 * len), |_| Cell::new(None))) {
                while let Some(entry) = chain.get() {
                    chain.set(entry.next.get());
                    self.link(entry);
                }
            }
        }
        self.link(tape.put(Entry { key, value: Cell::new(value), next: Cell::new(None) }));
    }

    fn link(&self, entry: &'t Entry<'t, V>) {
        entry.next.set(self.bucket(entry.key).and_then(|chain| chain.replace(Some(entry))));
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The sweep's memo, to add to it.
    pub fn open_memo(self) -> &'t Memo<'t, M> {
        let memo = self.memo().get().unwrap_or_else(|| self.tape().put(Memo::default()));
        self.memo().set(Some(memo));
        memo
    }
}

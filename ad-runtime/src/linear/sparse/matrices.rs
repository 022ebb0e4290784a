//! The tangents of sparse matrices, and the ways to make one.

use crate::flag::Yes;
use crate::formula::constructors;
use crate::linear::types::Entry;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::rules::conversions::conversions;
use crate::rules::parts::{Elements, constant, gather};
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Source};
use crate::structure::carriers;
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, inactive};
use ad_macros::rules;
use nalgebra_sparse::pattern::SparsityPattern;
use nalgebra_sparse::{CooMatrix, CscMatrix, CsrMatrix, SparseFormatError};

inactive!([] SparsityPattern, [] SparseFormatError);
carriers!([T] CooMatrix<T>, [T] CscMatrix<T>, [T] CsrMatrix<T>);

macro_rules! compressed {
    ($($matrix:ident $rules:ident $from_data:ident |$row:ident, $column:ident| $place:expr;)*) => {$(
        impl<T: Entry> Tangent for $matrix<T> {
            type Tangent = Self;
            type Active = Yes;

            fn zero_tangent(&self) -> Self {
                let mut zero = self.clone();
                zero.values_mut().iter_mut().for_each(|entry| *entry = entry.zero_tangent());
                zero
            }

            fn walk(&self, walker: &mut impl Walker) {
                walker.rows(self.nrows());
                T::walk_slice(self.values(), walker);
            }

            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                T::walk_slice_mut(self.values_mut(), walker);
            }
        }

        #[rules($rules)]
        impl<T> $matrix<T> {
            fn values(&self, [this]: Sources) -> &[T] {
                (self.values(), this.suffix(0))
            }

            fn values_mut(&mut self, [this]: Sources) -> &mut [T] {
                let source = Elements::open(cx, this, self.nnz()).suffix(0);
                (self.values_mut(), source)
            }
        }

        constructors! {
            [T] $matrix<T> {
                fn try_from_pattern_and_values(pattern: SparsityPattern, values: Vec<T>)
                    -> Result<Self, SparseFormatError> = { |cx, sources| gather(cx, [sources[1]]) };
                fn $from_data(rows: usize, columns: usize, offsets: Vec<usize>, indices: Vec<usize>, values: Vec<T>)
                    -> Result<Self, SparseFormatError> = { |cx, sources| gather(cx, [sources[4]]) };
            }
        }

        conversions! {
            ['a, T: Primitive] &'a CooMatrix<T> => $matrix<T>, |cx, triplets, source| {
                let places = triplets.triplet_iter().map(|($row, $column, _)| $place);
                assembled(cx, places.collect(), source)
            };
        }
    )*};
}

compressed! {
    CscMatrix Csc try_from_csc_data |row, column| (column, row);
    CsrMatrix Csr try_from_csr_data |row, column| (row, column);
}

#[rules(Coo)]
impl<T> CooMatrix<T> {
    fn push(&mut self, row: usize, column: usize, value: T, [this, _, _, entry]: Sources) {
        Elements::open(cx, this, self.nnz() + 1).set(self.nnz(), entry);
        self.push(row, column, value);
        constant(())
    }
}

/// The stored entries that triplets add up to. `places` has the lane of each, and its index there.
fn assembled<'t, M: Mode>(
    cx: Cx<'t, M>,
    places: Vec<(usize, usize)>,
    triplets: Source<'t, M>,
) -> Source<'t, M> {
    if triplets.shadow.link.first().is_none() {
        return Source::CONSTANT;
    }
    let mut order = Vec::from_iter(0..places.len());
    order.sort_by_key(|&triplet| places[triplet]);
    let groups = order.chunk_by(|&a, &b| places[a] == places[b]);
    let entries = cx.tape().collect(groups.clone().count(), groups.clone(), |_, group| {
        let terms = group.iter().map(|&i| M::Order::join(0.0, triplets.part(i).shadow.tail));
        Scalar::<M>::new(M::Order::tail(terms.fold(Jet::<M>::ZERO, |sum, term| sum + term)))
    });
    let mut pairs = cx.log();
    for (entry, group) in entries.iter().zip(groups) {
        group.iter().for_each(|&i| pairs.push((Adjoint(triplets.part(i).scalar), entry)));
    }
    let pairs = pairs.finish();
    cx.event(move || pairs.newest_first().for_each(|(term, entry)| _ = term.give(entry.bar.get())));
    Source::linked(Link::owning(cx.tape().put(Block::new(entries, &[]))))
}

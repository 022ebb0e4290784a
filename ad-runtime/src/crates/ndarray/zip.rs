//! `Zip`, whose shadow has a stowed `Locator` for each of its producers.

use super::iteration::{Located, Over};
use super::maps::remade;
use super::types::Arrays;
use crate::dispatch::Foreign;
use crate::formula::constructors;
use crate::linear::views::{Locator, Part};
use crate::mode::Mode;
use crate::rules::parts::{Elements, constant, gather};
use crate::shadow::{Cx, Source, Tie};
use ad_macros::rules;
use ndarray::iter::{AxisIter, AxisIterMut, Indices};
use ndarray::*;

impl<P, D> Foreign<Arrays> for Zip<P, D> {}

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<A, $($generics)*> Located for &$type {
            fn locator<'t, M: Mode>(&self, cx: Cx<'t, M>, source: Source<'t, M>) -> Locator<'t, M> {
                Locator { cx, first: source.shadow.link.first(), base: self.as_ptr().addr() }
            }
        }

        impl<A, $($generics)*> Located for &mut $type {
            fn locator<'t, M: Mode>(&self, cx: Cx<'t, M>, place: Source<'t, M>) -> Locator<'t, M> {
                Locator { cx, first: Elements::open(cx, place, self.len()).first, base: self.as_ptr().addr() }
            }
        }
    )*};
}
sequences!([] [A], [] Vec<A>, [const N: usize] [A; N]);

/// An iterator along an axis is a producer too. An active one has another type, which has its locator.
macro_rules! along_an_axis {
    ($($iterator:ident)*) => {$(
        impl<A, D> Located for $iterator<'_, A, D> {
            fn locator<'t, M: Mode>(&self, cx: Cx<'t, M>, _: Source<'t, M>) -> Locator<'t, M> {
                Locator { cx, first: None, base: 0 }
            }
        }

        impl<'a, M: Mode, A, D: Dimension> IntoNdProducer for Over<'_, M, $iterator<'a, A, D>> {
            type Item = <$iterator<'a, A, D> as NdProducer>::Item;
            type Dim = Ix1;
            type Output = $iterator<'a, A, D>;

            fn into_producer(self) -> Self::Output {
                self.pairs.inner
            }
        }

        impl<M: Mode, A, D> Located for Over<'_, M, $iterator<'_, A, D>> {
            fn locator<'t, N: Mode>(&self, cx: Cx<'t, N>, _: Source<'t, N>) -> Locator<'t, N> {
                // The types do not tell that both contexts are the same, so it goes as a message.
                self.cx.mailbox().send_result(self.pairs.stage.stowed(Tie::View));
                assert!(cx.mailbox().has_result(), "an iterator stays in the sweep that made it");
Locator::unstowed(cx, cx.mailbox().take_result())
            }
        }
    )*};
}
along_an_axis!(AxisIter AxisIterMut);

/// The items of `Zip::indexed`.
macro_rules! indices {
    ($($type:ty),*) => {$(
        impl Part for $type {
            fn source<'t, M: Mode>(&self, _: Locator<'t, M>) -> Source<'t, M> {
                Source::CONSTANT
            }
        }
    )*};
}
indices!(usize, (usize, usize, usize), (usize, usize, usize, usize), IxDyn);

/// The tie matters only in that it is no owner's.
fn stowed<'t, M: Mode>(
    cx: Cx<'t, M>,
    producer: &impl Located,
    source: Source<'t, M>,
) -> Source<'t, M> {
    producer.locator(cx, source).stowed(Tie::View)
}

constructors! {
    [P: NdProducer<Dim = D>, D: Dimension] Zip<(P,), D> {
        fn from[I: Located + IntoNdProducer<Dim = D, Output = P, Item = P::Item>](producer: I) -> Self = {
            |cx, sources| gather(cx, [stowed(cx, &producer, sources[0])])
        };
    }
    [P: NdProducer<Dim = D>, D: Dimension + Copy] Zip<(Indices<D>, P), D> {
        fn indexed[I: Located + IntoNdProducer<Dim = D, Output = P, Item = P::Item>](producer: I) -> Self = {
            |cx, sources| gather(cx, [Source::CONSTANT, stowed(cx, &producer, sources[0])])
        };
    }
}

/// `Rules Adding?: (Producer item index)..;` The longest `Zip` takes no further producer.
macro_rules! zips {
    ($($rules:ident $($adding:ident)?: $parts:tt;)*) => {$(
        zips!(@consume $rules $parts);
        $(zips!(@add $adding $parts);)?
    )*};
    (@consume $rules:ident [$($producer:ident $item:ident $index:literal),*]) => {
        #[rules($rules)]
        impl<D: Dimension, $($producer: NdProducer<Dim = D, Item: Part>),*> Zip<($($producer,)*), D> {
            fn for_each<F: FnMut($($producer::Item),*)>(self, mut f: F, [this, _]: Sources) {
                let locators = [$(Locator::unstowed(cx, this.part($index))),*];
                self.for_each(|$($item),*| cx.invoke([$($item.source(locators[$index])),*], || f($($item),*)).0);
                constant(())
            }

            fn fold<F: FnMut(T, $($producer::Item),*) -> T, T>(self, init: T, mut f: F, [this, initial, _]: Sources) -> T {
                let locators = [$(Locator::unstowed(cx, this.part($index))),*];
                self.fold((init, initial), |(total, so_far), $($item),*| {
                    cx.invoke([so_far, $($item.source(locators[$index])),*], || f(total, $($item),*))
                })
            }
        }
    };
    (@add $rules:ident [$($producer:ident $item:ident $index:literal),*]) => {
        #[rules($rules)]
        impl<D: Dimension, $($producer: NdProducer<Dim = D, Item: Part>),*> Zip<($($producer,)*), D> {
            fn and<I: Located + IntoNdProducer<Dim = D>>(self, more: I, [this, that]: Sources) -> Zip<($($producer,)* I::Output,), D> {
                let source = gather(cx, [$(this.part($index),)* stowed(cx, &more, that)]);
                (self.and(more), source)
            }

            fn and_broadcast<'a, I, E: Dimension, A>(self, more: I, [this, that]: Sources) -> Zip<($($producer,)* ArrayView<'a, A, D>,), D>
            where
                I: Located + IntoNdProducer<Dim = E, Output = ArrayView<'a, A, E>, Item = &'a A>,
            {
                let source = gather(cx, [$(this.part($index),)* stowed(cx, &more, that)]);
                (self.and_broadcast(more), source)
            }

            fn map_collect<R>(self, mut f: impl FnMut($($producer::Item),*) -> R, [this, _]: Sources) -> Array<R, D> {
                let locators = [$(Locator::unstowed(cx, this.part($index))),*];
                remade(cx, self.map_collect(|$($item),*| Some(($($item,)*))), |($($item,)*)| {
                    cx.invoke([$($item.source(locators[$index])),*], || f($($item),*))
                })
            }
        }
    };
}

zips! {
    Zip1 And1: [P a 0];
    Zip2 And2: [P a 0, Q b 1];
    Zip3 And3: [P a 0, Q b 1, S c 2];
    Zip4 And4: [P a 0, Q b 1, S c 2, U d 3];
    Zip5 And5: [P a 0, Q b 1, S c 2, U d 3, V e 4];
    Zip6: [P a 0, Q b 1, S c 2, U d 3, V e 4, W g 5];
}

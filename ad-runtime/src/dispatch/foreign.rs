//! The types, operators and associated functions that `#[rules]` covers from another crate.
//!
//! The orphan rule lets that crate implement a trait of ours for a foreign type only beside a type of
//! its own: the *tag*. Generated code never names a tag. Each question of a `Probe` has a twin in a
//! trait here, which method lookup tries next, and whose tag the compiler infers.

use super::calls::{ByValue, Unruled};
use super::probe::{Both, Probe, default};
use super::steps::{Named, Position, Step};
use crate::flag::{Flag, No, Yes};
use crate::iteration::ByItems;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::{Cx, Source};
use crate::tangent::Tangent;
use crate::tangent::private::WalkerMut;
use crate::typed::{Derived, Site};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

/// The twin of `Carrier`.
pub trait Foreign<Tag> {}

/// The twin of `Field`, for a struct.
pub trait ForeignField<Tag, const NAME: u64> {
    const INDEX: usize;
    type Followed: Flag;
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<Tag, T: Foreign<Tag> + ?Sized> Foreign<Tag> for $pointer {}

        impl<Tag, T: ForeignField<Tag, NAME> + ?Sized, const NAME: u64> ForeignField<Tag, NAME> for $pointer {
            const INDEX: usize = T::INDEX;
            type Followed = T::Followed;
        }
    )*};
}
pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

/// The derivative of an operator or an associated function. `What` is an operator, an `InPlace` or
/// a `Named`. A unary operator has `()` as its second argument.
pub trait ForeignRule<Tag, What, Arguments> {
    type Value;

    fn follow<'t, M: Mode>(
        arguments: Arguments,
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
    ) -> (Self::Value, Source<'t, M>);
}

pub struct InPlace<Op>(PhantomData<Op>);

/// A struct that has the fields of a foreign one, and stands for it wherever a `Tangent` is needed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not stand for `{F}`",
    note = "declare it with `#[rules({F})]`"
)]
pub trait StandsFor<F>: Tangent + Sized {
    fn copy_of(foreign: &F) -> Self;
    fn store(self, foreign: &mut F);

    #[inline]
    fn walk_foreign(foreign: &mut F, walker: &mut impl WalkerMut) {
        let mut copy = Self::copy_of(foreign);
        copy.walk_mut(walker);
        copy.store(foreign);
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, $foreign:ty, |$given:ident| $copy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: StandsFor<F>, F, $($generics)*> StandsFor<$foreign> for $type {
            fn copy_of($given: &$foreign) -> Self {
                $copy
            }

            fn store(self, foreign: &mut $foreign) {
                self.into_iter().zip(foreign).for_each(|(own, foreign)| own.store(foreign));
            }
        }
    )*};
}

containers! {
    [] Vec<T>, Vec<F>, |items| items.iter().map(T::copy_of).collect();
    [] Option<T>, Option<F>, |item| item.as_ref().map(T::copy_of);
    [const N: usize] [T; N], [F; N], |items| items.each_ref().map(T::copy_of);
}

/// A rule that has been found.
pub struct Tagged<Tag, What> {
    pub how: ByValue<No>,
    rule: PhantomData<(Tag, What)>,
}

impl<Tag, What> Default for Tagged<Tag, What> {
    #[inline]
    fn default() -> Self {
        Tagged { how: default(), rule: PhantomData }
    }
}

impl<Tag, What> Tagged<Tag, What> {
    #[inline]
    pub fn run<'t, M: Mode, S: ForeignRule<Tag, What, A>, A, const N: usize>(
        self,
        Unruled { arguments, .. }: Unruled<S, A>,
        (call, _): (Call<'t, M, N>, impl Sized),
    ) -> Ruled<'t, M, S::Value, N> {
        call.defer(|cx, sources| S::follow(arguments, cx, &sources))
    }
}

/// Where a `ForeignField` is.
pub struct At<Tag, T: ?Sized, const NAME: u64>(PhantomData<Tag>, PhantomData<T>);

impl<Tag, T: ForeignField<Tag, NAME> + ?Sized, const NAME: u64> Position for At<Tag, T, NAME> {
    const INDEX: usize = T::INDEX;
    type Key = crate::shape::Unkeyed;
}

/// `Trait question: [generics] Probe => Answer;`
macro_rules! twins {
    ($($name:ident $question:ident: [$($generics:tt)*] $probe:ty => $answer:ty;)*) => {
        $(
            pub trait $name<Tag> {
                type Answer: Default;

                #[inline]
                fn $question(&self) -> Self::Answer {
                    default()
                }
            }

            impl<$($generics)*, Tag> $name<Tag> for $probe {
                type Answer = $answer;
            }
        )*

        /// The traits, unnamed.
        pub mod twins {
            pub use super::{$($name as _),*};
        }
    };
}

twins! {
    Carries carries: [T: Foreign<Tag> + ?Sized] Probe<T, 1> => Yes;
    OwnDeref has_own_deref: [T: Foreign<Tag> + Deref + ?Sized] Probe<T, 1> => Yes;
    Iteration iteration: [T: Foreign<Tag>] Probe<T, 4> => ByItems<No>;
    ListedField field: [T: ForeignField<Tag, NAME> + ?Sized, const VARIANT: u64, const NAME: u64]
        Probe<Both<T, Named<VARIANT, NAME>>> => Step<T::Followed, Yes, Yes, At<Tag, T, NAME>>;
    OtherField field: [T: Foreign<Tag> + ?Sized, U] Probe<Both<T, U>, 1> => Step<No, No>;
    Operation binary: [Op, A: ForeignRule<Tag, Op, (A, B)>, B] Probe<Site<Op, A, B>> => Derived<Tagged<Tag, Op>>;
    Assignment compound: [Op, A: for<'a> ForeignRule<Tag, InPlace<Op>, (&'a mut A, B)>, B]
        Probe<Site<Op, A, B>> => Derived<Tagged<Tag, InPlace<Op>>>;
    Function constructor: [S: ForeignRule<Tag, What, A>, A, What]
        Probe<Both<Unruled<S, A>, What>> => Tagged<Tag, What>;
}

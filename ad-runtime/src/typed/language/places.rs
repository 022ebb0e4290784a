//! Reading and writing a shadow's parts.
//!
//! `open` takes a part out of a whole, and `close` puts it back. So `a.b[i] = v` is
//!
//! ```text
//! open b from a;  open [i] from that;  assign v;  close [i];  close b
//! ```
//!
//! and a read is the same without the second half. The *site* that `open` returns is all that the
//! backward sweep needs to undo either.

use super::conversions::{Convert, Fit};
use crate::flag::{Flag, No};
use crate::typed::gate::{If, copyable, when};
use crate::typed::memory::Memory;
use crate::typed::mode::{Cx, Mode};
use crate::typed::shadow::{Adjoint, Adjoints, Shadow, Shadows, take, zero};
use crate::typed::shape::Shape;
use std::marker::PhantomData;

/// Has a part of shape `P` at `Key`. `W` is set if the part will be closed.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow this value",
    label = "its type, or the type that it goes to, keeps no derivative here",
    note = "derive `Tangent` for the type, or use `stop_gradient`"
)]
pub trait Part<Key, P: Shape, W: Flag>: Shape {
    type Site<'t, M: Mode>: Copy + 't;

    fn open<'t, M: Mode>(
        whole: &mut Self::Of<'t, M>,
        key: Key,
        tape: &'t Memory<'t>,
    ) -> (P::Of<'t, M>, Self::Site<'t, M>);

    fn close<'t, M: Mode>(site: Self::Site<'t, M>, whole: &mut Self::Of<'t, M>, part: P::Of<'t, M>);

    /// Adds the part's cotangent to the whole's.
    fn unopen<M: Mode>(site: Self::Site<'_, M>, whole: &mut Self::Bar<M>, part: P::Bar<M>);

    /// Removes the part's cotangent from the whole's.
    fn unclose<M: Mode>(site: Self::Site<'_, M>, whole: &mut Self::Bar<M>) -> P::Bar<M>;

    /// The same site, which is known to be that of the item at `index`.
    #[inline(always)]
    fn at<'t, M: Mode>(site: Self::Site<'t, M>, _index: usize) -> Self::Site<'t, M> {
        site
    }
}

/// Implements `Part` with these four bodies.
macro_rules! parts {
    ($(
        impl[$($generics:tt)*] $whole:ty [$key:ty, $writes:ty] => $part:ty
        $(where [$($clause:tt)*])? {
            site: $site:ty;
            open($open_whole:pat_param, $open_key:pat_param, $tape:pat_param) $open:block
            close($close_site:pat_param, $close_whole:pat_param, $close_part:pat_param) $close:block
            unopen($unopen_site:pat_param, $unopen_whole:pat_param, $bar:pat_param) $unopen:block
            unclose($unclose_site:pat_param, $unclose_whole:pat_param) $unclose:block
            $(at($at_site:pat_param, $index:pat_param) $at:block)?
        }
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::typed::language::Part<$key, $part, $writes> for $whole
        where $($($clause)*)?
        {
            type Site<'t, M: Mode> = $site;

            #[inline(always)]
            fn open<'t, M: Mode>(
                $open_whole: &mut Self::Of<'t, M>,
                $open_key: $key,
                $tape: &'t $crate::typed::memory::Memory<'t>,
            ) -> (<$part as Shape>::Of<'t, M>, Self::Site<'t, M>) $open

            #[inline(always)]
            fn close<'t, M: Mode>(
                $close_site: Self::Site<'t, M>,
                $close_whole: &mut Self::Of<'t, M>,
                $close_part: <$part as Shape>::Of<'t, M>,
            ) $close

            #[inline(always)]
            fn unopen<M: Mode>(
                $unopen_site: Self::Site<'_, M>,
                $unopen_whole: &mut Self::Bar<M>,
                $bar: <$part as Shape>::Bar<M>,
            ) $unopen

            #[inline(always)]
            fn unclose<M: Mode>(
                $unclose_site: Self::Site<'_, M>,
                $unclose_whole: &mut Self::Bar<M>,
            ) -> <$part as Shape>::Bar<M> $unclose

            $(#[inline(always)]
            fn at<'t, M: Mode>($at_site: Self::Site<'t, M>, $index: usize) -> Self::Site<'t, M> $at)?
        }
    )*};
}

/// Implements `Part` where no derivative passes: the part is a constant, and what is written to it
/// is dropped.
macro_rules! constant_parts {
    ($([$($generics:tt)*] $whole:ty [$key:ty, $writes:ty] => $part:ty $(where [$($clause:tt)*])?;)*) => {
        $crate::typed::language::parts! {$(
            impl[$($generics)*] $whole [$key, $writes] => $part $(where [$($clause)*])? {
                site: ();
                open(_, _, _) { (<$part as Shape>::constant::<M>(), ()) }
                close(_, _, _) {}
                unopen(_, _, _) {}
                unclose(_, _) { <$part as Shape>::zero::<M>() }
            }
        )*}
    };
}

/// Implements `Part` where the part is the whole.
macro_rules! whole_parts {
    ($([$($generics:tt)*] $whole:ty [$key:ty, $writes:ty];)*) => {
        $crate::typed::language::parts! {$(
            impl[$($generics)*] $whole [$key, $writes] => $whole {
                site: ();
                open(whole, _, _) { (*whole, ()) }
                close(_, whole, part) { *whole = part; }
                unopen(_, whole, bar) { Self::add::<M>(whole, bar) }
                unclose(_, whole) { std::mem::replace(whole, Self::zero::<M>()) }
            }
        )*}
    };
}
pub(in crate::typed) use {constant_parts, parts, whole_parts};

/// Puts a part back into its whole.
pub trait Close<Whole, Part> {
    fn close(self, whole: &mut Whole, part: Part);
}

/// What the backward sweep keeps of a part that has been opened.
pub trait Site: Copy {
    type Whole: Shadows;
    type Part: Shadows;

    fn unopen(self, whole: &mut AdjointOf<Self::Whole>, part: AdjointOf<Self::Part>);
    fn unclose(self, whole: &mut AdjointOf<Self::Whole>) -> AdjointOf<Self::Part>;

    /// Says which item it is. In an unrolled loop the index is a constant, and the one that comes
    /// back from a log is not, which would keep the array's adjoint in memory.
    #[inline(always)]
    fn at(self, _index: usize) -> Self {
        self
    }
}

pub type AdjointOf<S> = <S as Shadows>::Adjoints;

/// The site of a `Part`.
pub struct Opened<'t, M: Mode, L: Flag, K: Part<Key, P, W>, Key, P: Shape, W: Flag>(
    If<L, K::Site<'t, M>>,
);

copyable! {
    [M: Mode, L: Flag, K: Part<Key, P, W>, Key, P: Shape, W: Flag] Opened<'_, M, L, K, Key, P, W>,
}

impl<'t, M: Mode, L: Flag, K: Part<Key, P, W>, Key, P: Shape, W: Flag> Site
    for Opened<'t, M, L, K, Key, P, W>
{
    type Whole = Shadow<'t, M, L, K>;
    type Part = Shadow<'t, M, L, P>;

    #[inline(always)]
    fn unopen(self, whole: &mut Adjoint<M, L, K>, part: Adjoint<M, L, P>) {
        if const { L::IS_SET } {
            K::unopen::<M>(self.0.open(), whole.0.open_mut(), part.0.open());
        }
    }

    #[inline(always)]
    fn unclose(self, whole: &mut Adjoint<M, L, K>) -> Adjoint<M, L, P> {
        if const { !W::IS_SET } {
            return zero();
        }
        Adjoint(when!(L, K::unclose::<M>(self.0.open(), whole.0.open_mut())))
    }

    #[inline(always)]
    fn at(self, index: usize) -> Self {
        Opened(when!(L, K::at::<M>(self.0.open(), index)))
    }
}

impl<'t, M: Mode, L: Flag, K: Part<Key, P, W>, Key, P: Shape, W: Flag>
    Close<Shadow<'t, M, L, K>, Shadow<'t, M, L, P>> for Opened<'t, M, L, K, Key, P, W>
{
    #[inline(always)]
    fn close(self, whole: &mut Shadow<'t, M, L, K>, part: Shadow<'t, M, L, P>) {
        if const { L::IS_SET && W::IS_SET } {
            K::close::<M>(self.0.open(), whole.0.open_mut(), part.0.open());
        }
    }
}

/// The site of a part of a part.
#[derive(Clone, Copy)]
pub struct Then<Outer, Inner>(pub Outer, pub Inner);

/// Closes a part of a part. It holds the one in the middle, which the backward sweep does not need.
pub struct Through<Outer, Middle, Inner>(pub Outer, pub Middle, pub Inner);

impl<Outer: Site, Inner: Site<Whole = Outer::Part>> Site for Then<Outer, Inner> {
    type Whole = Outer::Whole;
    type Part = Inner::Part;

    #[inline(always)]
    fn unopen(self, whole: &mut AdjointOf<Self::Whole>, part: AdjointOf<Self::Part>) {
        let mut middle = Adjoints::zero();
        self.1.unopen(&mut middle, part);
        self.0.unopen(whole, middle);
    }

    #[inline(always)]
    fn unclose(self, whole: &mut AdjointOf<Self::Whole>) -> AdjointOf<Self::Part> {
        let mut middle = self.0.unclose(whole);
        let part = self.1.unclose(&mut middle);
        self.0.unopen(whole, middle);
        part
    }
}

impl<Whole, Middle, Part, Outer: Close<Whole, Middle>, Inner: Close<Middle, Part>>
    Close<Whole, Part> for Through<Outer, Middle, Inner>
{
    #[inline(always)]
    fn close(mut self, whole: &mut Whole, part: Part) {
        self.2.close(&mut self.1, part);
        self.0.close(whole, self.1);
    }
}

pub type Opening<'t, M, L, K, Key, P, W> = (Shadow<'t, M, L, P>, Opened<'t, M, L, K, Key, P, W>);

/// What the backward sweep needs to undo an assignment to a shadow with the flag `To`.
pub struct Assigned<S, To>(S, PhantomData<To>);

copyable!([S: Copy, To] Assigned<S, To>);

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub fn open<L: Flag, K: Part<Key, P, W>, Key, P: Shape, W: Flag>(
        self,
        whole: &mut Shadow<'t, M, L, K>,
        key: Key,
        _: W,
    ) -> Opening<'t, M, L, K, Key, P, W> {
        let opened = when!(L, K::open::<M>(whole.0.open_mut(), key, self.tape));
        (Shadow(when!(L, opened.open().0)), Opened(when!(L, opened.open().1)))
    }

    /// Opens a part that will not be closed.
    #[inline(always)]
    pub fn read<L: Flag, K: Part<Key, P, No>, Key, P: Shape>(
        self,
        mut whole: Shadow<'t, M, L, K>,
        key: Key,
    ) -> Opening<'t, M, L, K, Key, P, No> {
        self.open(&mut whole, key, No)
    }

    #[inline(always)]
    pub fn assign<To: Flag, P: Shape, L: Flag, K: Fit<P>>(
        self,
        target: &mut Shadow<'t, M, To, P>,
        value: Shadow<'t, M, L, K>,
    ) -> Assigned<Opened<'t, M, L, K, Convert<P>, P, No>, To> {
        let (converted, site) = self.read(value, Convert::<P>::KEY);
        *target = converted.widened();
        Assigned(site, PhantomData)
    }
}

/// Undoes an assignment, and gives the cotangent of the value.
#[inline(always)]
pub fn unassign<M: Mode, To: Flag, P: Shape, L: Flag, K: Fit<P>>(
    assigned: Assigned<Opened<'_, M, L, K, Convert<P>, P, No>, To>,
    target: &mut Adjoint<M, To, P>,
) -> Adjoint<M, L, K> {
    let mut value = zero();
    assigned.0.unopen(&mut value, take(target).regated());
    value
}

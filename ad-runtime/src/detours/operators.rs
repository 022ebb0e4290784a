//! Operators that are called by their methods' names, as in `a.add(b)`.

use super::{Detour, Direct, detours};
use crate::dispatch::{
    Apply, Binary, Both, ByMut, ByValue, Compound, Named, Operand, Probe, Reference, Unruled,
    answers,
};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::arithmetic as op;
use crate::rules::parts::{constant, store};
use crate::shadow::{Cx, Source};
use crate::structure::{Carrier, key};
use std::ops;

pub struct Taken;
pub struct Dereferenced;
pub struct InPlace;

impl<B> Probe<B> {
    pub fn operand_of<Op>(&self) -> Probe<(Op, B)> {
        Probe::default()
    }
}

// The receiver's own type, beside the operator and its other operand.
answers! { as_operator:
    0 [T: Binary<Op, B>, Op, B] Both<T, (Op, B)> => Detour<Taken, T>;
    1 [T, Op: Apply<T, B>, B] Both<T, (Op, B)> => Direct;
    2 [T: Reference<Target: Binary<Op, B> + Copy>, Op, B] Both<T, (Op, B)>
        => Detour<Dereferenced, T::Target>;
    3 [T: ?Sized, Op, B] Both<T, (Op, B)> => Direct;
}

answers! { as_assignment:
    0 [T: Compound<Op, B>, Op, B] Both<T, (Op, B)> => Detour<InPlace, T>;
    1 [T: ?Sized, Op, B] Both<T, (Op, B)> => Direct;
}

detours! {
    [T] Taken, T => ByValue<No>, |this: T| -> Left<T> { Left(this) }
    [T: Copy] Dereferenced, T => ByValue<No>, |this: &'a T| -> Left<T> { Left(*this) }
    [T] InPlace, T => ByMut, |this: &'a mut T| -> Left<&'a mut T> { Left(this) }
}

// Whether such a call is the operator's only if its trait is imported. A bound brings it along.
answers! { needs_import:
    0 [T: Operand] T => No;
    1 [T: Carrier + ?Sized] T => Yes;
    2 [T: ?Sized] T => No;
}

/// `InScope.add(())` is `()` where `Add` is imported. Elsewhere `add` means another trait's method.
pub struct InScope;

/// The left operand.
pub struct Left<T>(T);

#[inline]
fn binary<'t, M: Mode, Op, A: Binary<Op, B>, B>(
    cx: Cx<'t, M>,
    (left, right): (A, B),
    sources: [Source<'t, M>; 2],
) -> (A::Value, Source<'t, M>) {
    cx.follow(sources, |call| left.binary(right, call))
}

#[inline]
fn compound<'t, M: Mode, Op, A: Compound<Op, B>, B>(
    cx: Cx<'t, M>,
    (left, right): (&mut A, B),
    [place, other]: [Source<'t, M>; 2],
) -> ((), Source<'t, M>) {
    let slot = cx.slot(place.shadow.link.collapsed(), left);
    let (shadow, adjoint) = cx.load(slot);
    let old = Source { shadow, scalar: adjoint.0 };
    let ((), new) = cx.follow([old, other], |call| left.compound(right, call));
    store(cx, slot, new);
    constant(())
}

/// Has each operator's method again, for where `InScope` lacks it.
pub struct OutOfScope;

impl ops::Deref for InScope {
    type Target = OutOfScope;

    fn deref(&self) -> &OutOfScope {
        &OutOfScope
    }
}

macro_rules! in_scope {
    ($trait:ident $method:ident $(, $operand:ty)?) => {
        impl ops::$trait$(<$operand>)? for InScope {
            type Output = ();

            fn $method(self $(, _: $operand)?) {}
        }

        in_scope!($method $(, $operand)?);
    };
    ($method:ident $(, $operand:ty)?) => {
        impl OutOfScope {
            pub fn $method(&self $(, _: $operand)?) -> bool {
                false
            }
        }
    };
}

/// `Type::add(a, b)`, where the fallback of that path has packed the operands.
#[derive(Default)]
pub struct ByPath<Op>(Op);

impl<Op> ByPath<Op> {
    #[inline]
    pub fn run<'t, M: Mode, A: Binary<Op, B>, B>(
        self,
        packed: Unruled<A, (A, B)>,
        (call, _): (Call<'t, M, 2>, impl Sized),
    ) -> Ruled<'t, M, A::Value, 2> {
        call.defer(|cx, sources| binary(cx, packed.unpack(), sources))
    }
}

macro_rules! binary {
    ($($trait:ident $method:ident),*) => {$(
        in_scope!($trait $method, ());

        answers! { constructor:
            2 [A: Binary<op::$trait, B>, B]
                Both<Unruled<A, (A, B)>, Named<0, { key(stringify!($method)) }>> => ByPath<op::$trait>;
        }

        pastey::paste! {
            impl<A> Left<A> {
                #[inline]
                pub fn [<__ad_ $method>]<'t, M: Mode, B>(self, other: B, call: Call<'t, M, 2>)
                    -> Ruled<'t, M, A::Value, 2>
                where
                    A: Binary<op::$trait, B>,
                {
                    call.defer(|cx, sources| binary(cx, (self.0, other), sources))
                }
            }

            impl<A> Left<&mut A> {
                #[inline]
                pub fn [<__ad_ $method _assign>]<'t, M: Mode, B>(self, other: B, call: Call<'t, M, 2>)
                    -> Ruled<'t, M, (), 2>
                where
                    A: Compound<op::$trait, B>,
                {
                    call.defer(|cx, sources| compound(cx, (self.0, other), sources))
                }
            }

            impl ops::[<$trait Assign>]<()> for InScope {
                fn [<$method _assign>](&mut self, (): ()) {}
            }

            in_scope!([<$method _assign>], ());
        }
    )*};
}
binary!(Add add, Sub sub, Mul mul, Div div, Rem rem);
binary!(BitAnd bitand, BitOr bitor, BitXor bitxor, Shl shl, Shr shr);

macro_rules! unary {
    ($($trait:ident $method:ident),*) => {$(
        in_scope!($trait $method);

        pastey::paste! {
            impl<A: Binary<op::$trait, ()>> Left<A> {
                #[inline]
                pub fn [<__ad_ $method>]<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, A::Value, 1> {
                    call.defer(|cx, [source]| binary(cx, (self.0, ()), [source, Source::CONSTANT]))
                }
            }
        }
    )*};
}
unary!(Neg neg, Not not);

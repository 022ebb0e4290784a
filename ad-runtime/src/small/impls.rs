//! Macros that give a type its laws, its operators and its `new`.

/// `[generics] Left, What, Right => Law;`, on cores.
macro_rules! laws {
    ($([$($generics:tt)*] $left:ty, $what:ty, $right:ty => $law:ty;)*) => {$(
        impl<$($generics)*> $crate::small::Obeys<$what, $right> for $left {
            type Law = $law;
        }
    )*};
}

/// `[generics] Type` gets every operator that it has a law for, and so does a float on its left.
macro_rules! overloads {
    ($([$($generics:tt)*] $type:ty),* $(,)?) => {$(
        $crate::small::overloads!(@binary [B, $($generics)*] $type, B);
        $crate::small::overloads!(@binary [B, $($generics)*] &'r $type, B);
        $crate::small::overloads!(@binary [A: $crate::dispatch::Operand, $($generics)*] A, $type);
        $crate::small::overloads!(@binary [A: $crate::dispatch::Operand, $($generics)*] A, &'r $type);

        impl<Op: $crate::dispatch::ApplyInPlace<Self, B>, B: $crate::small::Small, $($generics)*>
            $crate::typed::OverloadInPlace<Op, B> for $type
        where
            Self: $crate::small::Small<Core: $crate::small::Obeys<Op, B::Core>>,
        {
            type Recurs = $crate::flag::No;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn overload<'t, M: $crate::mode::Mode, Call: $crate::typed::Given<'t, M>>(&mut self, other: B, call: Call) -> (
                (),
                Call::Result,
                $crate::typed::Back<$crate::small::ObeyedFor<'t, M, Call, $crate::small::LawOf<Self, Op, B>, Self, B, Self>>,
            ) {
                let (shadow, pullback) = $crate::small::obey::<_, _, _, Self, B, Self>(call, (self, &other));
                (Op::apply_in_place(self, other), shadow, pullback)
            }
        }
    )*};
    (@binary [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<'r, Op, $($generics)*> $crate::typed::Overload<Op, $right> for $left
        where
            $right: $crate::small::Small,
            Self: $crate::small::Small<Core: $crate::small::Obeys<Op, <$right as $crate::small::Small>::Core>>,
            Op: $crate::dispatch::Apply<Self, $right, Output: $crate::small::Small>,
        {
            type Value = Op::Output;
            type Recurs = $crate::flag::No;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn overload<'t, M: $crate::mode::Mode, Call: $crate::typed::Given<'t, M>>(self, other: $right, call: Call) -> (
                Op::Output,
                Call::Result,
                $crate::typed::Back<
                    $crate::small::ObeyedFor<'t, M, Call, $crate::small::LawOf<Self, Op, $right>, Self, $right, Op::Output>,
                >,
            ) {
                let (shadow, pullback) = $crate::small::obey::<_, _, _, Self, $right, Op::Output>(call, (&self, &other));
                (Op::apply(self, other), shadow, pullback)
            }
        }
    };
}

/// `[generics] Type: name(Part: argument position ..) count;` is a function that puts parts in these positions.
macro_rules! listing {
    ($([$($generics:tt)*] $type:ty: $name:ident($part:ty: $($argument:ident $position:literal)*) $count:literal;)*) => {$(
        impl<$($generics)*> $crate::dispatch::FlatConstructor<{ $crate::structure::key(stringify!($name)) }, ($($crate::small::listing!(@part $argument $part),)*)> for $type {
            type Output = Self;
            type Pullback<'t, M: $crate::mode::Mode, C: $crate::typed::Given<'t, M>> =
                $crate::typed::Literal<'t, M, C::Inputs, $crate::small::listing!(@keys $($position)*), C::Live, C::Shape, $count>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn construct<'t, M: $crate::mode::Mode, C: $crate::typed::Given<'t, M>>(
                ($($argument,)*): ($($crate::small::listing!(@part $argument $part),)*),
                call: C,
            ) -> (Self, C::Result, $crate::typed::Back<Self::Pullback<'t, M, C>>) {
                let call = call.typed();
                let (shadow, pullback) = call.cx.composed(std::marker::PhantomData, Default::default(), call.shadows);
                (Self::$name($($argument),*), C::result(shadow), $crate::typed::Back(pullback))
            }
        }
    )*};
    (@part $argument:ident $part:ty) => { $part };
    (@keys) => { () };
    (@keys $first:literal $($rest:literal)*) => { ($crate::shape::Nth<$first>, $crate::small::listing!(@keys $($rest)*)) };
}

/// `[generics] Owner { fn name(first: Type, second: Type) = Law; }`, where the second may be left out.
macro_rules! flat_constructors {
    ($($generics:tt $owner:ty { $(fn $name:ident $arguments:tt = $law:ty;)* })*) => {$($(
        $crate::small::flat_constructors!(@one $generics $owner, $name $arguments = $law);
    )*)*};
    (@one [$($generics:tt)*] $owner:ty, $name:ident($a:ident: $first:ty $(, $b:ident: $second:ty)?) = $law:ty) => {
        #[allow(unused_parens, reason = "without a second operand they make `()`")]
        impl<$($generics)*> $crate::dispatch::FlatConstructor<
            { $crate::structure::key(stringify!($name)) }, ($first, $($second,)?),
        > for $owner {
            type Output = Self;
            type Pullback<'t, M: $crate::mode::Mode, C: $crate::typed::Given<'t, M>> =
                $crate::small::ObeyedFor<'t, M, C, $law, $first, ($($second)?), Self>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn construct<'t, M: $crate::mode::Mode, C: $crate::typed::Given<'t, M>>(
                ($a, $($b,)?): ($first, $($second,)?),
                call: C,
            ) -> (Self, C::Result, $crate::typed::Back<Self::Pullback<'t, M, C>>) {
                let (shadow, pullback) = $crate::small::obey::<_, _, _, _, _, Self>(call, (&$a, &($($b)?)));
                (Self::$name($a, $($b)?), shadow, pullback)
            }
        }
    };
}

pub(crate) use {flat_constructors, laws, listing, overloads};

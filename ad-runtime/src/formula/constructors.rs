//! Writes the rules of associated functions.

/// `[generics] Owner { fn name[more generics](arguments) -> Output where [..] = rule; }`. A rule is
/// one of:
///
/// - `|cx, sources| source`, beside the plain function;
/// - `formula expression`, on the arguments lifted, beside the plain function;
/// - `pair |cx, sources| (value, source)`.
macro_rules! constructors {
    ($($generics:tt $owner:ty { $(
        fn $name:ident $([$($more:tt)*])? ($($argument:ident: $type:ty),*) -> $output:ty
        $(where [$($clause:tt)*])? = $($form:ident)? { $($rule:tt)* };
    )* })*) => {$($(
        $crate::formula::constructors!(@one $generics [$($($more)*)?] [$($($clause)*)?] $owner,
            $name($($argument: $type),*) -> $output, [$($form)?] $($rule)*);
    )*)*};
    (@one $generics:tt $more:tt $clause:tt $owner:ty, $name:ident($($argument:ident: $type:ty),*)
        -> $output:ty, [formula] $formula:expr) => {
        $crate::formula::constructors!(@one $generics $more $clause $owner,
            $name($($argument: $type),*) -> $output, [] |cx, sources| {
                $crate::formula::formula!(cx, sources, |$($argument = $argument),*| $formula)
            });
    };
    (@one $generics:tt $more:tt $clause:tt $owner:ty, $name:ident($($argument:ident: $type:ty),*)
        -> $output:ty, [] |$cx:pat_param, $sources:pat_param| $source:expr) => {
        $crate::formula::constructors!(@one $generics $more $clause $owner,
            $name($($argument: $type),*) -> $output, [pair] |$cx, $sources| {
                let source = $source;
                (<$owner>::$name($($argument),*), source)
            });
    };
    (@one [$($generics:tt)*] [$($more:tt)*] [$($clause:tt)*] $owner:ty,
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty,
        [pair] |$cx:pat_param, $sources:pat_param| $pair:expr) => {
        impl<'a, $($generics)*, $($more)*>
            $crate::dispatch::Constructor<{ $crate::structure::key(stringify!($name)) }, ($($type,)*)>
            for $owner
        where
            $($clause)*
        {
            type Output = $output;

            #[inline]
            fn construct<'t, M: $crate::mode::Mode>(
                ($($argument,)*): ($($type,)*),
                $cx: $crate::shadow::Cx<'t, M>,
                $sources: &[$crate::shadow::Source<'t, M>],
            ) -> ($output, $crate::shadow::Source<'t, M>) {
                $pair
            }
        }
    };
}
pub(crate) use constructors;

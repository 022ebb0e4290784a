use ad_runtime::prelude::*;

/// Doubles the calls once for each `*`.
macro_rules! chain {
    ([] $x:ident $($calls:tt)*) => {
        #[differentiate]
        fn settled($x: f64) -> f64 {
            $x $($calls)*
        }
    };
    ([* $($more:tt)*] $x:ident $($calls:tt)*) => {
        chain!([$($more)*] $x $($calls)* $($calls)*);
    };
}

chain!([* * * * * * * * * *] x .cos());

fn main() {}

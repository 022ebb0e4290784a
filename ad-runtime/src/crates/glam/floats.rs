//! The methods that `FloatExt` gives a float. Users' traits have these names too, so they are a detour.

use super::lifted::c;
use crate::detours::{Detour, detours};
use crate::dispatch::{ByRef, Probe, answers};
use crate::flag::No;
use crate::formula::formula;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use glam::FloatExt;

pub struct AsExtended;

answers! { as_float_of_glam:
    0 [T: Primitive + FloatExt] T => Detour<AsExtended, T>;
}

detours! {
    [T: Primitive] AsExtended, T => ByRef<No>, |this: &'a T| -> Extended<T> { Extended(*this) }
}

pub struct Extended<T>(T);

macro_rules! methods {
    ($($count:literal $name:ident($this:ident $(, $argument:ident)*) = $formula:expr;)*) => {
        pastey::paste! {
            impl<T: Primitive + FloatExt> Extended<T> {$(
                #[inline]
                pub fn [<__ad_ $name>]<'t, M: Mode>(self, $($argument: T,)* call: Call<'t, M, $count>) -> Ruled<'t, M, T, $count> {
                    let Extended(this) = self;
                    call.defer(|cx, given| {
                        let source = formula!(cx, given, |$this = this $(, $argument = $argument)*| $formula);
                        (FloatExt::$name(this, $($argument),*), source)
                    })
                }
            )*}
        }
    };
}

methods! {
    1 saturate(x) = x.clamp(c(0.0), c(1.0));
    3 lerp(a, b, t) = a * (c(1.0) - t) + b * t;
    3 lerp_monotonic(a, b, t) = a + (b - a) * t;
    3 move_towards(a, b, step) = if (b - a).abs() <= step { b } else { a + (b - a).signum() * step };
    3 smoothstep(x, low, high) = {
        let t = ((x - low) / (high - low)).clamp(c(0.0), c(1.0));
        t * t * (c(3.0) - t - t)
    };
    5 remap(x, low, high, a, b) = a + (b - a) * ((x - low) / (high - low));
}

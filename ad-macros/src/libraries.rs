//! The free functions of other crates that have rules. The compiler confirms that a call is of one.

use crate::vocabulary::among;

/// libm's functions of `f64`. Those of `f32` have an `f` more.
const LIBM: &str = "fabs sqrt cbrt exp exp2 exp10 expm1 log log1p log2 log10 sin cos tan asin acos
    atan sinh cosh tanh asinh acosh atanh floor ceil trunc round rint roundeven erf erfc tgamma lgamma
    j0 j1 y0 y1 jn yn sincos modf frexp pow atan2 hypot copysign fdim fmax fmin fmaximum fminimum
    fmaximum_num fminimum_num fmod remainder nextafter remquo ldexp scalbn fma";

fn is_libm(name: &str) -> bool {
    among(LIBM, name)
        || name.strip_suffix('f').is_some_and(|wide| among(LIBM, wide))
        || among("lgamma_r lgammaf_r", name)
}

/// Any generic arguments that the function of this name accepts, if it has a rule.
pub fn library_function(name: &str) -> Option<&'static str> {
    match name {
        "distance" | "distance_squared" | "center" => Some("f64, 1"),
        "convert" => Some("f64, f64"),
        _ if cfg!(feature = "libm") && is_libm(name) => Some(""),
        _ => None,
    }
}

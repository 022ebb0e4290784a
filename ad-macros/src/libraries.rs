//! The names from other crates that the macro knows. The compiler confirms a free function by its type.

use crate::vocabulary::among;
use syn::{Ident, Path};

/// libm's functions of `f64`. Those of `f32` have an `f` more.
const LIBM: &str = "fabs sqrt cbrt exp exp2 exp10 expm1 log log1p log2 log10 sin cos tan asin acos
    atan sinh cosh tanh asinh acosh atanh floor ceil trunc round rint roundeven erf erfc tgamma lgamma
    j0 j1 y0 y1 jn yn sincos modf frexp pow atan2 hypot copysign fdim fmax fmin fmaximum fminimum
    fmaximum_num fminimum_num fmod remainder nextafter remquo ldexp scalbn fma";

const GLAM: &str =
    "vec2 vec3 vec3a vec4 dvec2 dvec3 dvec4 quat dquat mat2 mat3 mat3a mat4 dmat2 dmat3 dmat4";

/// The methods of itertools that have rules.
pub const ITERTOOLS: &str = "cartesian_product circular_tuple_windows collect_tuple collect_vec \
    combinations interleave product1 sorted_by sorted_by_key sum1 tuple_combinations tuple_windows tuples zip_eq";

/// Methods whose items are of a tuple or an array type that only their use tells.
pub const TUPLING: &str =
    "tuples tuple_windows circular_tuple_windows tuple_combinations array_windows";

fn ndarray(name: &str) -> Option<&'static str> {
    match name {
        "arr1" | "aview1" | "kron" | "general_mat_mul" | "general_mat_vec_mul" => Some("f64"),
        "arr2" => Some("f64, 1"),
        "stack" | "concatenate" => Some("f64, __rt::library::Ix1"),
        _ => None,
    }
}

fn is_libm(name: &str) -> bool {
    among(LIBM, name)
        || name.strip_suffix('f').is_some_and(|wide| among(LIBM, wide))
        || among("lgamma_r lgammaf_r", name)
}

/// The functions with rules that this name may mean: each one's name in the runtime, and any generic
/// arguments that it accepts.
pub fn library_functions(name: &str) -> Vec<(String, &'static str)> {
    let namesake = match name {
        "clamp" => Some("nalgebra_clamp"),
        "pow" => Some("whole_pow"),
        _ => None,
    };
    let namesake = namesake.map(|other| (other.to_owned(), "f64"));
    pinned(name).map(|pinned| (name.to_owned(), pinned)).into_iter().chain(namesake).collect()
}

fn pinned(name: &str) -> Option<&'static str> {
    match name {
        "distance" | "distance_squared" | "center" => Some("f64, 1"),
        "abs" | "signum" | "clamp" | "clamp_min" | "clamp_max" => Some("f64"),
        "convert" | "cast" => Some("f64, f64"),
        _ if cfg!(feature = "glam") && among(GLAM, name) => Some(""),
        _ if cfg!(feature = "ndarray")
            && let Some(pinned) = ndarray(name) =>
        {
            Some(pinned)
        }
        _ if cfg!(feature = "libm") && is_libm(name) => Some(""),
        _ => None,
    }
}

/// The methods of num-traits that have rules when they are called by path, each trait with arguments that `f64` has it for.
const NUMBER_TRAITS: [(&str, &str, &str); 6] = [
    ("Signed", "", "abs signum"),
    ("Pow", "f64", "pow"),
    ("Inv", "", "inv"),
    ("MulAdd", "", "mul_add"),
    ("ToPrimitive", "", "to_f32 to_f64"),
    ("AsPrimitive", "f64", "as_"),
];

/// The trait's name and those arguments, if the path is spelt like one of these methods.
pub fn number_trait(path: &Path) -> Option<(&Ident, &'static str)> {
    let [.., owner, name] = Vec::from_iter(&path.segments)[..] else { return None };
    let known = NUMBER_TRAITS.iter().find(|known| owner.ident == known.0)?;
    among(known.2, &name.ident.to_string()).then_some((&owner.ident, known.1))
}

/// Whether a method of this name may have a law on flat shadows.
pub fn small_method(name: &str, arguments: usize) -> bool {
    let [common, of_glam] = match arguments {
        0 => [
            "transpose trace determinant norm norm_squared normalize norm_sqr conj conjugate inverse
             scaled_axis angle",
            "length length_squared length_recip normalize_or_zero truncate to_array",
        ],
        1 => [
            "dot cross component_mul transform_point transform_vector",
            "distance distance_squared perp_dot extend mul_vec3 mul_quat transform_point2
             transform_point3 transform_vector2 transform_vector3 project_onto reject_from",
        ],
        _ => return false,
    };
    among(common, name) || cfg!(feature = "glam") && among(of_glam, name)
}

/// Whether glam's `FloatExt` has such a method with a rule.
pub fn extends_floats(name: &str, arguments: usize) -> bool {
    let names = match arguments {
        0 => "saturate",
        2 => "lerp lerp_monotonic move_towards smoothstep",
        4 => "remap",
        _ => "",
    };
    cfg!(feature = "glam") && among(names, name)
}

/// The associated functions that may make a flat matrix.
pub const SMALL_CONSTRUCTORS: &str = "new from_columns from_scaled_axis";

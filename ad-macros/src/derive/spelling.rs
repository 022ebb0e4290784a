//! What can be told of a type from how it is written.

use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeParamBound};

/// A standard type whose tangent is made of the tangents of its items.
pub struct Container<'a> {
    pub items: Vec<&'a Type>,
    pub key: Option<&'a Type>,
    /// Whether its items are on the heap, which lets a type contain itself.
    pub is_indirect: bool,
}

pub fn container(ty: &Type) -> Option<Container<'_>> {
    let (items, key, is_indirect) = match ty {
        Type::Array(array) => (vec![&*array.elem], None, false),
        Type::Group(group) => (vec![&*group.elem], None, false),
        Type::Paren(paren) => (vec![&*paren.elem], None, false),
        Type::Reference(reference) => (vec![&*reference.elem], None, false),
        Type::Slice(slice) => (vec![&*slice.elem], None, true),
        Type::Tuple(tuple) => (tuple.elems.iter().collect(), None, false),
        _ => match (name(ty)?.as_str(), type_arguments(ty).as_slice()) {
            ("Option" | "Result", &[item, ..]) => (vec![item], None, false),
            ("Box" | "Rc" | "Arc" | "Vec" | "VecDeque", &[item]) => (vec![item], None, true),
            ("HashMap" | "BTreeMap", &[key, item, ..]) => (vec![item], Some(key), true),
            _ => return None,
        },
    };
    Some(Container { items, key, is_indirect })
}

/// Whether the type is written as an inactive one. `false` is always safe, so the names that users
/// often give types of their own (`Path`, `Ordering`, `Range<f64>`) need more evidence.
pub fn is_inactive(ty: &Type) -> bool {
    if let Some(container) = container(ty) {
        return container.items.into_iter().all(is_inactive);
    }
    match ty {
        Type::FnPtr(_) => true,
        Type::TraitObject(object) => object.bounds.iter().any(|bound| {
            matches!(bound, TypeParamBound::Trait(bound)
                if bound.path.segments.last().is_some_and(|last| last.ident == "Any"))
        }),
        Type::Path(path) => {
            let name = name(ty).unwrap_or_default();
            let arguments = type_arguments(ty);
            match name.as_str() {
                "bool" | "char" | "str" | "String" | "PathBuf" | "RangeFull" => true,
                "PhantomData" | "HashSet" | "BTreeSet" => true,
                "Path" | "Ordering" => path.path.segments[0].ident == "std",
                "Cow" | "NonZero" | "Range" | "RangeInclusive" | "RangeFrom" | "RangeTo"
                | "RangeToInclusive" => matches!(arguments[..], [only] if is_inactive(only)),
                name => match name.strip_prefix("NonZero") {
                    Some(integer) => is_integer(&integer.to_lowercase()),
                    None => is_integer(name),
                },
            }
        }
        _ => false,
    }
}

fn is_integer(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u']);
    matches!(width, Some("8" | "16" | "32" | "64" | "128" | "size"))
}

/// Whether it is an inactive type with a function pointer in it. No set of impls can cover every
/// signature, so such a field is not asked for one.
pub fn is_inactive_function(ty: &Type) -> bool {
    fn has_function(ty: &Type) -> bool {
        matches!(ty, Type::FnPtr(_))
            || container(ty).is_some_and(|container| container.items.into_iter().any(has_function))
    }
    has_function(ty) && is_inactive(ty)
}

/// Whether it has the name of a numeric library's type, which cannot lead back to the user's.
pub fn is_numeric(ty: &Type) -> bool {
    const STEMS: [&str; 9] = [
        "Complex",
        "Isometry",
        "Matrix",
        "Point",
        "Quaternion",
        "Rotation",
        "Translation",
        "Unit",
        "Vector",
    ];
    name(ty).is_some_and(|name| STEMS.iter().any(|stem| name.contains(stem)))
}

/// The last name in a path type.
pub fn name(ty: &Type) -> Option<String> {
    last_segment(ty).map(|segment| segment.ident.to_string())
}

pub fn type_arguments(ty: &Type) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(list)) = last_segment(ty).map(|last| &last.arguments)
    else {
        return Vec::new();
    };
    (list.args.iter())
        .filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
        .collect()
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

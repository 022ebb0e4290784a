//! What the spelling of a program proves about its types. It only ever picks faster code.

use crate::names::is_capitalised;
use crate::vocabulary::{FLOAT_TRAITS, FLOAT_TYPES, INTEGER_TYPES, among};
use std::rc::Rc;
use syn::{ExprPath, GenericArgument, Ident, Path, PathArguments, Type, TypeParamBound};

#[derive(Clone, Default, PartialEq)]
pub enum Kind {
    #[default]
    Unknown,
    Integer,
    /// Anything else that cannot hold a derivative.
    Inert,
    Float,
    /// A slice, an array or a `Vec`.
    Sequence(Rc<Kind>),
    Shared(Rc<Kind>),
    Exclusive(Rc<Kind>),
    Tuple(Rc<[Kind]>),
    Iterator(Rc<Kind>),
    /// A parallel iterator of rayon.
    Parallel(Rc<Kind>),
    /// A closure that the macro has seen.
    Closure,
}

impl Kind {
    /// `floats` are the type parameters that stand for floats.
    pub fn of(ty: &Type, floats: &[Ident]) -> Kind {
        match ty {
            Type::Paren(inner) => Kind::of(&inner.elem, floats),
            Type::Group(inner) => Kind::of(&inner.elem, floats),
            Type::Reference(to) => Kind::of(&to.elem, floats).borrowed(to.mutability.is_some()),
            Type::Slice(slice) => Kind::of(&slice.elem, floats).sequence(),
            Type::Array(array) => Kind::of(&array.elem, floats).sequence(),
            Type::Tuple(tuple) => {
                Kind::Tuple(tuple.elems.iter().map(|ty| Kind::of(ty, floats)).collect())
            }
            Type::ImplTrait(opaque) if opaque.bounds.iter().any(is_float_bound) => Kind::Float,
            Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
                let segment = &path.path.segments[0];
                match (&segment.arguments, type_arguments(&segment.arguments).as_slice()) {
                    (PathArguments::None, _) => Kind::named(&segment.ident, floats),
                    (_, [item]) if segment.ident == "Vec" => Kind::of(item, floats).sequence(),
                    _ => Kind::Unknown,
                }
            }
            _ => Kind::Unknown,
        }
    }

    pub fn named(name: &Ident, floats: &[Ident]) -> Kind {
        match name.to_string().as_str() {
            text if FLOAT_TYPES.contains(&text) || floats.contains(name) => Kind::Float,
            text if INTEGER_TYPES.contains(&text) => Kind::Integer,
            "bool" | "char" | "str" => Kind::Inert,
            _ => Kind::Unknown,
        }
    }

    pub fn sequence(self) -> Kind {
        Kind::Sequence(Rc::new(self))
    }

    pub fn iterator(self) -> Kind {
        Kind::Iterator(Rc::new(self))
    }

    pub fn borrowed(self, is_exclusive: bool) -> Kind {
        if is_exclusive { Kind::Exclusive(Rc::new(self)) } else { Kind::Shared(Rc::new(self)) }
    }

    pub fn or(self, other: &Kind) -> Kind {
        if self == Kind::Unknown { other.clone() } else { self }
    }

    /// What is left when auto-deref has removed every reference.
    pub fn peeled(&self) -> &Kind {
        match self {
            Kind::Shared(target) | Kind::Exclusive(target) => target.peeled(),
            _ => self,
        }
    }

    pub fn pointee(&self) -> Kind {
        match self {
            Kind::Shared(target) | Kind::Exclusive(target) => Kind::clone(target),
            _ => Kind::Unknown,
        }
    }

    /// `part`, behind the reference that a pattern or a `for` loop would put it behind.
    pub fn lend(&self, part: Kind) -> Kind {
        match self {
            Kind::Exclusive(target) if !matches!(**target, Kind::Shared(_)) => part.borrowed(true),
            Kind::Shared(_) | Kind::Exclusive(_) => part.borrowed(false),
            _ => part,
        }
    }

    pub fn element(&self) -> Option<Kind> {
        match self.peeled() {
            Kind::Sequence(element) => Some(Kind::clone(element)),
            _ => None,
        }
    }

    /// What a `for` loop over it binds.
    pub fn item(&self) -> Kind {
        match self.peeled() {
            Kind::Iterator(item) | Kind::Parallel(item) => Kind::clone(item),
            Kind::Sequence(element) => self.lend(Kind::clone(element)),
            _ => Kind::Unknown,
        }
    }

    pub fn is_inert(&self) -> bool {
        match self {
            Kind::Integer | Kind::Inert => true,
            Kind::Unknown | Kind::Float | Kind::Closure => false,
            Kind::Sequence(inner)
            | Kind::Shared(inner)
            | Kind::Exclusive(inner)
            | Kind::Iterator(inner)
            | Kind::Parallel(inner) => inner.is_inert(),
            Kind::Tuple(parts) => parts.iter().all(Kind::is_inert),
        }
    }

    /// Whether a derivative may be written through a value of this kind.
    pub fn may_lend(&self) -> bool {
        match self {
            Kind::Unknown | Kind::Closure => true,
            Kind::Integer | Kind::Inert | Kind::Float | Kind::Shared(_) => false,
            Kind::Exclusive(target) => !target.is_inert(),
            Kind::Sequence(inner) | Kind::Iterator(inner) | Kind::Parallel(inner) => {
                inner.may_lend()
            }
            Kind::Tuple(parts) => parts.iter().any(Kind::may_lend),
        }
    }

    /// Whether it is a `&mut` to what holds no derivative, or has one among its parts.
    pub fn lends_inert(&self) -> bool {
        match self {
            Kind::Exclusive(target) => target.is_inert(),
            Kind::Sequence(inner) => inner.lends_inert(),
            Kind::Tuple(parts) => parts.iter().any(Kind::lends_inert),
            _ => false,
        }
    }

    /// A float, or a `&` to one.
    pub fn is_float_operand(&self) -> bool {
        *self == Kind::Float || matches!(self, Kind::Shared(target) if **target == Kind::Float)
    }

    pub fn is_exclusive(&self) -> bool {
        matches!(self, Kind::Exclusive(_))
    }
}

/// Whether the trait makes what it bounds a float.
pub fn is_float_trait(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| among(FLOAT_TRAITS, &last.ident.to_string()))
}

fn is_float_bound(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if is_float_trait(&bound.path))
}

/// The const parameters that can be the lengths of arrays.
pub fn lengths(generics: &syn::Generics) -> impl Iterator<Item = &Ident> {
    let is_length = |ty: &Type| matches!(ty, Type::Path(ty) if ty.path.is_ident("usize"));
    generics.const_params().filter(move |it| is_length(&it.ty)).map(|parameter| &parameter.ident)
}

/// Whether it is a literal that is no longer than a flat array.
pub fn is_short(len: &syn::Expr) -> bool {
    const LONGEST: usize = 16;
    let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(len), .. }) = len else { return false };
    len.base10_parse().is_ok_and(|len: usize| len <= LONGEST)
}

pub fn type_arguments(arguments: &PathArguments) -> Vec<&Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return Vec::new() };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

/// Whether a path's segment is a type or a trait, and not a module.
pub fn names_type(segment: &Ident) -> bool {
    let is_complex = || among("c32 c64 c128", &segment.to_string());
    is_capitalised(segment) || Kind::named(segment, &[]) != Kind::Unknown || is_complex()
}

/// Whether a path names a function of a type or of a trait.
pub fn is_associated(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    path.qself.is_some() || owner.is_some_and(names_type)
}

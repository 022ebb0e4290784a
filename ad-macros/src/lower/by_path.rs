//! Operators and methods that are called by path, such as `Add::add(a, b)` and `f64::sin(x)`.

use super::{Lowering, Position};
use crate::kind::{Kind, names_type};
use crate::names::{code, is_dependency, local, runtime};
use crate::tree::{Expr, Node, Stop};
use crate::vocabulary::*;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr as E, ExprCall, ExprPath, Ident, Type};

impl<'a> Lowering<'a> {
    /// The operator or the method call that `owner::method(..)` stands for, if there is one.
    pub(super) fn by_path(
        &mut self,
        source: &'a E,
        (call, path): (&'a ExprCall, &'a ExprPath),
        (owner, method): (&Ident, &Ident),
        position: Position,
    ) -> Option<Expr<'a>> {
        let (owner_name, name, span) = (owner.to_string(), method.to_string(), method.span());
        let arguments = Vec::from_iter(&call.args);
        let (first, rest) = arguments.split_first()?;
        let is_float = Kind::named(owner, &self.context.floats) == Kind::Float;
        if let Some((operator, assigns)) = operator_method(&name, rest.len())
            && (is_float
                || owner_name.strip_suffix(if assigns { "Assign" } else { "" }) == Some(operator))
        {
            if !is_float {
                self.note_trait(path);
            }
            let token =
                operator_token(operator).unwrap_or(if operator == "Neg" { "-" } else { "!" });
            let token = format!("{token}{}", if assigns { "=" } else { "" });
            let token: TokenStream = token.parse().unwrap_or_default();
            let meaning = match rest {
                [] => code!(span => #token (#first)),
                _ if assigns => code!(span => *(#first) #token #((#rest))*),
                _ => code!(span => (#first) #token #((#rest))*),
            };
            return Some(self.desugared(source, meaning, position));
        }
        if let (true, [], None) =
            (name == "from_iter" && among("Vec VecDeque", &owner_name), rest, &path.qself)
        {
            let mut ty = path.path.clone();
            ty.segments = ty.segments.iter().take(ty.segments.len() - 1).cloned().collect();
            let open = ty.segments.last()?.arguments.is_none().then(|| quote!(<_>));
            let meaning = code!(span => (#first).into_iter().collect::<#ty #open>());
            return Some(self.desugared(source, meaning, position));
        }
        if let ("Rc" | "Arc", "make_mut" | "unwrap_or_clone", [], None) =
            (owner_name.as_str(), name.as_str(), rest, &path.qself)
        {
            let rt = runtime(span);
            return Some(self.desugared(source, code!(span => #rt::#method(#first)), position));
        }
        if let ("rayon", "join", [second]) = (owner_name.as_str(), name.as_str(), rest)
            && is_dependency(owner)
        {
            let [a, b] = [(); 2].map(|()| self.fresh_name(span));
            let meaning =
                code!(span => { let mut #a = #first; let mut #b = #second; (#a(), #b()) });
            return Some(self.desugared(source, meaning, position));
        }
        let is_library = is_library_method(&owner_name, &name);
        let is_of_floats = float_method_arguments(&name).is_some() || name == "sin_cos";
        let is_trait = has_float_methods(&owner_name) && is_of_floats;
        let is_method = among(METHOD_TRAITS, &owner_name)
            || is_trait
            || is_float && is_of_floats
            || is_library
            || among("Vec VecDeque Option Result", &owner_name) && is_container_method(&name)
            || name == "clone" && names_type(owner)
            || name == "into" && self.context.opaque.contains(owner);
        if !is_method {
            return None;
        }
        if is_trait {
            self.note_trait(path);
        }
        let receiver = if is_float && name != "clone" && !self.context.floats.contains(owner) {
            code!(span => (#first as #owner))
        } else {
            quote!((#first))
        };
        let meaning = code!(span => #receiver.#method(#(#rest),*));
        let mut meaning = self.desugared(source, meaning, position);
        if let Node::Method(call) = &mut meaning.node {
            (call.path, call.of_float_trait) =
                (is_library.then_some(path), is_trait.then_some(path));
        }
        // No matrix or complex number is a float, so the owner is a type of the user's.
        let is_namesake = is_library
            && matches!(&meaning.node, Node::Method(call) if *call.receiver.kind.peeled() == Kind::Float);
        Some(match is_namesake {
            true => {
                let what = format!("this path: write `<{owner}>::{method}(..)`");
                let mut refusal = self.unsupported(source, &what);
                refusal.uses.add_effects(&meaning.uses);
                refusal
            }
            false => meaning,
        })
    }

    /// Has the compiler confirm that the path's owner is a trait, and no type of that name.
    fn note_trait(&mut self, ExprPath { qself, path, .. }: &'a ExprPath) {
        if qself.is_none()
            && let Some(imports) = self.imports.behind(path)
        {
            self.trait_calls.push(Stop { path, imports });
        }
    }
}

fn has_float_methods(name: &str) -> bool {
    among(FLOAT_TRAITS, name) || name == "ComplexField"
}

fn is_container_method(name: &str) -> bool {
    [SLICE_METHODS, "len is_empty as_slice push pop is_some is_none is_ok unwrap ok"]
        .iter()
        .any(|list| among(list, name))
}

/// What stands for the owner in `<[T]>::name`, whose methods a `Vec` has too.
pub fn slice_in_brackets(path: &ExprPath) -> Option<Ident> {
    let qself = path.qself.as_ref().filter(|qself| qself.as_token.is_none())?;
    let is_method = is_container_method(&path.path.segments.last()?.ident.to_string());
    (is_method && matches!(*qself.ty, Type::Slice(_)))
        .then(|| Ident::new("Vec", qself.lt_token.span))
}

/// The owner in `<f64>::name`, which is also how `macro_rules!` writes `$float::name`.
pub fn float_in_brackets<'p>(path: &'p ExprPath, floats: &[Ident]) -> Option<&'p Ident> {
    let mut ty = &*path.qself.as_ref().filter(|qself| qself.as_token.is_none())?.ty;
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    let Type::Path(owner) = ty else { return None };
    owner.path.get_ident().filter(|name| Kind::named(name, floats) == Kind::Float)
}

/// How many arguments a path such as `f64::max` or `Add::add` takes.
pub fn path_arity(path: &ExprPath, floats: &[Ident]) -> Option<usize> {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, owner) = (names.next()?, names.next().or_else(|| float_in_brackets(path, floats))?);
    let is_operator = |count: &usize| {
        operator_method(&name.to_string(), count - 1).is_some_and(|(operator, assigns)| {
            !assigns && (owner == operator || Kind::named(owner, floats) == Kind::Float)
        })
    };
    if let Some(count) = [1, 2].into_iter().find(is_operator) {
        return Some(count);
    }
    let is_float =
        Kind::named(owner, floats) == Kind::Float || has_float_methods(&owner.to_string());
    Some(1 + float_method_arguments(&name.to_string()).filter(|_| is_float)?)
}

/// The closure that a path such as `f64::max` stands for, with the types of its parameters.
pub fn float_closure(path: &ExprPath, floats: &[Ident]) -> Option<TokenStream> {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, owner) = (names.next()?, names.next()?);
    let arity = path_arity(path, floats).filter(|_| Kind::named(owner, floats) == Kind::Float)?;
    let parameters =
        Vec::from_iter((0..arity).map(|index| local(&format!("operand{index}"), name.span())));
    let types = (0..arity)
        .map(|index| if index > 0 && name == "powi" { quote!(i32) } else { quote!(#owner) });
    Some(code!(name.span() => |#(#parameters: #types),*| #path(#(#parameters),*)))
}

/// Whether it is a call such as `T::from(2)`, which gives an `Option` of a generic float.
pub fn casts_to_float(source: &E, floats: &[Ident]) -> bool {
    let E::Call(ExprCall { func, .. }) = super::bare(source) else { return false };
    let E::Path(ExprPath { qself: None, path, .. }) = &**func else { return false };
    matches!(Vec::from_iter(&path.segments)[..], [owner, name]
        if floats.contains(&owner.ident)
            && among("from from_f32 from_f64 from_i32 from_u32 from_usize", &name.ident.to_string()))
}

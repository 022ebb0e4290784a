//! Results whose type differs in a derivative: closures, and iterators, which carry their items' shadows.

use super::derivative::Original;
use crate::derive::is_inactive;
use crate::kind::type_arguments;
use crate::names::{mentions, runtime};
use crate::vocabulary::{SEQUENCE_ITERATORS, among};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Ident, ReturnType, Signature, Stmt, Type, parse_quote};

/// Whether it returns a closure or an iterator.
pub fn is_retyped(signature: &Signature) -> bool {
    let is_opaque = |word: &Ident| among("impl Fn FnMut FnOnce", &word.to_string());
    let output = derivative_output(signature).into_token_stream();
    let is_iterator = |word: &Ident| word.to_string().ends_with("Iterator");
    mentions(output.clone(), &is_opaque)
        || mentions(output.clone(), &|word| word == "dyn") && mentions(output, &is_iterator)
}

/// What the derivative returns. Its iterator over a slice or a `Vec` has another type than std's.
pub fn derivative_output(signature: &Signature) -> ReturnType {
    match &signature.output {
        ReturnType::Type(_, ty) if let Some(is_clone) = sequence_iterator(ty) => {
            opaque(&quote!(<#ty as ::core::iter::Iterator>::Item), is_clone)
        }
        other => other.clone(),
    }
}

/// If the type is an iterator over sequences of std, whether it is known to be `Clone`.
fn sequence_iterator(ty: &Type) -> Option<bool> {
    let Type::Path(ty) = ty else { return None };
    let mut segments = ty.path.segments.iter().rev();
    let (last, module) = (segments.next()?, segments.next());
    if among("Cloned Copied Enumerate Rev Zip", &last.ident.to_string()) {
        let inner = type_arguments(&last.arguments).into_iter().map(sequence_iterator);
        return inner.reduce(|all, one| Some(all? & one?))?;
    }
    among(SEQUENCE_ITERATORS, &format!("{}::{}", module?.ident, last.ident))
        .then(|| last.ident == "Iter")
}

fn opaque(item: &TokenStream, is_clone: bool) -> ReturnType {
    let clone = is_clone.then(|| quote!(+ ::core::clone::Clone));
    parse_quote!(-> impl ::core::iter::ExactSizeIterator
        + ::core::iter::DoubleEndedIterator<Item = #item> #clone)
}

/// The signature to differentiate, if the function returns a bare `Iter` or `IterMut` that it gets from a
/// method of that name. The compiler confirms that it is a sequence's. A trait shows no body to go by.
pub fn with_opaque_iterator(
    Original { signature, owner, body, .. }: &Original,
) -> Option<Signature> {
    let ReturnType::Type(_, ty) = &signature.output else { return None };
    let (Type::Path(path), Stmt::Expr(Expr::MethodCall(tail), None)) =
        (&**ty, (*body)?.stmts.last()?)
    else {
        return None;
    };
    let [only] = Vec::from_iter(&path.path.segments)[..] else { return None };
    let (span, is_shared) = (only.ident.span(), only.ident == "Iter" && tail.method == "iter");
    let is_lent = is_shared || only.ident == "IterMut" && tail.method == "iter_mut";
    let has_floats = matches!(type_arguments(&only.arguments)[..], [item] if !is_inactive(item));
    (is_lent && has_floats && !owner.is_sealed && !owner.is_abstract).then(|| {
        let rt = runtime(span);
        let item = quote_spanned!(span=> <#ty as #rt::OverSequence>::Element);
        Signature { output: opaque(&item, is_shared), ..Signature::clone(signature) }
    })
}

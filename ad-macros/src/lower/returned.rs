//! The type of a variable that a function builds and returns.
//!
//! After `let mut out = SVector::zeros();` the compiler can wait for the last line to learn the type of `out[i]`.
//! Generated code calls methods on that element's probe, so it needs the type at once.

use crate::kind::{is_associated, type_arguments};
use crate::names::mentions;
use crate::tree::{Expr, Node, Statement};
use crate::vocabulary::among;
use quote::quote;
use syn::Type;

/// Gives that variable's `let` the type of the result.
pub fn spell_type<'a>(body: &mut Expr<'a>, result: &'a Type) {
    let Node::Block(block) = &mut body.node else { return };
    let Some((Node::Variable(returned), ty)) =
        block.tail.as_deref().and_then(|tail| payload(tail, result))
    else {
        return;
    };
    let may_be_coerced =
        |code| mentions(code, &|word| among("Box Rc Arc Pin dyn impl", &word.to_string()));
    for statement in &mut block.statements {
        if let Statement::Let(local) = statement
            && let (None, Some(Expr { node: Node::Call(path, _), .. })) = (local.ty, &local.value)
            && local.pattern.simple() == Some(*returned)
            && is_associated(path)
            && matches!(ty, Type::Path(_))
            && !may_be_coerced(quote!(#path #ty))
        {
            local.ty = Some(ty);
        }
    }
}

/// The tail and its type, inside any `Some` or `Ok`.
fn payload<'e, 'a>(tail: &'e Expr<'a>, result: &'a Type) -> Option<(&'e Node<'a>, &'a Type)> {
    let (Node::List(parts, _), Type::Path(wrapper)) = (&tail.node, result) else {
        return Some((&tail.node, result));
    };
    let wrapper = wrapper
        .path
        .segments
        .last()
        .filter(|last| among("Option Result", &last.ident.to_string()))?;
    let syn::Expr::Call(syn::ExprCall { func, .. }) = tail.source else { return None };
    among("Some Ok", &quote!(#func).to_string()).then_some(())?;
    Some((&parts.first()?.node, type_arguments(&wrapper.arguments).first()?))
}

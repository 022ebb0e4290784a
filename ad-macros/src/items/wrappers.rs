//! An annotated `Deref` or `DerefMut` that lends a field. The compiler derefs where no derivative
//! could be called, so the twin impl only names that field.

use super::bounds;
use super::options::Options;
use super::signature;
use crate::lower::bare;
use crate::names::{allow_lints, code, member_name, runtime};
use crate::vocabulary::among;
use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, ImplItem, ItemImpl, Member, Stmt, UnOp, parse_quote};

fn is_wrapper(block: &ItemImpl) -> bool {
    block.trait_.as_ref().is_some_and(|(path, _)| among("Deref DerefMut", &bounds::name(path)))
}

/// The error for an impl that is annotated itself, and cannot be followed.
pub fn check(block: &ItemImpl) -> Option<Error> {
    let message = "derivatives are followed only through a `Deref` that lends a whole field, as in \
        `&self.values`: write an annotated method instead, or remove the attribute";
    let path = &block.trait_.as_ref()?.0;
    (is_wrapper(block) && lent_field(block).is_none()).then(|| Error::new_spanned(path, message))
}

/// `None` if the trait is another.
pub fn expand(block: &ItemImpl, options: &Options) -> Option<TokenStream> {
    is_wrapper(block).then_some(())?;
    let Some(member) = lent_field(block).filter(|_| !options.is_constant) else {
        return Some(TokenStream::new());
    };
    let (span, name, ty) = (member.span(), member_name(member), &block.self_ty);
    let rt = runtime(span);
    let (key, mut generics) = (quote!({ #rt::key(#name) }), block.generics.clone());
    // Under a `for`, a type without a `Tangent` disables the impl and is no error.
    let clause = generics.make_where_clause();
    clause.predicates.push(parse_quote!(for<'__any> #ty: #rt::Field<0, #key>));
    let is_mutable = bounds::name(&block.trait_.as_ref()?.0) == "DerefMut";
    if is_mutable {
        let target = quote!(<#ty as ::core::ops::Deref>::Target);
        clause.predicates.push(parse_quote!(for<'__any> #ty: #rt::Reaches<Beyond = #target>));
    }
    let (parameters, _, clause) = generics.split_for_impl();
    let (conditions, allow) = (signature::inherited(&block.attrs, "cfg"), allow_lints());
    let head = quote!(#conditions #allow impl #parameters);
    Some(match is_mutable {
        true => quote! {
            #head #rt::LendsField<#key> for #ty #clause {}
            #head #rt::ReachesMut for #ty #clause {
                #[inline]
                fn reach_mut(&mut self) -> &mut Self::Beyond { ::core::ops::DerefMut::deref_mut(self) }
            }
        },
        false => {
            let peeled = |value: TokenStream| quote!(#rt::probe(#value).peel().peel());
            let (this, target) = (quote!(self), quote!(::core::ops::Deref::deref(self)));
            let (field, beyond) = (peeled(quote!(&#this.#member)), peeled(target.clone()));
            let check = code!(span => #rt::require_followable(#rt::and(
                #field.against(#beyond).is_same_shadow(),
                #rt::probe(#this).with::<#rt::Named<0, #key>>().lends_field(),
            )););
            quote!(#head #rt::Reaches for #ty #clause {
                type Wrapper = Self;
                type Beyond = <Self as ::core::ops::Deref>::Target;
                const SLOT: ::core::option::Option<usize> = #rt::slot_of_field::<Self, #key>();

                #[inline]
                fn reach(&#this) -> &Self::Beyond { if false { #check } #target }
            })
        }
    })
}

fn lent_field(block: &ItemImpl) -> Option<&Member> {
    let body = block.items.iter().find_map(|item| match item {
        ImplItem::Fn(method) => Some(&method.block.stmts[..]),
        _ => None,
    });
    let [Stmt::Expr(result, None)] = body? else { return None };
    whole_field(result)
}

fn whole_field(expr: &Expr) -> Option<&Member> {
    const LENDERS: &str = "as_slice as_mut_slice as_ref as_mut deref deref_mut";
    match bare(expr) {
        Expr::Reference(borrow) => whole_field(&borrow.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => whole_field(&unary.expr),
        Expr::Index(index) if matches!(&*index.index, Expr::Range(all) if all.start.is_none() && all.end.is_none()) => {
            whole_field(&index.expr)
        }
        Expr::MethodCall(call) if among(LENDERS, &call.method.to_string()) => {
            whole_field(&call.receiver)
        }
        Expr::Field(field) if matches!(bare(&field.base), Expr::Path(base) if base.path.is_ident("self")) => {
            Some(&field.member)
        }
        _ => None,
    }
}

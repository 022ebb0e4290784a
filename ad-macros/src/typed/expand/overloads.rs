//! Impls of std's operator traits cannot gain methods, so each gets a twin impl of a runtime trait.

use super::derivative::{Original, flag, parameters, shapes};
use super::signature::{Convention, captured};
use crate::items::signature::{Owner, inherited, name_arguments, result, take_skips};
use crate::kind::type_arguments;
use crate::names::{allow_lints, code};
use crate::typed::differentiate::{self, Role};
use crate::typed::names::engine;
use crate::typed::print::{self, Flags};
use crate::vocabulary::{among, operator_token};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Error, Generics, ImplItem, ImplItemFn, ItemImpl, Path, Type, TypePath, parse_quote};

/// `None` if the impl is no operator's.
pub fn expand(block: &mut ItemImpl, owner: &Owner, errors: &mut Vec<Error>) -> Option<TokenStream> {
    let path = block.trait_.as_ref()?.0.clone();
    let last = path.segments.last()?;
    let name = last.ident.to_string();
    if operator_token(name.trim_end_matches("Assign")).is_none()
        && !among("Neg Not Index IndexMut", &name)
    {
        return None;
    }
    let right = type_arguments(&last.arguments)
        .first()
        .map_or(Type::clone(&block.self_ty), |ty| Type::clone(ty));
    let output = block.items.iter().find_map(|item| match item {
        ImplItem::Type(output) => Some(output.ty.clone()),
        _ => None,
    });
    let index: Path = parse_quote!(::core::ops::Index<#right>);
    let mut output = Output(output.unwrap_or(parse_quote!(<Self as #index>::Output)));
    let method = block.items.iter_mut().find_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })?;
    let skips = take_skips(&mut method.sig, errors);
    let mut method = method.clone();
    output.visit_impl_item_fn_mut(&mut method);
    let twin = Twin {
        name: &name,
        right,
        self_type: &block.self_ty,
        owner,
        is_rule: false,
        is_exact: true,
    };
    let (conditions, twin) = (inherited(&block.attrs, "cfg"), twin.expand(&method, skips, errors));
    Some(quote!(#conditions #twin))
}

pub struct Twin<'t> {
    /// The name of the operator's trait.
    pub name: &'t str,
    pub right: Type,
    pub self_type: &'t Type,
    pub owner: &'t Owner,
    pub is_rule: bool,
    /// Whether the body gives the operator's own value.
    pub is_exact: bool,
}

impl Twin<'_> {
    pub fn expand(
        &self,
        method: &ImplItemFn,
        skips: Vec<bool>,
        errors: &mut Vec<Error>,
    ) -> TokenStream {
        let ImplItemFn { attrs, sig, block, .. } = method;
        let mut shapes = shapes(self.owner, sig);
        shapes.owner = Some(self.self_type.clone());
        let original =
            Original { attributes: attrs, signature: sig, skips, block, owner: self.owner };
        let mut convention = original.convention(&shapes);
        convention.interface.is_rule = self.is_rule;
        if parameters(sig).0.len() == 1 {
            convention.interface.parameters.push((quote!(()), Role::Ignored));
        }
        let derivative = original.differentiate(&convention, errors);
        let mut generics = self.owner.generics.clone();
        generics.make_where_clause().predicates.extend(convention.bounds(&self.owner.generics));
        let (attributes, is_erased) = (&derivative.attributes, derivative.is_erased);
        let (implemented, items) = if self.name.starts_with("Index") {
            let flags = Flags { parameters: vec![quote!(__L), quote!(__ty::No)], any: quote!(__L) };
            let opening = self.opening(&original, &convention, &derivative.block(&flags), &flags);
            self.indexing(&convention, &mut generics, attributes, &opening)
        } else {
            let block =
                derivative.block(&Flags { parameters: vec![flag(0), flag(1)], any: quote!(__L) });
            let block = if self.is_exact {
                block
            } else {
                super::rules::beside_operator(self.name, sig, &block)
            };
            self.operator(&convention, &mut generics, (attributes, is_erased), &block)
        };
        let ((parameters, _, clause), ty, allow) =
            (generics.split_for_impl(), self.self_type, allow_lints());
        quote! {
            #[doc(hidden)] #allow #[allow(refining_impl_trait)]
            impl #parameters #implemented for #ty #clause { #items }
        }
    }

    fn operator(
        &self,
        convention: &Convention,
        generics: &mut Generics,
        (attributes, is_erased): (&TokenStream, bool),
        block: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (span, engine) = (Span::call_site(), engine());
        generics.params.extend(
            convention
                .shape_parameters()
                .iter()
                .map(|shape| -> syn::GenericParam { parse_quote!(#shape) }),
        );
        let mut signature = convention.original.clone();
        name_arguments(&mut signature);
        let (mut inputs, mut right) =
            (signature.inputs.to_token_stream(), self.right.to_token_stream());
        if signature.inputs.len() == 1 {
            (inputs, right) = (signature.inputs[0].to_token_stream(), quote!(()));
            inputs.extend(quote!(, _: ()));
        } else if signature.inputs.trailing_punct() {
            let parts = signature.inputs.iter();
            inputs = quote!(#(#parts),*);
        }
        let operator = format_ident!("{}", self.name.trim_end_matches("Assign"));
        let names =
            [captured(&[generics]), vec![quote!(__M), quote!(__L), flag(0), flag(1)]].concat();
        let (value, shape, shadows) =
            (result(&signature), &convention.interface.result, convention.shadows());
        let outcome = convention.outcome(&value, &shadows, (!is_erased).then_some(&names));
        let (implemented, types) = match self.name.ends_with("Assign") {
            true => (quote!(Compound), quote!()),
            false => (quote!(Binary), quote!(type Value = #value; type Shape = #shape;)),
        };
        let call = code!(span => __call);
        (
            quote!(#engine::#implemented<#engine::Yes, #engine::op::#operator, #right, __K0, __K1>),
            quote! {
                #types

                #attributes
                fn apply<'__t, __M: #engine::Mode, __L: #engine::Flag, __L0: #engine::Flag, __L1: #engine::Flag>(
                    #inputs,
                    _: (#engine::Yes, #engine::op::#operator),
                    #call: #engine::Call<'__t, __M, __L, #shadows>,
                ) -> #outcome #block
            },
        )
    }

    /// The code that finds an item's shadow. `block` is the derivative of `index` or `index_mut`.
    fn opening(
        &self,
        original: &Original,
        convention: &Convention,
        block: &TokenStream,
        flags: &Flags,
    ) -> TokenStream {
        let (span, inline) = (Span::call_site(), crate::names::inlining(true));
        if self.name == "Index" {
            return code!(span => __cx.find(*__whole, #inline move |__call| #block));
        }
        let whole = convention.shapes.of(self.self_type);
        match original
            .lowered(|program| Ok(differentiate::accessor(program, &convention.interface, &whole)))
        {
            Ok(Some((register, steps))) => print::accessor(register, &steps, flags),
            _ => {
                code!(span => __cx.borrow::<#whole, _, _, _, _, _>(__whole, #inline move |__call| #block))
            }
        }
    }

    /// The `opening` runs beside the plain `index` or `index_mut`.
    fn indexing(
        &self,
        convention: &Convention,
        generics: &mut Generics,
        attributes: &TokenStream,
        opening: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (span, engine, index, shapes) =
            (Span::call_site(), engine(), &self.right, convention.shapes);
        let item = match result(convention.original) {
            Type::Reference(to) => shapes.of(&to.elem),
            other => shapes.of(&other),
        };
        let (whole, argument) = (shapes.of(self.self_type), &convention.interface.parameters[1].0);
        let (receiver, is_exclusive) = (&convention.original.inputs[0], self.name == "IndexMut");
        let (implemented, fit, writes) = if is_exclusive {
            (
                quote!(IndexingMut<#engine::Overloaded, #index, __H, __K, #item>),
                quote!(Refit),
                quote!(Yes),
            )
        } else {
            (
                quote!(Indexing<#engine::Overloaded, #index, __H, __K, #item, #engine::No>),
                quote!(Fit),
                quote!(No),
            )
        };
        generics.params.extend::<[syn::GenericParam; 2]>([
            parse_quote!(__H),
            parse_quote!(__K: #engine::#fit<#whole>),
        ]);
        let names = captured(&[generics]);
        let (outer, inner) = (
            quote!(#engine::Shadow<'__t, __M, __L, __K>),
            quote!(#engine::Shadow<'__t, __M, __L, #item>),
        );
        let (site, closer, captures) = (
            quote!(#engine::Site<Whole = #outer, Part = #inner>),
            quote!(#engine::Close<#outer, #inner>),
            quote!('__t + use<'__t, #(#names,)* __M, __L>),
        );
        let results = match is_exclusive {
            true => quote!(impl #site + #captures, impl #closer + #captures),
            false => quote!(impl #site + #closer + #captures),
        };
        let method = code!(span =>
            fn open<'__t, __M: #engine::Mode, __L: #engine::Flag>(
                #receiver,
                (_, #argument, _, _): (#engine::Overloaded, #index, __H, #engine::#writes),
                __cx: #engine::Cx<'__t, __M>,
                __whole: &mut #outer,
            ) -> (#inner, #results) {
                #opening
            }
        );
        (quote!(#engine::#implemented), quote!(#attributes #method))
    }
}

/// Spells `Self::Output` out, since the twin is an impl of another trait.
struct Output(Type);

impl VisitMut for Output {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(TypePath { qself: None, path, .. })
                if path
                    .segments
                    .iter()
                    .map(|segment| segment.ident.to_string())
                    .eq(["Self", "Output"]) =>
            {
                *ty = self.0.clone();
            }
            _ => syn::visit_mut::visit_type_mut(self, ty),
        }
    }
}

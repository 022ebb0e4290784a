//! Rules for methods, associated functions and operators.

use super::Rule;
use crate::items::bounds;
use crate::items::derivative::Derivative;
use crate::items::impls::{methods, original, probe};
use crate::items::signature::{self, Owner, Pullback};
use crate::items::twins;
use crate::kind::Kind;
use crate::lower::Convention;
use crate::names::{
    allow_lints, borrows_exclusively, code, derivative_name, runtime, without_arguments,
};
use crate::tokens::replace_names;
use crate::vocabulary::operator_token;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{
    Error, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, Path, Result, ReturnType, Token,
    parse_quote,
};

pub fn expand(
    options: TokenStream,
    mut block: ItemImpl,
    errors: &mut Vec<Error>,
) -> Result<TokenStream> {
    let mut words =
        Vec::from_iter(Punctuated::<Ident, Token![,]>::parse_terminated.parse2(options)?);
    let is_exact = words.pop_if(|word| word == "exact").is_some();
    let functions = Vec::from_iter(methods(&mut block.items).map(|function| function.clone()));
    let rules = Rules { block: &block, is_exact };
    match (&block.trait_, &words[..]) {
        (None, [name]) => Ok(rules.inherent(name, functions, errors)),
        (Some((path, _)), []) => {
            functions.into_iter().map(|function| rules.operator(path, function, errors)).collect()
        }
        _ => Err(Error::new(
            Span::call_site(),
            "write `#[rules(Name)]`, or `#[rules]` on an operator",
        )),
    }
}

struct Rules<'b> {
    block: &'b ItemImpl,
    is_exact: bool,
}

impl Rules<'_> {
    fn owner(&self) -> Owner {
        let generics = self.block.generics.clone();
        let is_float = Kind::of(&self.block.self_ty, &bounds::floats(&generics)) == Kind::Float;
        Owner { generics, is_float, is_seen: true, ..Owner::default() }
    }

    /// A trait called `name` for the methods, and a `ForeignRule` for each other function.
    fn inherent(
        &self,
        name: &Ident,
        functions: Vec<ImplItemFn>,
        errors: &mut Vec<Error>,
    ) -> TokenStream {
        let (rt, mut declared, mut defined, mut others) =
            (runtime(Span::call_site()), quote!(), quote!(), quote!());
        for function in functions {
            let (called, key) = (&function.sig.ident, function.sig.ident.unraw().to_string());
            let path = quote!(<Self>::#called);
            if function.sig.receiver().is_some() {
                let (declaration, definition) = self.method(function, path, errors);
                declared.extend(declaration);
                defined.extend(definition);
            } else {
                others.extend(self.tagged(
                    function,
                    path,
                    &quote!(#rt::Named<0, { #rt::key(#key) }>),
                    errors,
                ));
            }
        }
        let ((parameters, arguments, clause), ty) =
            (self.block.generics.split_for_impl(), &self.block.self_ty);
        let (attributes, conditions) =
            (&self.block.attrs, signature::inherited(&self.block.attrs, "cfg"));
        let allow = allow_lints();
        quote! {
            #(#attributes)*
            #[doc = ""]
            #[doc = "Import this wherever differentiated code calls the methods that it has rules for."]
            #allow
            pub trait #name #parameters: ::core::marker::Sized #clause { #declared }

            #conditions #allow
            impl #parameters #name #arguments for #ty #clause { #defined }

            #others
        }
    }

    /// A method's items in the trait, and in its impl.
    fn method(
        &self,
        mut method: ImplItemFn,
        path: TokenStream,
        errors: &mut Vec<Error>,
    ) -> (TokenStream, TokenStream) {
        let (owner, options) = (self.owner(), Rule::options(&method.block, self.is_exact));
        let mut original = original(&mut method, &owner, &options, errors);
        original.paths[0] = path;
        let name = derivative_name(&original.signature.ident);
        let Derivative { preamble: attributes, signature, block: body, how } =
            original.derivative(name, Pullback::Erased, errors);
        let probe = probe(&original, &how).map(|(attributes, probe)| quote!(#attributes #probe));
        let mut declaration = signature.clone();
        if let Some(FnArg::Receiver(receiver)) = declaration.inputs.first_mut() {
            receiver.mutability = None;
        }
        let conditions = signature::inherited(original.attributes, "cfg");
        (
            quote!(#probe #conditions #[doc(hidden)] #declaration;),
            quote!(#attributes #signature #body),
        )
    }

    fn operator(
        &self,
        path: &Path,
        mut function: ImplItemFn,
        errors: &mut Vec<Error>,
    ) -> Result<TokenStream> {
        let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let (rt, operator) = (runtime(Span::call_site()), name.trim_end_matches("Assign"));
        let Some(receiver) =
            function.sig.receiver().filter(|_| operator_token(operator).is_some() || name == "Neg")
        else {
            let message = "this is no operator: give a trait's methods their rules in a `#[rules(Name)] impl Type`";
            return Err(Error::new_spanned(path, message));
        };
        let (is_in_place, mutability) =
            (borrows_exclusively(receiver) == Some(true), receiver.mutability);
        let (this, operator) =
            (Ident::new("__self", receiver.self_token.span), format_ident!("{operator}"));
        function.sig.inputs[0] = match is_in_place {
            true => parse_quote!(#this: &mut Self),
            false => parse_quote!(#mutability #this: Self),
        };
        let renamed = |word: &Ident, _: &[_]| {
            (word == "self").then(|| Ident::new("__self", word.span()).into_token_stream())
        };
        function.block = syn::parse2(replace_names(function.block.to_token_stream(), &renamed))?;
        for item in &self.block.items {
            if let (ImplItem::Type(output), ReturnType::Type(_, result)) =
                (item, &mut function.sig.output)
            {
                **result = output.ty.clone();
            }
        }
        let (called, what) = (&function.sig.ident, quote!(#rt::op::#operator));
        let called = quote!(<Self as #path>::#called);
        let what = if is_in_place { quote!(#rt::InPlace<#what>) } else { what };
        Ok(self.tagged(function, called, &what, errors))
    }

    /// An impl of `ForeignRule`, beside a tag of its own.
    fn tagged(
        &self,
        mut function: ImplItemFn,
        path: TokenStream,
        what: &TokenStream,
        errors: &mut Vec<Error>,
    ) -> TokenStream {
        let (span, rt) = (Span::call_site(), runtime(Span::call_site()));
        let (owner, options) = (self.owner(), Rule::options(&function.block, self.is_exact));
        let mut original = original(&mut function, &owner, &options, errors);
        original.paths[0] = path;
        let (body, arguments) =
            (original.body(Convention::Erased, errors).code, original.arguments());
        let (types, indices) =
            (original.parameters().into_iter().map(|(_, ty)| ty), 0..arguments.len());
        let blank = (self.block.trait_.is_some() && arguments.len() == 1).then(|| quote!(()));
        let types = quote!((#(#types,)* #blank));

        let mut generics = self.block.generics.clone();
        generics.params.extend(original.signature.generics.params.iter().cloned());
        let own = original
            .signature
            .generics
            .where_clause
            .iter()
            .flat_map(|clause| clause.predicates.iter().cloned());
        generics.make_where_clause().predicates.extend(own);
        let added = twins::added(&generics, |_| false, |_| true);
        generics.make_where_clause().predicates.extend(added);

        let ((parameters, _, clause), ty) = (generics.split_for_impl(), &self.block.self_ty);
        let (result, allow) = (signature::result(original.signature), allow_lints());
        let conditions = [&self.block.attrs, original.attributes]
            .map(|attributes| signature::inherited(attributes, "cfg"));
        // An exact rule would leave the import of its trait unused.
        let operator = self.block.trait_.iter().map(|(path, _)| without_arguments(path));
        let follow = code!(span =>
            #[inline]
            fn follow<'__t, __M: #rt::Mode>(
                (#(#arguments,)* #blank): #types,
                __cx: #rt::Cx<'__t, __M>,
                __sources: &[#rt::Source<'__t, __M>],
            ) -> (#result, #rt::Source<'__t, __M>) {
                __cx.follow([#(__sources[#indices]),*], |__call| #body)
            }
        );
        quote! {
            #(#conditions)* #allow
            const _: () = {
                pub struct __Tag;
                #(use #operator as _;)*

                impl #parameters #rt::ForeignRule<__Tag, #what, #types> for #ty #clause {
                    type Value = #result;

                    #follow
                }
            };
        }
    }
}

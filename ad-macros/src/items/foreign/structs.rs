//! A struct that lists the fields of a foreign one. It is that one's tag, and has its `Tangent`.

use crate::names::{member_name, runtime, tangent_trait};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, ItemStruct, Result, Type};

pub fn expand(options: TokenStream, declaration: &ItemStruct) -> Result<TokenStream> {
    let foreign: Type = syn::parse2(options).map_err(|error| {
        Error::new(
            error.span(),
            "name the type that this stands for, as in `#[rules(geometry::Point)]`",
        )
    })?;
    let (rt, derive, name) =
        (runtime(Span::call_site()), tangent_trait(Span::call_site()), &declaration.ident);
    let (parameters, arguments, clause) = declaration.generics.split_for_impl();
    let (tag, members) = (quote!(#name #arguments), Vec::from_iter(declaration.fields.members()));
    let keys = members.iter().map(|member| {
        let name = member_name(member);
        quote!({ #rt::key(#name) })
    });
    let fields = keys.map(|key| {
        quote! {
            impl #parameters #rt::ForeignField<#tag, #key> for #foreign #clause {
                const INDEX: usize = <#tag as #rt::Field<0, #key>>::INDEX;
                type Followed = <#tag as #rt::Field<0, #key>>::Followed;
            }
        }
    });
    let (types, predicates) =
        (declaration.fields.iter().map(|field| &field.ty), clause.map(|clause| &clause.predicates));
    Ok(quote! {
        #[derive(#derive)]
        #declaration

        impl #parameters #rt::Foreign<#tag> for #foreign #clause {}

        #(#fields)*

        impl #parameters #rt::StandsFor<#foreign> for #tag
        where
            Self: #derive,
            #(#types: ::core::clone::Clone,)*
            #predicates
        {
            #[inline]
            fn copy_of(foreign: &#foreign) -> Self {
                Self { #(#members: ::core::clone::Clone::clone(&foreign.#members)),* }
            }

            #[inline]
            fn store(self, foreign: &mut #foreign) {
                #(foreign.#members = self.#members;)*
            }
        }
    })
}

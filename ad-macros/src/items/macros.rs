//! A `macro_rules!` gains a twin of each rule, which hands its expansion to `resume!`. The compiler
//! does the matching, so fragments and hygiene are as in the plain call.

use crate::names::{derivative_name, runtime};
use crate::tokens::{follows_a_dot, is_punct, replace_names};
use crate::tree::Definition;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{ItemMacro, Macro};

/// The macro, and a marker whose name tells an invocation that it has the twins.
pub fn expand(mut item: ItemMacro) -> TokenStream {
    let Some(name) = item.ident.as_ref().filter(|_| item.mac.path.is_ident("macro_rules")) else {
        return item.into_token_stream();
    };
    let (marker, rules) = (derivative_name(name), &item.mac.tokens);
    let shared = super::signature::inherited(&item.attrs, "cfg macro_export");
    let twins = twins(rules, &[]);
    item.mac.tokens = quote!(#twins #rules);
    quote! {
        #[allow(unused_macro_rules)]
        #item

        #shared #[doc(hidden)] #[allow(unused_macros)]
        macro_rules! #marker { ($question:ident $yes:tt $no:tt) => { $yes }; }
    }
}

/// `variables` are those that the rules name. The twins take them as arguments.
fn twins(rules: &TokenStream, variables: &[Ident]) -> TokenStream {
    let rt = runtime(Span::call_site());
    let parameters = Vec::from_iter((0..variables.len()).map(|index| format_ident!("__v{index}")));
    let parameter = |name: &Ident, before: &[TokenTree]| {
        let is_free =
            !follows_a_dot(before) && !before.last().is_some_and(|last| is_punct(last, '$'));
        let parameter = &parameters[variables.iter().position(|other| is_free && other == name)?];
        Some(quote!($#parameter))
    };
    let groups = Vec::from_iter(rules.clone().into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group),
        _ => None,
    }));
    let twin = |rule: &[Group]| {
        let (matcher, expansion) = (rule[0].stream(), replace_names(rule[1].stream(), &parameter));
        quote!((@__ad [#($#parameters:tt)*] $__state:tt (#matcher)) => {
            #rt::resume! { $__state #expansion }
        };)
    };
    groups.chunks_exact(2).map(twin).collect()
}

/// Code that resumes from `state` with the invocation's expansion, or `otherwise` if the macro is
/// not annotated. A macro of the body's own has a `definition`, and needs no attribute.
pub fn expansion(
    Macro { path, tokens, .. }: &Macro,
    definition: Option<&Definition>,
    alias: &Ident,
    state: &TokenStream,
    otherwise: TokenStream,
) -> TokenStream {
    if let Some(Definition { rules, variables }) = definition {
        let twins = twins(rules, variables);
        return quote!({
            macro_rules! #alias { #twins }
            #alias! { @__ad [#(#variables)*] #state (#tokens) }
        });
    }
    let Some(marker) = path.get_ident().map(derivative_name) else { return otherwise };
    let expanded = quote!(#path! { @__ad [] #state (#tokens) });
    let asked = crate::questions::ask(&marker, alias, "is_macro", [expanded, otherwise]);
    // With a function of that name, the import resolves whether or not there is such a macro.
    quote!({ fn #marker() {} #asked })
}

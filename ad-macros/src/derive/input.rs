//! A struct or enum, as the rest of the derive sees it.

use super::spelling;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Generics, Ident, Member, Token, Type, Visibility,
    parse_quote,
};

/// The user's type, or its tangent type.
#[derive(Clone)]
pub struct Input {
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub variants: Vec<Variant>,
    /// Whether it is marked `#[tangent(self)]`.
    pub is_own_tangent: bool,
    /// `false` if every field is skipped or spelt as an inactive type. Asking the fields' types
    /// instead would send the compiler round in circles on a recursive type.
    pub is_active: bool,
}

#[derive(Clone)]
pub struct Variant {
    /// `None` for the one variant of a struct.
    pub name: Option<Ident>,
    pub style: Style,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

#[derive(Clone)]
pub struct Field {
    pub visibility: Visibility,
    pub member: Member,
    pub index: usize,
    pub ty: Type,
    /// Generated code placed here blames the field's type for errors, and raises no lints.
    pub span: Span,
    pub is_skipped: bool,
    /// Whether its type has to implement `Tangent`.
    pub is_walked: bool,
    /// Whether `ty` is only what stands for its type, by `#[tangent(with = ..)]`.
    pub is_foreign: bool,
}

impl Input {
    /// Fails if there is nothing to expand. Lesser mistakes go to `errors`.
    pub fn read(mut item: DeriveInput, errors: &mut Vec<Error>) -> syn::Result<Self> {
        let (name, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
        ReplaceSelf(parse_quote!(#name #arguments)).visit_derive_input_mut(&mut item);

        let mut is_own_tangent = has_option(&item.attrs, Some("self"), errors);
        let variants = match item.data {
            Data::Struct(data) => vec![Variant::read(None, data.fields, errors)],
            Data::Enum(data) => (data.variants.into_iter())
                .map(|variant| {
                    has_option(&variant.attrs, None, errors);
                    Variant::read(Some(variant.ident), variant.fields, errors)
                })
                .collect(),
            Data::Union(data) => {
                let message = "`Tangent` cannot be derived for a union; use an enum";
                return Err(Error::new(data.union_token.span, message));
            }
        };
        let fields = || variants.iter().flat_map(|variant| &variant.fields);
        if is_own_tangent
            && let Some(field) = fields().find(|field| !field.is_walked || field.is_foreign)
        {
            let message = "every field of a `#[tangent(self)]` type must be active and not skipped";
            errors.push(Error::new_spanned(&field.ty, message));
            is_own_tangent = false;
        }
        let is_active = fields().any(|field| field.is_walked && !spelling::is_inactive(&field.ty));
        Ok(Self {
            visibility: item.vis,
            name: item.ident,
            generics: item.generics,
            variants,
            is_own_tangent,
            is_active,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// The type with its parameters as arguments.
    pub fn ty(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.name, self.generics.split_for_impl());
        quote!(#name #arguments)
    }

    /// A `match` on `self`, a reference, whose arms have each field in its `binding`.
    pub fn match_self(&self, arm: impl Fn(&Variant) -> TokenStream) -> TokenStream {
        if self.variants.is_empty() {
            return quote!(match *self {});
        }
        let arms = self.variants.iter().map(|variant| {
            let (pattern, body) = (variant.build(self, Field::binding), arm(variant));
            quote!(#pattern => { #body })
        });
        quote!(match self { #(#arms)* })
    }
}

impl Variant {
    fn read(name: Option<Ident>, fields: Fields, errors: &mut Vec<Error>) -> Self {
        let style = match fields {
            Fields::Named(_) => Style::Named,
            Fields::Unnamed(_) => Style::Tuple,
            Fields::Unit => Style::Unit,
        };
        let fields = (fields.into_iter().enumerate())
            .map(|(index, field)| Field::read(index, field, errors))
            .collect();
        Self { name, style, fields }
    }

    /// A literal or pattern of this variant of `owner`. Braces serve for every style.
    pub fn build(&self, owner: &Input, part: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let variant = self.name.iter();
        let fields = self.fields.iter().map(|field| {
            let (mut member, part) = (field.member.clone(), part(field));
            match &mut member {
                Member::Named(name) => name.set_span(name.span().located_at(field.span)),
                Member::Unnamed(position) => position.span = field.span,
            }
            quote_spanned!(field.span=> #member: #part)
        });
        // The compiler may fail to infer arguments that only the fields' tangents mention.
        let (name, (_, arguments, _)) = (&owner.name, owner.generics.split_for_impl());
        let arguments = arguments.as_turbofish();
        quote!(#name #arguments #(::#variant)* { #(#fields),* })
    }
}

impl Field {
    fn read(index: usize, mut field: syn::Field, errors: &mut Vec<Error>) -> Self {
        let stand_in = take_stand_in(&mut field.attrs);
        let is_foreign = stand_in.is_some();
        field.ty = stand_in.unwrap_or(field.ty);
        let known_errors = errors.len();
        // A mistyped option was most likely meant to be `skip`.
        let is_skipped =
            has_option(&field.attrs, Some("skip"), errors) || errors.len() > known_errors;
        Self {
            visibility: field.vis,
            member: field.ident.map_or_else(|| index.into(), Member::Named),
            index,
            span: Span::call_site().located_at(field.ty.span()),
            is_skipped,
            is_walked: !is_skipped && !spelling::is_inactive_function(&field.ty),
            is_foreign,
            ty: field.ty,
        }
    }

    pub fn binding(&self) -> TokenStream {
        self.variable("field")
    }

    pub fn variable(&self, prefix: &str) -> TokenStream {
        let name = format_ident!("__{prefix}{}", self.index, span = self.span);
        quote!(#name)
    }
}

/// Removes `#[tangent(with = Type)]`, and gives that type.
fn take_stand_in(attrs: &mut Vec<Attribute>) -> Option<Type> {
    let parse = |input: ParseStream| {
        let (word, _, ty): (Ident, Token![=], Type) =
            (input.parse()?, input.parse()?, input.parse()?);
        if word == "with" { Ok(ty) } else { Err(input.error("another option")) }
    };
    let stand_in = |attr: &Attribute| {
        attr.parse_args_with(parse).ok().filter(|_| attr.path().is_ident("tangent"))
    };
    let position = attrs.iter().position(|attr| stand_in(attr).is_some())?;
    stand_in(&attrs.remove(position))
}

/// Whether `#[tangent(..)]` has the one option that is allowed here. Any other is an error.
fn has_option(attrs: &[Attribute], allowed: Option<&str>, errors: &mut Vec<Error>) -> bool {
    let mut found = false;
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("tangent")) {
        let outcome = attr.parse_nested_meta(|option| {
            if allowed.is_some_and(|allowed| option.path.is_ident(allowed)) {
                found = true;
                return Ok(());
            }
            Err(option.error(
                "unknown option here: a field takes `#[tangent(skip)]`, \
                 and a type takes `#[tangent(self)]`",
            ))
        });
        errors.extend(outcome.err());
    }
    found
}

/// Spells out `Self`, which would mean something else inside the tangent type.
struct ReplaceSelf(Type);

impl VisitMut for ReplaceSelf {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        let segments = &expr.path.segments;
        if segments.len() == 2 && segments[0].ident == "Self" {
            let (ty, constant) = (&self.0, &segments[1]);
            *expr = parse_quote!(<#ty>::#constant);
        }
    }
}

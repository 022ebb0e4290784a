//! The signature of a derivative: the function's own, with a `Call` added and an `Outcome` returned.

use super::shapes::Shapes;
use crate::items::signature::{name_arguments, result};
use crate::kind::Kind;
use crate::names::{local, mentions};
use crate::typed::differentiate::{Interface, Role};
use crate::typed::names::engine;
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    FnArg, GenericParam, Generics, Ident, ParenthesizedGenericArguments, PathArguments, ReturnType,
    Signature, Type, TypeParamBound, WherePredicate, parse_quote,
};

/// How a derivative takes its arguments and gives its result.
pub struct Convention<'c> {
    pub original: &'c Signature,
    pub shapes: &'c Shapes,
    pub interface: Interface,
    /// For each parameter that is a closure, its bound.
    closures: Vec<Option<ClosureBound>>,
}

struct ClosureBound {
    /// The type parameter that stands for it, if it has one.
    parameter: Option<Ident>,
    is_shared: bool,
    arguments: ParenthesizedGenericArguments,
}

pub fn flag_name(index: usize) -> Ident {
    format_ident!("__L{index}")
}

pub fn shape_name(index: usize) -> Ident {
    format_ident!("__K{index}")
}

impl<'c> Convention<'c> {
    /// `types` and `skips` are those of the parameters, with any receiver first.
    pub fn new(
        original: &'c Signature,
        types: &[Type],
        skips: &[bool],
        shapes: &'c Shapes,
    ) -> Self {
        let closures = Vec::from_iter(
            types
                .iter()
                .zip(skips)
                .map(|(ty, skip)| closure_bound(ty, &original.generics).filter(|_| !skip)),
        );
        let output = result(original);
        let lends = mentions(output.to_token_stream(), &|word| word == "mut");
        let role = |(index, ty): (usize, &Type)| match ty {
            _ if skips[index] || Kind::of(ty, &shapes.floats).is_inert() => Role::Ignored,
            _ if closures[index].is_some() => Role::Closure,
            Type::Reference(to) if to.mutability.is_some() && !lends => {
                Role::Updated(shapes.of(&to.elem))
            }
            _ => Role::Read(shapes.of(ty)),
        };
        let arguments = name_arguments(&mut original.clone());
        let parameters = arguments.into_iter().zip(types.iter().enumerate().map(role)).collect();
        let interface = Interface { parameters, result: Some(shapes.of(&output)), is_rule: false };
        Convention { original, shapes, interface, closures }
    }

    /// The bound on the shape of each argument, after its name.
    pub fn shape_parameters(&self) -> Vec<TokenStream> {
        let engine = engine();
        let parameter = |(index, (_, role)): (usize, &(TokenStream, Role))| {
            let name = shape_name(index);
            match role {
                Role::Read(shape) => quote!(#name: #engine::Fit<#shape>),
                Role::Updated(shape) => quote!(#name: #engine::Refit<#shape>),
                Role::Ignored | Role::Given | Role::Closure => quote!(#name: #engine::Shape),
            }
        };
        self.interface.parameters.iter().enumerate().map(parameter).collect()
    }

    /// The type parameters whose shapes the derivative needs, apart from floats.
    fn shaped_parameters<'g>(&self, generics: [&'g Generics; 2]) -> Vec<&'g Ident> {
        let shapes = self.interface.parameters.iter().filter_map(|(_, role)| match role {
            Role::Read(shape) | Role::Updated(shape) => Some(shape),
            _ => None,
        });
        let closures = self.closures.iter().flatten().map(|bound| &bound.arguments);
        let result = &self.interface.result;
        let all = quote!(#(#shapes)* #result #(#closures)*);
        let has_self = mentions(all.clone(), &|word| word == "Self");
        let [outer, own] =
            generics.map(|generics| generics.type_params().map(|parameter| &parameter.ident));
        let is_named = |name: &&Ident| mentions(all.clone(), &|word| word == *name);
        let names = outer.filter(|name| has_self || is_named(name)).chain(own.filter(is_named));
        names.filter(|name| !self.shapes.floats.contains(name) && !self.is_closure(name)).collect()
    }

    fn is_closure(&self, parameter: &Ident) -> bool {
        self.closures.iter().flatten().any(|bound| bound.parameter.as_ref() == Some(parameter))
    }

    /// The bounds that only the derivative has. `outer` are the generics of its impl.
    pub fn bounds(&self, outer: &Generics) -> Vec<WherePredicate> {
        let engine = engine();
        let floats = self.shapes.floats.iter().map(|name| parse_quote!(#name: #engine::Scalar));
        let others = self.shaped_parameters([outer, &self.original.generics]);
        floats.chain(others.into_iter().map(|name| parse_quote!(#name: #engine::Shaped<Shape: #engine::Owned<Lends = #engine::No>>))).collect()
    }

    /// Whether a type parameter may borrow. An opaque pullback would capture that borrow.
    pub fn may_borrow(&self, outer: &Generics) -> bool {
        let mut parameters = outer.type_params().chain(self.original.generics.type_params());
        let mut inputs = self.original.inputs.iter().zip(&self.closures);
        parameters.any(|parameter| {
            !self.shapes.floats.contains(&parameter.ident) && !self.is_closure(&parameter.ident)
        }) || inputs.any(|(input, bound)| {
            bound.is_none() && mentions(input.to_token_stream(), &|word| word == "impl")
        })
    }

    /// The type of the call's shadows.
    pub fn shadows(&self) -> TokenStream {
        let (engine, count) = (engine(), self.interface.parameters.len());
        let (flags, shapes) = ((0..count).map(flag_name), (0..count).map(shape_name));
        quote!((#(#engine::Shadow<'__t, __M, #flags, #shapes>,)*))
    }

    /// The type of an `Outcome`. A pullback that is not erased names what it `captures`.
    pub fn outcome(
        &self,
        value: &Type,
        shadows: &TokenStream,
        captures: Option<&[TokenStream]>,
    ) -> TokenStream {
        let (engine, shape) = (engine(), &self.interface.result);
        let result = quote!(#engine::Shadow<'__t, __M, __L, #shape>);
        let pullback = match captures {
            Some(names) => {
                quote!(impl #engine::Pullback<'__t, #result, #shadows> + use<'__t, #(#names),*>)
            }
            None => quote!(#engine::ErasedFor<'__t, __M, #result, #shadows>),
        };
        quote!((#value, #result, #shadows, #pullback))
    }

    pub fn derivative(&self, name: Ident, outer: &Generics, is_erased: bool) -> Signature {
        let (engine, shadows) = (engine(), self.shadows());
        let mut signature =
            Signature { ident: name, constness: None, abi: None, ..self.original.clone() };
        name_arguments(&mut signature);
        name_elided_lifetime(&mut signature);
        let generics = &mut signature.generics;
        let kept = std::mem::take(&mut generics.params).into_iter();
        generics.params.push(parse_quote!('__t));
        generics.params.extend(
            kept.filter(
                |own| !matches!(own, GenericParam::Type(own) if self.is_closure(&own.ident)),
            ),
        );
        generics.params.extend::<[GenericParam; 2]>([
            parse_quote!(__M: #engine::Mode),
            parse_quote!(__L: #engine::Flag),
        ]);
        for (index, shape) in self.shape_parameters().into_iter().enumerate() {
            let flag = flag_name(index);
            generics.params.extend::<[GenericParam; 2]>([
                parse_quote!(#flag: #engine::Flag),
                parse_quote!(#shape),
            ]);
        }
        let predicates = &mut generics.make_where_clause().predicates;
        let is_kept = |own: &WherePredicate| !matches!(own, WherePredicate::Type(own) if mentions(own.bounded_ty.to_token_stream(), &|word| self.is_closure(word)));
        *predicates = std::mem::take(predicates)
            .into_iter()
            .filter(is_kept)
            .chain(self.bounds(outer))
            .collect();
        for (index, (input, bound)) in signature.inputs.iter_mut().zip(&self.closures).enumerate() {
            if let (FnArg::Typed(typed), Some(bound)) = (input, bound) {
                let (ty, pullback) = self.closure_type(bound, index);
                *typed.ty = ty;
                signature.generics.params.push(pullback);
            }
        }
        let call = local("call", Span::call_site());
        signature.inputs.push(parse_quote!(#call: #engine::Call<'__t, __M, __L, #shadows>));
        let captures = (!is_erased).then(|| captured(&[outer, &signature.generics]));
        let outcome = self.outcome(&result(&signature), &shadows, captures.as_deref());
        signature.output = parse_quote!(-> #outcome);
        signature
    }

    /// A closure goes as a `dyn`, which keeps its borrows out of the pullback's type. Gives that type,
    /// and the parameter for the closure's own pullback.
    fn closure_type(&self, bound: &ClosureBound, index: usize) -> (Type, GenericParam) {
        let (engine, name) = (engine(), format_ident!("__P{index}"));
        let shadow = |ty: &Type| {
            let shape = self.shapes.of(ty);
            quote!(#engine::Shadow<'__t, __M, __L, #shape>)
        };
        let inputs = Vec::from_iter(bound.arguments.inputs.iter().map(|input| &input.ty));
        let output = match &bound.arguments.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => Type::clone(ty),
        };
        let (shadows, result) = (inputs.iter().map(|ty| shadow(ty)), shadow(&output));
        let shadows = quote!((#(#shadows,)*));
        let function = if bound.is_shared { quote!(&dyn Fn) } else { quote!(&mut dyn FnMut) };
        (
            parse_quote!(#function(#(#inputs,)* #engine::Call<'__t, __M, __L, #shadows>) -> (#output, #result, #shadows, #name)),
            parse_quote!(#name: #engine::Pullback<'__t, #result, #shadows>),
        )
    }
}

/// The names of all type and const parameters.
pub fn captured(generics: &[&Generics]) -> Vec<TokenStream> {
    let name = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => Some(parameter.ident.to_token_stream()),
        GenericParam::Const(parameter) => Some(parameter.ident.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    };
    generics.iter().flat_map(|generics| &generics.params).filter_map(name).collect()
}

fn closure_bound(ty: &Type, generics: &Generics) -> Option<ClosureBound> {
    let (parameter, bounds) = match ty {
        Type::Reference(to) => return closure_bound(&to.elem, generics),
        Type::Paren(inner) => return closure_bound(&inner.elem, generics),
        Type::Group(inner) => return closure_bound(&inner.elem, generics),
        Type::ImplTrait(opaque) => (None, Vec::from_iter(&opaque.bounds)),
        Type::TraitObject(object) => (None, Vec::from_iter(&object.bounds)),
        Type::Path(path) => {
            let name = path.path.get_ident()?;
            let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
            let clauses = clauses.filter_map(|predicate| match predicate {
                WherePredicate::Type(own)
                    if *name == own.bounded_ty.to_token_stream().to_string() =>
                {
                    Some(&own.bounds)
                }
                _ => None,
            });
            let inline = &generics.type_params().find(|own| own.ident == *name)?.bounds;
            (Some(name.clone()), inline.iter().chain(clauses.flatten()).collect())
        }
        _ => return None,
    };
    bounds.into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let last = bound
            .path
            .segments
            .last()
            .filter(|last| among("Fn FnMut FnOnce", &last.ident.to_string()))?;
        let PathArguments::Parenthesized(arguments) = &last.arguments else { return None };
        Some(ClosureBound {
            parameter: parameter.clone(),
            is_shared: last.ident == "Fn",
            arguments: arguments.clone(),
        })
    })
}

/// The `Call` has a lifetime too, so the compiler could not tell what an elided one in the result
/// stands for.
fn name_elided_lifetime(signature: &mut Signature) {
    struct Namer(syn::Lifetime, usize);

    impl VisitMut for Namer {
        fn visit_type_reference_mut(&mut self, to: &mut syn::TypeReference) {
            to.lifetime.get_or_insert_with(|| parse_quote!('_));
            syn::visit_mut::visit_type_reference_mut(self, to);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            if lifetime.ident == "_" {
                (*lifetime, self.1) = (self.0.clone(), self.1 + 1);
            }
        }

        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut ParenthesizedGenericArguments,
        ) {
        }
    }

    if signature
        .receiver()
        .is_some_and(|receiver| crate::names::borrows_exclusively(receiver).is_some())
    {
        return;
    }
    let own = signature.generics.lifetimes().next().map(|own| own.lifetime.clone());
    let mut namer = Namer(own.clone().unwrap_or(parse_quote!('__a)), 0);
    namer.visit_return_type_mut(&mut signature.output);
    if namer.1 > 0 && own.is_none() {
        signature.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
        signature.generics.params.insert(0, parse_quote!('__a));
    }
}

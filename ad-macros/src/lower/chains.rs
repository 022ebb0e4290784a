//! Fuses a visible iterator chain and its consumer into one `for` loop, which needs no closures.

use super::{Lowering, Position, bare};
use crate::kind::{Kind, type_arguments};
use crate::names::{code, is_capitalised, mentions, runtime};
use crate::tree::{Expr, Node, Statement};
use crate::vocabulary::{
    CONVERSION_METHODS, INFERRED_RESULTS, ITERATOR_SOURCES, READERS, SELECTORS, among,
};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::Visit;
use syn::{Expr as E, ExprMethodCall, GenericArgument, Ident, ReturnType, Type};

impl<'a> Lowering<'a> {
    pub(super) fn fuse(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        if !is_visible(&call.receiver) {
            return None;
        }
        if call.method == "collect" {
            return self.collected(source, call, position);
        }
        let span = call.method.span();
        let (total, item) = (self.fresh_name(span), self.fresh_name(span));
        let kind = self.turbofish_kind(call.turbofish.as_ref()).or(&position.expected);
        let arguments: Vec<_> = call.args.iter().collect();
        let rt = runtime(span);
        let ty = call.turbofish.as_ref().map(|turbofish| &turbofish.args).into_iter();
        let (start, step) = match (call.method.to_string().as_str(), arguments.as_slice()) {
            // These are where the sums and products of std start.
            ("sum", []) if kind == Kind::Float => (
                code!(span => let mut #total #(: #ty)* = #rt::__ad_float(-0.0);),
                code!(span => #total += #item;),
            ),
            ("product", []) if kind == Kind::Float => (
                code!(span => let mut #total #(: #ty)* = #rt::__ad_float(1.0);),
                code!(span => #total *= #item;),
            ),
            ("for_each", [action]) => {
                let action = self.inlined(action, &[&item])?;
                (code!(span => let #total = ();), code!(span => #action;))
            }
            ("fold", [first, next]) if can_go_first(first, &call.receiver) => {
                let next = self.inlined(next, &[&total, &item])?;
                (code!(span => let mut #total = #first;), code!(span => #total = #next;))
            }
            _ => return None,
        };
        let (base, pattern, body) = match self.unpacked(call, &total) {
            Some((pattern, step)) => (&*call.receiver, pattern, step),
            None => self.stages(&call.receiver, (&item, None), step),
        };
        let taken = self.taken(call, base);
        Some(self.desugared(
            source,
            code!(span => { #start #taken for #pattern in #base { #body } #total }),
            Position::default(),
        ))
    }

    /// A `collect` into what is spelt as a `Vec`, as a loop that pushes.
    fn collected(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        let spelt = call.turbofish.as_ref().and_then(|turbofish| match turbofish.args.first()? {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
        let ty = spelt
            .or(position.ty.as_deref().filter(|ty| self.kind_of(Some(ty)) == position.expected))?;
        let (kind, element) = (self.kind_of(Some(ty)), element_of(ty)?);
        let is_spelt = !mentions(quote!(#element), &|word| word == "_");
        let may_be_open = |part: &E| match part {
            E::MethodCall(call) => {
                call.turbofish.is_none()
                    && [INFERRED_RESULTS, CONVERSION_METHODS]
                        .iter()
                        .any(|names| among(names, &call.method.to_string()))
            }
            E::Call(call) => call.args.is_empty(),
            _ => false,
        };
        let lends = |part: &E| match part {
            E::MethodCall(call) => call.method.to_string().ends_with("_mut"),
            E::Reference(borrow) => borrow.mutability.is_some(),
            _ => false,
        };
        let is_plain =
            !mentions(quote!(#element), &|word| among("impl dyn mut", &word.to_string()))
                && call.args.is_empty();
        if kind.is_inert()
            || !is_plain
            || !is_stage(&call.receiver)
            || any(&call.receiver, lends)
            || !is_spelt && any(&call.receiver, may_be_open)
        {
            return None;
        }
        let span = call.method.span();
        let (items, item) = (self.fresh_name(span), self.fresh_name(span));
        let (base, pattern, body) = self.stages(
            &call.receiver,
            (&item, is_spelt.then_some(element)),
            code!(span => #items.push(#item);),
        );
        let taken = self.taken(call, base);
        let meaning = code!(span => {
            let mut #items: #ty = ::std::vec::Vec::new();
            #taken
            for #pattern in #base { #body }
            #items
        });
        let mut fused = self.desugared(source, meaning, Position::default());
        if let Node::Block(block) = &mut fused.node
            && let Some(Statement::Expr(last)) = block.statements.last_mut()
            && let Node::For(counted) = &mut last.node
            && !mentions(quote!(#call), &|word| word == "filter" || word == "filter_map")
        {
            counted.collection = Some(items);
        }
        Some(fused)
    }

    /// The pattern and the body of a `fold` or a `for_each` that takes a tuple apart at once. As the
    /// loop's own pattern, the tuple needs no shadow.
    fn unpacked(&self, call: &ExprMethodCall, total: &Ident) -> Option<(TokenStream, TokenStream)> {
        let E::Closure(closure) = bare(call.args.last()?) else { return None };
        let (span, body) = (call.method.span(), &closure.body);
        let pattern = closure.inputs.last().filter(|last| matches!(last, syn::Pat::Tuple(_)))?;
        let step = match closure.inputs.first().filter(|_| call.method == "fold") {
            Some(sum) => code!(span => #total = { let #sum = #total; (#body) };),
            None => code!(span => (#body);),
        };
        (!is_stage(&call.receiver)).then(|| (quote!(#pattern), step))
    }

    /// Gives the loop its own copy of each closure that the chain's fused part takes by name.
    fn taken(&self, mut stage: &ExprMethodCall, base: &E) -> TokenStream {
        let mut names = Vec::new();
        loop {
            if let Some(E::Path(path)) = stage.args.last().map(bare) {
                names.extend(path.path.get_ident().filter(|name| !names.contains(name)));
            }
            match bare(&stage.receiver) {
                E::MethodCall(inner) if !std::ptr::eq(&*stage.receiver, base) => stage = inner,
                _ => break,
            }
        }
        let take = |name: &Ident| match self.lookup(name) {
            Some(variable) if !self.variables[variable].is_capture => {
                quote!(let mut #name = #name;)
            }
            // Around an operator it may be a function, which lowering must not take for a variable.
            None if self.context.is_operator && !is_capitalised(name) => {
                let rt = runtime(name.span());
                quote!(#rt::rebind!(#name);)
            }
            _ => quote!(),
        };
        names.into_iter().map(take).collect()
    }

    /// Moves the chain's last `map`s, `filter`s and `filter_map`s into the loop's body, whose item may have a type.
    fn stages<'e>(
        &mut self,
        chain: &'e E,
        (item, ty): (&Ident, Option<&Type>),
        body: TokenStream,
    ) -> (&'e E, TokenStream, TokenStream) {
        if let E::MethodCall(stage) = bare(chain)
            && let (Some(function), None) = (stage.args.first(), &stage.turbofish)
        {
            let span = stage.method.span();
            let (input, types) = (self.fresh_name(span), ty.into_iter());
            let declared = quote!(#item #(: #types)*);
            if stage.method == "map"
                && let Some(mapped) = self.inlined(function, &[&input])
            {
                // As the loop's own pattern, a tuple keeps the activity of its parts apart.
                if let E::Closure(closure) = bare(function)
                    && !matches!(closure.inputs[0], syn::Pat::Type(_))
                    && !is_stage(&stage.receiver)
                    && !mentions(body.clone(), &|name| {
                        mentions(quote::ToTokens::to_token_stream(&closure.inputs[0]), &|bound| {
                            bound == name
                        })
                    })
                {
                    let (pattern, value) = (&closure.inputs[0], &closure.body);
                    return (
                        &stage.receiver,
                        quote!(#pattern),
                        code!(span => let #declared = #value; #body),
                    );
                }
                return self.stages(
                    &stage.receiver,
                    (&input, None),
                    code!(span => let #declared = #mapped; #body),
                );
            }
            if stage.method == "filter_map"
                && let Some(mapped) = self.inlined(function, &[&input])
            {
                let (found, some) =
                    (self.fresh_name(span), code!(span => ::core::option::Option::Some));
                let body =
                    code!(span => if let #some(#found) = #mapped { let #declared = #found; #body });
                return self.stages(&stage.receiver, (&input, None), body);
            }
            if stage.method == "filter"
                && let Some(test) = self.inlined(function, &[&input])
            {
                return self.stages(
                    &stage.receiver,
                    (item, ty),
                    code!(span => if { let #input = &#item; #test } { #body }),
                );
            }
        }
        (chain, quote!(#item), body)
    }

    /// The body of a closure, or the call of a path, with these arguments.
    fn inlined(&self, function: &E, arguments: &[&Ident]) -> Option<TokenStream> {
        match bare(function) {
            E::Closure(closure) => {
                let is_plain = closure.capture.is_none()
                    && closure.asyncness.is_none()
                    && matches!(closure.output, ReturnType::Default);
                let leaves = may_return(&closure.body);
                let (patterns, body) = (closure.inputs.iter(), &closure.body);
                (is_plain && !leaves && closure.inputs.len() == arguments.len())
                    .then(|| quote!({ #(let #patterns = #arguments;)* (#body) }))
            }
            E::Path(path) => Some(quote!(#path(#(#arguments),*))),
            _ => None,
        }
    }
}

/// Whether a fold's first value may be computed before its iterator, as the fused loop does.
fn can_go_first(first: &E, mut chain: &E) -> bool {
    while let E::MethodCall(stage) = bare(chain)
        && is_stage(chain)
    {
        chain = &stage.receiver;
    }
    let may_write = |part: &E| match part {
        E::MethodCall(call) => !is_visible(part) && !among(READERS, &call.method.to_string()),
        _ => matches!(part, E::Block(_) | E::If(_) | E::Match(_) | E::Call(_) | E::Macro(_)),
    };
    let shares_a_name =
        || mentions(quote!(#first), &|name| mentions(quote!(#chain), &|other| other == name));
    !any(first, |part| matches!(part, E::MethodCall(_)))
        && !((any(first, may_write) || any(chain, may_write)) && shares_a_name())
}

/// Whether a closure's body may leave it, which it could not do from inside a loop.
pub fn may_return(body: &E) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_macro(&mut self, invocation: &syn::Macro) {
            self.0 |= crate::tokens::may_return(quote!(#invocation));
        }
    }

    let mut finder = Finder(false);
    finder.visit_expr(body);
    finder.0 || any(body, |part| matches!(part, E::Return(_) | E::Try(_)))
}

/// The `T` of a `Vec<T>`.
fn element_of(ty: &Type) -> Option<&Type> {
    let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
    let only =
        path.segments.first().filter(|only| path.segments.len() == 1 && only.ident == "Vec")?;
    type_arguments(&only.arguments).first().copied()
}

fn is_stage(chain: &E) -> bool {
    matches!(bare(chain), E::MethodCall(stage) if among("map filter filter_map", &stage.method.to_string()))
}

/// Whether it starts at a range, or at a method such as `iter`, and has only std's adapters.
fn is_visible(chain: &E) -> bool {
    match bare(chain) {
        E::Range(_) => true,
        E::MethodCall(stage) => {
            let name = stage.method.to_string();
            let is_adapter = among(SELECTORS, &name)
                || among("map filter_map zip enumerate copied cloned chain", &name);
            among(ITERATOR_SOURCES, &name) || is_adapter && is_visible(&stage.receiver)
        }
        _ => false,
    }
}

/// Whether any part of the expression passes the test.
pub fn any(expression: &E, test: fn(&E) -> bool) -> bool {
    struct Finder(fn(&E) -> bool, bool);

    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, part: &E) {
            self.1 |= self.0(part);
            syn::visit::visit_expr(self, part);
        }
    }

    let mut finder = Finder(test, false);
    finder.visit_expr(expression);
    finder.1
}

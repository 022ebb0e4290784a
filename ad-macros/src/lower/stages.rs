//! Moves the closures at the end of a visible iterator chain into the body of a `for` loop.
//!
//! ```text
//! for y in xs.iter().filter(p).map(|x| x * x) { body }
//! for x in xs.iter() { if p(&x) { let y = x * x; body } }
//! ```

use super::respelling::followed;
use super::search::{any, has_word, may_return, plain_name};
use super::{Lowering, bare};
use crate::kind::Kind;
use crate::names::{code, hidden, is_capitalised, mentions, runtime};
use crate::vocabulary::{ITERATOR_SOURCES, READERS, SELECTORS, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr as E, ExprClosure, ExprMethodCall, Ident, Lifetime, Pat, ReturnType, Type};

/// The adapters that can go into a loop.
const STAGES: &str = "map filter filter_map flat_map flatten take_while map_while scan";

/// A loop that is being built from the inside out.
pub struct Turns<'e> {
    /// What is left of the chain.
    items: &'e E,
    pattern: TokenStream,
    body: TokenStream,
    /// The statements before it.
    setup: TokenStream,
    /// The label that a stage leaves it by.
    exit: Option<Lifetime>,
    /// Whether each item gets to the end of its body once.
    pub is_exact: bool,
}

impl<'e> Turns<'e> {
    pub fn new(items: &'e E, pattern: TokenStream, body: TokenStream) -> Self {
        Turns { items, pattern, body, setup: quote!(), exit: None, is_exact: true }
    }

    pub fn has_setup(&self) -> bool {
        !self.setup.is_empty() || self.exit.is_some()
    }

    pub fn is_over(&self, chain: &E) -> bool {
        std::ptr::eq(self.items, chain)
    }

    pub fn statements(&self, span: Span) -> TokenStream {
        let Turns { items, pattern, body, setup, .. } = self;
        let exit = self.exit.iter();
        code!(span => #setup #(#exit:)* for #pattern in #items { #body })
    }
}

impl Lowering<'_> {
    /// The loop that runs `body` for each item of a chain. That may have a type.
    pub(super) fn turns<'e>(
        &mut self,
        chain: &'e E,
        (item, ty): (&Ident, Option<&Type>),
        body: TokenStream,
    ) -> Turns<'e> {
        let mut turns = Turns::new(chain, item.to_token_stream(), body);
        let mut next = Some((item.clone(), ty));
        while let (Some((item, ty)), Some(stage)) = (next.take(), last_stage(turns.items)) {
            next = self.stage(stage, (item, ty), &mut turns);
        }
        turns
    }

    /// Moves the last stage into the loop. Returns the loop's new item, unless no other stage can follow.
    fn stage<'e, 't>(
        &mut self,
        stage: &'e ExprMethodCall,
        (item, ty): (Ident, Option<&'t Type>),
        turns: &mut Turns<'e>,
    ) -> Option<(Ident, Option<&'t Type>)> {
        if stage.method == "flatten" {
            let (span, types) = (stage.method.span(), ty.into_iter());
            let ([outer, inner], rest) = ([(); 2].map(|()| self.fresh_name(span)), &turns.body);
            turns.body =
                code!(span => for #inner in #outer { let #item #(: #types)* = #inner; #rest });
            (turns.items, turns.pattern, turns.is_exact) = (&stage.receiver, quote!(#outer), false);
            return Some((outer, None));
        }
        let (span, function, name) = (stage.method.span(), stage.args.last()?, &stage.method);
        let (input, state, types) = (self.fresh_name(span), self.fresh_name(span), ty.into_iter());
        let inputs = if name == "scan" { vec![&state, &input] } else { vec![&input] };
        let (called, rest) = (self.inlined(function, &inputs)?, turns.body.clone());
        let (declared, mut next) = (quote!(#item #(: #types)*), Some((input.clone(), None)));
        // As the loop's own pattern, a tuple keeps the activity of its parts apart.
        let own_pattern = literal(function).filter(|closure| {
            !matches!(closure.inputs.first(), Some(Pat::Type(_)))
                && last_stage(&stage.receiver).is_none()
                && !hides(&closure.inputs, &rest)
        });
        let condition = own_pattern.and_then(|closure| some_if(&closure.body));
        let (pattern, called) = match own_pattern.filter(|_| name == "map" || name == "filter_map")
        {
            Some(ExprClosure { inputs, body, .. }) => {
                next = None;
                (inputs[0].to_token_stream(), code!(span => (#body)))
            }
            None => (input.to_token_stream(), called),
        };
        let (found, some) = (self.fresh_name(span), code!(span => ::core::option::Option::Some));
        let if_some = |called, otherwise| {
            code!(span => match #called {
                #some(#found) => { let #declared = #found; #rest }
                _ => { #otherwise }
            })
        };
        let test = code!(span => { let #input = &#item; #called });
        turns.body = match name.to_string().as_str() {
            "map" => code!(span => let #declared = #called; #rest),
            "filter_map" => match condition {
                Some((test, value)) => code!(span => if (#test) { let #declared = #value; #rest }),
                None => if_some(called, quote!()),
            },
            "map_while" => if_some(called, self.exit_from(turns, span)),
            "filter" => code!(span => if #test { #rest }),
            "take_while" => {
                let exit = self.exit_from(turns, span);
                code!(span => if #test { #rest } else { #exit })
            }
            "scan" => {
                let (first, kept) = (&stage.args[0], self.fresh_name(span));
                if !can_go_first(first, &stage.receiver) || turns.has_setup() {
                    return None;
                }
                turns.setup = code!(span => let mut #kept = #first;);
                let direct = on_own_state(function, &kept);
                let (function, inputs, lent) = match &direct {
                    Some(direct) => (direct, &inputs[1..], None),
                    None => (function, &inputs[..], Some(code!(span => let #state = &mut #kept;))),
                };
                match always_some(function).and_then(|plain| self.inlined(&plain, inputs)) {
                    Some(called) => code!(span => #lent let #declared = #called; #rest),
                    None => {
                        let called = self.inlined(function, inputs)?;
                        if_some(quote!({ #lent #called }), self.exit_from(turns, span))
                    }
                }
            }
            _ => self.nested_turns((function, &input), (&item, ty), turns)?,
        };
        turns.pattern = pattern;
        if name == "filter" || name == "take_while" {
            (turns.pattern, next) = (item.to_token_stream(), Some((item, ty)));
        }
        turns.setup.extend(self.taken(function));
        turns.is_exact &= name == "map" || name == "scan" && turns.exit.is_none();
        turns.items = &stage.receiver;
        next
    }

    /// The body of a loop that ends with a `flat_map`, whose closure gives a visible chain.
    fn nested_turns(
        &mut self,
        (function, input): (&E, &Ident),
        (item, ty): (&Ident, Option<&Type>),
        outer: &Turns,
    ) -> Option<TokenStream> {
        let ExprClosure { inputs, body: chain, .. } = literal(function)?;
        let is_mutable = mentions(inputs.to_token_stream(), &|word| word == "mut");
        if !is_visible(chain) || is_mutable || hides(inputs, &outer.body) {
            return None;
        }
        let span = input.span();
        let inner = self.turns(chain, (item, ty), outer.body.clone()).statements(span);
        let pattern = inputs.first();
        Some(code!(span => let #pattern = #input; #inner))
    }

    fn exit_from(&mut self, turns: &mut Turns, span: Span) -> TokenStream {
        let name = format!("'__turns{}", self.fresh());
        let label = turns.exit.get_or_insert_with(|| Lifetime::new(&name, hidden(span)));
        code!(span => break #label;)
    }

    /// Gives the loop its own copy of a closure that is passed by name.
    pub(super) fn taken(&self, function: &E) -> Option<TokenStream> {
        let E::Path(path) = bare(function) else { return None };
        let name = path.path.get_ident()?;
        match self.lookup(name) {
            Some(_) if self.choice_in(path).is_some() => None,
            Some(variable) if !self.variables[variable].is_capture => {
                Some(quote!(let mut #name = #name;))
            }
            // Around an operator it may be a function, which lowering must not take for a variable.
            None if self.context.is_operator && !is_capitalised(name) => {
                let rt = runtime(name.span());
                Some(quote!(#rt::rebind!(#name);))
            }
            _ => None,
        }
    }

    /// The body of a closure, or the call of a path, with these arguments.
    pub(super) fn inlined(&self, function: &E, arguments: &[&Ident]) -> Option<TokenStream> {
        match bare(function) {
            E::Closure(closure) => {
                let is_plain = (closure.capture.is_none() || self.moves_only_copies(closure))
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

    /// Whether a `move` makes no difference to a closure. An operator's captures are not known yet.
    pub(super) fn moves_only_copies(&self, closure: &ExprClosure) -> bool {
        let is_fixed_copy = |variable| {
            let crate::tree::Variable { kind, is_mutable, .. } = &self.variables[variable];
            !is_mutable && matches!(kind, Kind::Float | Kind::Integer | Kind::Shared(_))
        };
        !self.context.is_operator
            && self.named_in(closure.body.to_token_stream()).into_iter().all(is_fixed_copy)
    }
}

fn literal(function: &E) -> Option<&ExprClosure> {
    if let E::Closure(closure) = bare(function) { Some(closure) } else { None }
}

/// Whether the patterns may bind a name that `code` uses, even in a format string.
fn hides(patterns: &impl ToTokens, code: &TokenStream) -> bool {
    mentions(patterns.to_token_stream(), &|name| name != "_" && has_word(code, name))
}

/// The comparison and the value of `(a < b).then(|| value)`, which then needs no `Option`.
fn some_if(body: &E) -> Option<(&E, &E)> {
    use syn::BinOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
    let E::MethodCall(call) = bare(body) else { return None };
    let E::Binary(test) = bare(&call.receiver) else { return None };
    let is_bool = matches!(test.op, And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_));
    let value = literal(call.args.first()?)
        .filter(|value| value.capture.is_none() && matches!(value.output, ReturnType::Default))?;
    (is_bool && call.method == "then").then_some((&call.receiver, &value.body))
}

/// The closure of a `scan` without its first parameter, for which it uses the `state` itself.
fn on_own_state(function: &E, state: &Ident) -> Option<E> {
    let mut closure = literal(function)?.clone();
    let name = plain_name(closure.inputs.first()?)?.clone();
    closure.inputs = closure.inputs.into_iter().skip(1).collect();
    *closure.body = followed(&name, syn::parse_quote!(#state), *closure.body)?;
    Some(E::Closure(closure))
}

/// The same closure without the `Some` that it ends with.
fn always_some(function: &E) -> Option<E> {
    let mut closure = literal(function)?.clone();
    let mut last = &mut *closure.body;
    while let E::Block(syn::ExprBlock { block, label: None, .. }) = last {
        let syn::Stmt::Expr(tail, None) = block.stmts.last_mut()? else { return None };
        last = tail;
    }
    let E::Call(call) = &*last else { return None };
    matches!(&*call.func, E::Path(path) if path.path.is_ident("Some")).then_some(())?;
    *last = call.args.first()?.clone();
    Some(E::Closure(closure))
}

pub fn last_stage(chain: &E) -> Option<&ExprMethodCall> {
    let E::MethodCall(stage) = bare(chain) else { return None };
    let count = usize::from(stage.method != "flatten") + usize::from(stage.method == "scan");
    let is_stage = among(STAGES, &stage.method.to_string()) && stage.args.len() == count;
    (is_stage && stage.turbofish.is_none()).then_some(stage)
}

/// Whether it starts at a range, or at a method such as `iter`, and has only std's adapters.
pub fn is_visible(chain: &E) -> bool {
    match bare(chain) {
        E::Range(_) => true,
        E::MethodCall(stage) => {
            let name = stage.method.to_string();
            let is_adapter = among(SELECTORS, &name)
                || among(STAGES, &name)
                || among("zip enumerate copied cloned chain", &name);
            among(ITERATOR_SOURCES, &name) || is_adapter && is_visible(&stage.receiver)
        }
        _ => false,
    }
}

/// Whether a first value may be computed before its chain, as the loop does.
pub fn can_go_first(first: &E, mut chain: &E) -> bool {
    while let Some(stage) = last_stage(chain).filter(|stage| stage.method != "scan") {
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

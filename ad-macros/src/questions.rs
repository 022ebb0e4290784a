//! What only name resolution can tell: whether a macro, a scalar trait, or a function that is named
//! like a type is annotated.
//!
//! An annotated item exports a macro under its own name. Generated code imports that name over a
//! default, and the macro that it gets picks one of two blocks. For a body, one block is its
//! derivative as it stands, and the other has `resume!` differentiate it again with the answer.

use crate::configurations;
use crate::emit;
use crate::items::macros;
use crate::lower::{self, Context, Convention, Input, Syntax};
use crate::names::{local, runtime};
use crate::tokens::{replace_invocation, replace_names};
use crate::tree::{Program, Question};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, Ident, Pat, Result, ReturnType, Type};

/// All that a body's derivative is made from.
pub struct Job<'j> {
    pub context: &'j Context,
    pub inputs: Vec<Input<'j>>,
    pub output: &'j ReturnType,
    pub body: &'j Expr,
    /// The variables that hold the arguments.
    pub arguments: &'j [TokenStream],
}

/// Stands in a body for the expansion of a user's macro.
const HOLE: &str = "__ad_expansion";

/// `yes` or `no`, as the macro that `path` names answers. `alias` has to differ from any outer one.
pub fn ask(
    path: &impl ToTokens,
    alias: &Ident,
    question: &str,
    [yes, no]: [TokenStream; 2],
) -> TokenStream {
    let (rt, question) = (runtime(Span::call_site()), format_ident!("{question}"));
    quote!({
        use #rt::unknown as #alias;
        { use #path as #alias; { #alias! { #question { #yes } { #no } } } }
    })
}

impl<'j> Job<'j> {
    pub fn lower(&self, syntax: &'j Syntax) -> Result<Program<'j>> {
        lower::lower(syntax, self.context, self.inputs.clone(), self.output, self.body)
    }

    /// An expression of type `Outcome`.
    pub fn derivative(&self, program: &Program) -> Result<TokenStream> {
        let standing = emit::derivative(program, self.context, self.arguments);
        let questions = program.open_questions();
        if questions.is_empty() {
            return standing;
        }
        let (rt, body) = (runtime(Span::call_site()), self.body.to_token_stream());
        let seed = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one(self.state(self.context, &body).to_string());
        let mut code = standing.unwrap_or_else(Error::into_compile_error);
        for (index, question) in questions.into_iter().enumerate().rev() {
            let (alias, mut context) =
                (format_ident!("__Asked{seed:x}_{index}"), self.context.clone());
            let (path, question) = match question {
                Question::Function(path) | Question::Trait(path) => {
                    context.annotated.extend(path.segments.last().map(|last| last.ident.clone()));
                    let is_trait = matches!(question, Question::Trait(_));
                    (path, if is_trait { "is_trait" } else { "is_function" })
                }
                Question::Float(parameter, path) => {
                    context.opaque.retain(|name| name != parameter);
                    context.bounds.retain(|bound| bound.0 != *parameter);
                    context.floats.push(parameter.clone());
                    (path, "is_float")
                }
                Question::Macro { invocation, definition, .. } => {
                    let hole = format_ident!("{HOLE}");
                    let Some(body) = replace_invocation(body.clone(), invocation, &hole) else {
                        continue;
                    };
                    let state = self.state(&context, &body);
                    code = macros::expansion(invocation, definition.as_ref(), &alias, &state, code);
                    continue;
                }
            };
            let state = self.state(&context, &body);
            code = ask(path, &alias, question, [quote!(#rt::resume! { #state }), code]);
        }
        Ok(code)
    }

    /// The tokens that `State` is parsed from.
    fn state(&self, context: &Context, body: &TokenStream) -> TokenStream {
        let Context { floats, opaque, constants, siblings, annotated, bounds, .. } = context;
        let Context { integers, borrowed, is_operator, is_streaming, knows_generics, .. } = context;
        let (convention, lengths) = (context.convention as usize, &context.lengths);
        let bounds = bounds.iter().map(|(parameter, path)| quote!([#parameter #path]));
        let inputs = self
            .inputs
            .iter()
            .map(|Input { pattern, ty, is_skipped }| quote!([#is_skipped [#pattern] [#ty]]));
        let (output, arguments) = (self.output, self.arguments);
        let call = local("call", Span::call_site());
        quote!([
            [#(#floats)*] [#(#opaque)*] [#(#constants)*] [#(#lengths)*] [#(#siblings)*]
            [#(#annotated)*] [#(#integers)*] [#([#borrowed])*] [#(#bounds)*]
            #is_operator #is_streaming #knows_generics #convention
            [#(#inputs)*] [#output] [#(#arguments)*] #call [#body]
        ])
    }
}

struct State {
    context: Context,
    inputs: Vec<(bool, Pat, Option<Type>)>,
    output: ReturnType,
    arguments: Vec<TokenStream>,
    /// The `Call`, which has the hygiene of the first expansion.
    call: Ident,
    body: TokenStream,
}

fn bracketed<T>(input: ParseStream, parse: impl FnOnce(ParseStream) -> Result<T>) -> Result<T> {
    let inner;
    syn::bracketed!(inner in input);
    parse(&inner)
}

fn list<T>(input: ParseStream, parse: impl Fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    bracketed(input, |inner| {
        std::iter::from_fn(|| (!inner.is_empty()).then(|| parse(inner))).collect()
    })
}

impl Parse for State {
    fn parse(input: ParseStream) -> Result<State> {
        let names = || list(input, Ident::parse_any);
        let flag = |input: ParseStream| input.parse().map(|flag: syn::LitBool| flag.value);
        let bound = |input: ParseStream| Ok((input.call(Ident::parse_any)?, input.parse()?));
        let parameter = |input: ParseStream| {
            let (is_skipped, pattern) = (flag(input)?, bracketed(input, Pat::parse_multi)?);
            Ok((is_skipped, pattern, list(input, Type::parse)?.pop()))
        };
        Ok(State {
            context: Context {
                floats: names()?,
                opaque: names()?,
                constants: names()?,
                lengths: names()?,
                siblings: names()?,
                annotated: names()?,
                integers: names()?,
                borrowed: list(input, |input| bracketed(input, Type::parse))?,
                bounds: list(input, |input| bracketed(input, bound))?,
                is_operator: flag(input)?,
                is_streaming: flag(input)?,
                knows_generics: flag(input)?,
                convention: match input.parse::<syn::LitInt>()?.base10_parse()? {
                    0 => Convention::Erased,
                    1 => Convention::Typed,
                    2 => Convention::Point,
                    _ => Convention::InPlace,
                },
                ..Context::default()
            },
            inputs: list(input, |input| bracketed(input, parameter))?,
            output: bracketed(input, ReturnType::parse)?,
            arguments: list(input, |input| Ok(TokenTree::parse(input)?.into()))?,
            call: input.parse()?,
            body: bracketed(input, TokenStream::parse)?,
        })
    }
}

/// `resume! { [state] }`, with what a user's macro has expanded to after it, if one was asked for.
pub fn resume(tokens: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream| Ok((bracketed(input, State::parse)?, input.parse()?));
    let (state, expansion): (State, TokenStream) = parse.parse2(tokens)?;
    let State { context, inputs, output, arguments, call, body } = &state;
    let inputs = Vec::from_iter(inputs.iter().map(|(is_skipped, pattern, ty)| Input {
        pattern,
        ty: ty.as_ref(),
        is_skipped: *is_skipped,
    }));
    let body = syn::parse2(fill(body.clone(), &expansion))?;
    let outcome = configurations::each(&body, &mut |body| {
        let (syntax, inputs) = (Syntax::default(), inputs.clone());
        let job = Job { context, inputs, output, body, arguments };
        let program = job.lower(&syntax)?;
        refuse_twin_captures(&program)?;
        job.derivative(&program)
    })?;
    let own = local("call", Span::call_site());
    Ok(quote!({ let #own = #call; #outcome }))
}

/// Puts an expansion into the hole: as one expression if it is that, and else as statements.
fn fill(tokens: TokenStream, expansion: &TokenStream) -> TokenStream {
    let is_expression = syn::parse2::<Expr>(expansion.clone()).is_ok();
    let filling = if is_expression { quote!((#expansion)) } else { expansion.clone() };
    replace_names(tokens, &|name, _| (name == HOLE).then(|| filling.clone()))
}

/// A macro may name a variable around an operator under another hygiene. As two captures, the
/// variable would have two shadows.
fn refuse_twin_captures(program: &Program) -> Result<()> {
    let tracked = crate::analysis::tracked::variables(program);
    let captures = || program.variables.iter().enumerate().filter(|entry| entry.1.is_capture);
    let written = program.function.body.uses.changes();
    let twin = captures().find(|(index, variable)| {
        tracked.contains(index)
            && written.contains(index)
            && captures().any(|(other, twin)| other != *index && twin.name == variable.name)
    });
    twin.map_or(Ok(()), |(_, variable)| {
        let name = &variable.name;
        let advice = "pass it to the macro as an argument";
        Err(Error::new(name.span(), format!("both a macro and this body name `{name}`: {advice}")))
    })
}

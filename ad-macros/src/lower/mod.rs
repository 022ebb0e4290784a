//! From syn's tree to ours: resolves names, removes sugar, and notes where derivatives may flow.

mod by_path;
mod calls;
mod chains;
mod choices;
mod conditional;
mod control;
mod doubts;
mod each;
mod imports;
mod inlining;
mod kinds;
mod libraries;
mod macros;
mod observers;
mod patterns;
mod pushes;
mod questions;
mod respelling;
mod returned;
mod roots;
mod scope;
mod search;
mod stages;
mod survey;
mod tables;
mod values;

pub use search::any;

use crate::doubts::Doubt;
use crate::kind::Kind;
use crate::tree::{
    Caller, Expr, Function, Label, Node, Parameter, Program, Question, Stop, Uses, Var, Variable,
    Vars,
};
use patterns::Origin;
use proc_macro2::{Span, TokenStream};
use scope::Frame;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Error, Ident, Pat, ReturnType, Type};
use typed_arena::Arena;

/// Keeps the syntax that lowering makes up, since the tree borrows its sources.
#[derive(Default)]
pub struct Syntax {
    expressions: Arena<syn::Expr>,
    patterns: Arena<Pat>,
    locals: Arena<syn::Local>,
    statements: Arena<syn::Stmt>,
}

/// A parameter as it is written.
#[derive(Clone)]
pub struct Input<'a> {
    pub pattern: &'a Pat,
    pub ty: Option<&'a Type>,
    pub is_skipped: bool,
}

impl<'a> Input<'a> {
    pub fn of_closure(pattern: &'a Pat) -> Self {
        match pattern {
            Pat::Type(typed) => {
                Input { pattern: &typed.pat, ty: Some(&typed.ty), is_skipped: false }
            }
            _ => Input { pattern, ty: None, is_skipped: false },
        }
    }
}

/// What a body is part of.
#[derive(Clone, Default)]
pub struct Context {
    /// The type parameters that stand for floats.
    pub floats: Vec<Ident>,
    /// The other type parameters, and `Self` in a trait.
    pub opaque: Vec<Ident>,
    /// Those of them that stand for integers.
    pub integers: Vec<Ident>,
    pub constants: Vec<Ident>,
    /// Those of them that are `usize`s.
    pub lengths: Vec<Ident>,
    /// The functions of the same annotated trait impl.
    pub siblings: Vec<Ident>,
    /// The capitalised names that are known to be annotated functions or traits.
    pub annotated: Vec<Ident>,
    /// The traits of the user's that bound the opaque parameters. One may stand for `Float`.
    pub bounds: Vec<(Ident, syn::Path)>,
    /// What the generics can be borrowed as.
    pub borrowed: Vec<Type>,
    /// Whether `floats` and `opaque` are all the type parameters in scope.
    pub knows_generics: bool,
    /// An operator's body may name the variables around it.
    pub is_operator: bool,
    /// The body calls a custom rule, which needs no derivative at first order.
    pub is_rule: bool,
    /// Its sums keep the tape of a few terms at a time.
    pub is_streaming: bool,
    pub convention: Convention,
}

/// How a derivative takes its arguments' shadows, and gives that of its result.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Convention {
    /// As a `Call`.
    #[default]
    Erased,
    /// As a `TypedCall`.
    Typed,
    /// The same for an operator in plain code, whose point always varies.
    Point,
    /// The same, where the first shadow is that of `*self`, and the result's is that of the new `*self`.
    InPlace,
}

pub fn lower<'a>(
    syntax: &'a Syntax,
    context: &'a Context,
    inputs: Vec<Input<'a>>,
    result: &'a ReturnType,
    body: &'a syn::Expr,
) -> syn::Result<Program<'a>> {
    crate::limits::check_depth(body)?;
    lower_knowing(Vars::new(), syntax, context, inputs, result, body)
}

/// `holders` are the variables that are known to be given a `&mut` after their declaration.
fn lower_knowing<'a>(
    holders: Vars,
    syntax: &'a Syntax,
    context: &'a Context,
    inputs: Vec<Input<'a>>,
    result: &'a ReturnType,
    body: &'a syn::Expr,
) -> syn::Result<Program<'a>> {
    let known = holders.len();
    let mut lowering = Lowering {
        syntax,
        context,
        variables: Vec::new(),
        scope: Vec::new(),
        local_macros: Vec::new(),
        plain_functions: Vec::new(),
        imports: Default::default(),
        stops: Vec::new(),
        trait_calls: Vec::new(),
        doubts: Vec::new(),
        questions: Vec::new(),
        parameters: Vars::new(),
        generic: Vars::new(),
        results: Vars::new(),
        refutable: Vars::new(),
        choices: HashMap::new(),
        inlined: HashMap::new(),
        items: Vec::new(),
        holders,
        loans: HashMap::new(),
        frames: Vec::new(),
        edges: Vec::new(),
        seeds: Vars::new(),
        errors: Vec::new(),
        fallback: None,
        count: 0,
    };
    lowering.survey(body);
    let function = lowering.function(inputs.clone(), &[], result, body, Frame::default());
    if lowering.holders.len() > known {
        // In a loop, code that comes before the gift can write through it too.
        return lower_knowing(lowering.holders, syntax, context, inputs, result, body);
    }
    lowering.seed(&function);
    // The caller may call a returned closure with active arguments.
    if function.result.is_none_or(|ty| Kind::of(ty, &context.floats).may_lend()) {
        lowering.seeds.extend(&function.body.uses.lends);
    }
    lowering.ask_about_bounds();
    let own_names = lowering.imports.names();
    let Lowering {
        variables,
        edges,
        seeds,
        errors,
        plain_functions,
        stops,
        trait_calls,
        doubts,
        questions,
        ..
    } = lowering;
    let error = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    let mut program = Program {
        function,
        variables,
        edges,
        seeds,
        stored: Vec::new(),
        plain_functions,
        own_names,
        stops,
        trait_calls,
        doubts,
        questions,
    };
    crate::analysis::stored::connect(&mut program);
    error.map_or(Ok(program), Err)
}

struct Lowering<'a> {
    syntax: &'a Syntax,
    context: &'a Context,
    variables: Vec<Variable>,
    /// The visible variables, innermost last.
    scope: Vec<(scope::Name, Var)>,
    local_macros: Vec<questions::LocalMacro>,
    plain_functions: Vec<Ident>,
    imports: imports::Imports,
    stops: Vec<Stop<'a>>,
    trait_calls: Vec<Stop<'a>>,
    doubts: Vec<Doubt>,
    questions: Vec<(Question<'a>, Vars)>,
    /// The function's parameters whose spelling tells nothing of their types.
    parameters: Vars,
    /// The parameters whose types are generic.
    generic: Vars,
    /// The variables that hold what a function returned, which may be a closure.
    results: Vars,
    /// The bindings of arms. One with a capital may really be a variant or a constant.
    refutable: Vars,
    /// The variables that hold one of a few functions.
    choices: HashMap<Var, choices::Choice>,
    /// Those whose closures are written out at each call.
    inlined: HashMap<Var, inlining::Inlined<'a>>,
    /// The items of the blocks so far.
    items: Vec<&'a syn::Stmt>,
    /// The variables that may be given a `&mut` to keep, though they start without one.
    holders: Vars,
    /// What each variable borrows mutably.
    loans: HashMap<Var, Vars>,
    frames: Vec<Frame>,
    edges: Vec<(Vars, Vars)>,
    seeds: Vars,
    errors: Vec<Error>,
    /// Set inside the call that stands beside a loop. Its closures only read the variables before this one.
    fallback: Option<Var>,
    count: usize,
}

/// What is known of an expression from where it stands.
#[derive(Clone, Default)]
struct Position {
    expected: Kind,
    /// The type that this kind was read from.
    ty: Option<Rc<Type>>,
    is_statement: bool,
    is_error: bool,
    /// For a closure: what its parameters match, and whether it may be `FnMut`.
    parameters: Vec<Origin>,
    may_mutate: bool,
    caller: Caller,
    /// Whether it changes no variable, and may get copies of their shadows.
    only_reads: bool,
}

impl<'a> Lowering<'a> {
    fn function(
        &mut self,
        inputs: Vec<Input<'a>>,
        origins: &[Origin],
        result: &'a ReturnType,
        body: &'a syn::Expr,
        frame: Frame,
    ) -> Function<'a> {
        let (label, first_variable, depth) = (self.fresh(), self.variables.len(), self.scope.len());
        self.frames.push(Frame { label, first_variable, ..frame });
        let parameters = inputs.into_iter().enumerate().map(|(index, input)| {
            let origin = origins.get(index).filter(|_| input.ty.is_none()).cloned();
            let origin = origin.unwrap_or_else(|| Origin::outside(self.kind_of(input.ty)));
            let (pattern, kind) = (self.irrefutable(input.pattern, &origin), origin.kind);
            let is_generic = |ty: &Type| {
                matches!(ty, Type::ImplTrait(_))
                    || self
                        .context
                        .opaque
                        .iter()
                        .any(|name| *name == quote::quote!(#ty).to_string())
            };
            self.generic.extend(pattern.simple().filter(|_| input.ty.is_some_and(is_generic)));
            if let (Some(variable), Some(ty @ Type::ImplTrait(_))) = (pattern.simple(), input.ty) {
                self.variables[variable].was_pointer =
                    crate::names::mentions(quote::quote!(#ty), &|word| word == "ForPointer");
            }
            self.note_container(&pattern, input.ty, None);
            Parameter { pattern, ty: input.ty, kind, is_skipped: input.is_skipped }
        });
        let parameters: Vec<Parameter> = parameters.collect();
        if self.frames.len() == 1 && !self.context.is_operator {
            let by_value = parameters.iter().filter(|parameter| parameter.kind == Kind::Unknown);
            self.parameters =
                by_value.flat_map(|parameter| parameter.pattern.variables()).collect();
        }
        let result = match result {
            ReturnType::Default => None,
            ReturnType::Type(_, ty) => Some(&**ty),
        };
        let mut body = self.positioned(body, self.expecting(result));
        result.into_iter().for_each(|result| returned::spell_type(&mut body, result));
        body.uses.add(&self.frames.pop().unwrap_or_default().returned);
        self.scope.truncate(depth);
        Function { parameters, result, body: Box::new(body), label, first_variable }
    }

    /// What a function's body does with the variables around it.
    fn outside(&self, function: &Function) -> Uses {
        let mut uses = Uses { exits: Default::default(), ..function.body.uses.clone() };
        for variables in [&mut uses.names, &mut uses.flows, &mut uses.writes, &mut uses.lends] {
            variables.retain(|&variable| {
                variable < function.first_variable || self.variables[variable].is_capture
            });
        }
        uses
    }

    fn seed(&mut self, function: &Function) {
        let active = function.parameters.iter().filter(|parameter| !parameter.is_skipped);
        self.seeds.extend(active.flat_map(|parameter| parameter.pattern.variables()));
    }

    fn kind_of(&self, ty: Option<&Type>) -> Kind {
        let is_integer = |name: &Ident| self.context.integers.contains(name);
        match ty {
            Some(Type::Path(ty)) if ty.path.get_ident().is_some_and(is_integer) => Kind::Inert,
            Some(ty) => Kind::of(ty, &self.context.floats),
            None => Kind::Unknown,
        }
    }

    fn expecting(&self, ty: Option<&Type>) -> Position {
        Position { expected: self.kind_of(ty), ty: ty.cloned().map(Rc::new), ..Position::default() }
    }

    fn fresh(&mut self) -> Label {
        self.count += 1;
        self.count
    }

    fn fresh_name(&mut self, span: Span) -> Ident {
        crate::names::local(&format!("v{}", self.fresh()), span)
    }

    fn connect(&mut self, from: &Vars, to: &Vars) {
        if !from.is_empty() && !to.is_empty() {
            self.edges.push((from.clone(), to.clone()));
        }
    }

    fn refuse(&mut self, span: Span, message: &str) {
        self.errors.push(Error::new(span, message));
    }

    fn expr(&mut self, source: &'a syn::Expr) -> Expr<'a> {
        self.positioned(source, Position::default())
    }

    fn child(&mut self, source: &'a syn::Expr) -> Box<Expr<'a>> {
        Box::new(self.expr(source))
    }

    /// Lowers `tokens` as the meaning of `source`.
    fn desugared(
        &mut self,
        source: &'a syn::Expr,
        tokens: TokenStream,
        position: Position,
    ) -> Expr<'a> {
        match syn::parse2(tokens) {
            Ok(meaning) => {
                Expr { source, ..self.positioned(self.syntax.expressions.alloc(meaning), position) }
            }
            Err(error) => {
                self.errors.push(error);
                self.constant(source, Kind::Unknown)
            }
        }
    }

    /// The same for a `block`, after whose statements the `check` is type-checked.
    fn checked(
        &mut self,
        source: &'a syn::Expr,
        block: TokenStream,
        check: &TokenStream,
    ) -> Expr<'a> {
        let check = syn::Expr::Verbatim(quote::quote!(if false { __rt::never(); #check }));
        let check = self.constant(self.syntax.expressions.alloc(check), Kind::Inert);
        let mut lowered = self.desugared(source, block, Position::default());
        if let Node::Block(block) = &mut lowered.node {
            block.statements.push(crate::tree::Statement::Expr(Box::new(check)));
        }
        lowered
    }

    fn constant(&self, source: &'a syn::Expr, kind: Kind) -> Expr<'a> {
        self.finish(source, Span::call_site(), Node::Constant, kind, Uses::default())
    }

    /// Drops the uses that the value's kind rules out.
    fn finish(
        &self,
        source: &'a syn::Expr,
        span: Span,
        node: Node<'a>,
        kind: Kind,
        mut uses: Uses,
    ) -> Expr<'a> {
        let has_statements = matches!(node, Node::Block(_) | Node::If(..) | Node::Match(..));
        if kind.is_inert() && !has_statements {
            uses.flows.clear();
        }
        if !kind.may_lend() {
            uses.lends.clear();
        }
        Expr { node, source, span, kind, uses }
    }
}

/// Everything that these expressions use.
fn uses_of<'e, 'a: 'e>(parts: impl IntoIterator<Item = &'e Expr<'a>>) -> Uses {
    let mut uses = Uses::default();
    parts.into_iter().for_each(|part| uses.add(&part.uses));
    uses
}

/// The expression inside any parentheses, visible or not.
pub fn bare(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Paren(inner) => bare(&inner.expr),
        syn::Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

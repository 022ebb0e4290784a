//! The intermediate representation: a body as a tree of places, values and control flow, with its
//! names resolved and its sugar removed. Each node keeps its source, which is emitted unchanged
//! wherever no derivative flows.

mod program;
mod walks;

pub use program::{Definition, Program, Question, Stop, Variable};
pub use walks::{all, any, count};

use crate::kind::Kind;
use crate::operator::{Operator, Sweep};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::{AngleBracketedGenericArguments, ExprPath, ExprStruct, Ident, Member, Pat, Type};

/// An index into `Program::variables`. Inner scopes have higher ones.
pub type Var = usize;
pub type Vars = BTreeSet<Var>;

/// Names a loop, a labelled block or a function's body.
pub type Label = usize;

/// A function, a closure or an operator's body.
pub struct Function<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub result: Option<&'a Type>,
    pub body: Box<Expr<'a>>,
    pub label: Label,
    /// The variables from this one on are its own.
    pub first_variable: Var,
}

pub struct Parameter<'a> {
    pub pattern: Pattern<'a>,
    pub ty: Option<&'a Type>,
    pub kind: Kind,
    pub is_skipped: bool,
}

/// What an expression does with variables.
#[derive(Clone, Default)]
pub struct Uses {
    pub names: Vars,
    /// Those whose derivatives may reach its value, or code inside it that needs a rule.
    pub flows: Vars,
    pub writes: Vars,
    /// Those that may change unseen: inside a macro, or through a `&mut` to integers.
    pub exposed: Vars,
    /// Those that may be written through its value.
    pub lends: Vars,
    /// For a call or an assignment: the variables that it may give one more `&mut` to keep.
    pub entrusted: Vars,
    /// Where it may jump to, outside itself.
    pub exits: BTreeSet<Label>,
}

pub struct Expr<'a> {
    pub node: Node<'a>,
    pub source: &'a syn::Expr,
    pub span: Span,
    pub kind: Kind,
    pub uses: Uses,
}

pub type Child<'a> = Box<Expr<'a>>;

/// Puts the code of a node's operands back into its syntax.
pub type Template = Rc<dyn Fn(&[TokenStream]) -> TokenStream>;

pub enum Node<'a> {
    Constant,
    /// The solution of an `implicit!`, which runs as it was written. It has no `&mut` to these variables,
    /// so it can change them only through one that they hold.
    Solver(Vars),
    Variable(Var),
    Field(Child<'a>, &'a Member),
    Index(Child<'a>, Child<'a>),
    Deref(Child<'a>),
    Borrow {
        place: Child<'a>,
        is_exclusive: bool,
    },
    /// Its value depends on its operands, but has no derivative.
    Observe(Vec<Expr<'a>>, Template),
    /// A range that may be one of floats.
    Range(Vec<Expr<'a>>, Template),
    /// It has no derivative, so it is refused if it names an active variable.
    Unsupported(String),
    Arithmetic(Arithmetic, Child<'a>, Option<Child<'a>>),
    Assign {
        place: Child<'a>,
        operator: Option<Arithmetic>,
        value: Child<'a>,
    },
    Cast(Child<'a>, &'a Type),
    Convert(Child<'a>, Template),
    Clone(Child<'a>),
    /// A value whose parts are its operands, in order.
    List(Vec<Expr<'a>>, Template),
    /// The item and the length.
    Repeat(Child<'a>, Child<'a>, Template),
    /// A struct or a variant. `is_error` if it is written inside `Err(..)`.
    Build {
        shape: Shape<'a>,
        fields: Vec<(Member, Expr<'a>)>,
        base: Option<Child<'a>>,
        is_error: bool,
    },
    Call(&'a ExprPath, Vec<Expr<'a>>),
    Invoke(Child<'a>, Vec<Expr<'a>>),
    Method(Method<'a>),
    Closure {
        function: Function<'a>,
        source: &'a syn::ExprClosure,
        caller: Caller,
    },
    /// A function's name as an argument, which may be called as a closure.
    FunctionName(&'a ExprPath),
    Operator {
        operator: Operator,
        sweep: Option<Sweep>,
        function: Function<'a>,
        operands: Vec<Expr<'a>>,
    },
    /// A function that runs on each item: `map` or `for_each` in parallel, or a streaming `sum`.
    Each {
        name: &'a Ident,
        items: Child<'a>,
        function: Function<'a>,
    },
    Table(Table<'a>),
    Fusion(Fusion<'a>),
    /// Adds an item to the `collection` of a loop around it.
    Push(Var, Child<'a>),
    /// Adds an item to the total of a `Target::Sum`.
    Add {
        total: Var,
        item: Child<'a>,
        handle: &'a syn::Expr,
    },
    Block(Block<'a>),
    If(Child<'a>, Child<'a>, Option<Child<'a>>),
    Match(Child<'a>, Vec<Arm<'a>>),
    Loop(Label, Child<'a>),
    For(For<'a>),
    Break(Label, Option<Child<'a>>),
    Continue(Label),
    Try(Label, Child<'a>),
}

#[derive(Clone)]
pub struct Arithmetic {
    /// The name of its trait in `std::ops`.
    pub name: &'static str,
    pub token: TokenStream,
}

pub enum Shape<'a> {
    Named(&'a ExprStruct),
    Positional(&'a ExprPath),
}

pub struct Method<'a> {
    pub receiver: Child<'a>,
    pub name: &'a Ident,
    pub turbofish: Option<&'a AngleBracketedGenericArguments>,
    pub arguments: Vec<Expr<'a>>,
    /// Whether generated code may borrow the receiver mutably, or move it. Even in a dead branch,
    /// that would change how a closure captures it.
    pub may_mutate: bool,
    pub may_move: bool,
    /// The path, if it was written as `Type::name(receiver, ..)`, which may coerce the receiver.
    pub path: Option<&'a ExprPath>,
    /// The same for `Float::name(receiver, ..)`, which as a method call may be ambiguous.
    pub of_float_trait: Option<&'a ExprPath>,
}

impl Method<'_> {
    /// The plain call.
    pub fn called(&self, receiver: &TokenStream, arguments: &[&TokenStream]) -> TokenStream {
        let Method { name, turbofish, .. } = self;
        match self.of_float_trait {
            Some(path) => quote_spanned!(name.span()=> #path(#receiver, #(#arguments),*)),
            None => quote_spanned!(name.span()=> #receiver.#name #turbofish(#(#arguments),*)),
        }
    }

    /// Whether it is spelt as one that makes an iterator of a slice.
    pub fn iterates_slice(&self) -> bool {
        let names = ["iter iter_mut", "windows chunks chunks_exact chunks_mut chunks_exact_mut"];
        names.get(self.arguments.len()).is_some_and(|names| among(names, &self.name.to_string()))
    }
}

/// `array::from_fn` by this path, or the `map` of these items.
pub struct Table<'a> {
    pub path: Option<&'a ExprPath>,
    pub items: Option<Child<'a>>,
    pub function: Function<'a>,
    /// The same as a method call, if only their type tells whether the items are an array.
    pub otherwise: Option<Child<'a>>,
}

/// A chain and its consumer, as a loop and as a call. Only the result's type tells whether they mean the same.
pub struct Fusion<'a> {
    pub target: Target,
    pub looped: Child<'a>,
    pub called: Child<'a>,
}

/// What such a loop gives.
pub enum Target {
    Vector,
    /// A float or a small vector. The runtime's functions for it take this variable.
    Sum(Ident),
}

pub struct For<'a> {
    pub label: Label,
    /// The variables from this one on are its own.
    pub first_variable: Var,
    pub pattern: Pattern<'a>,
    pub iterable: Child<'a>,
    pub body: Child<'a>,
    /// The `Vec` that it pushes items on, if the loop stands for a `collect`.
    pub collection: Option<Collection>,
}

#[derive(Clone, Copy)]
pub struct Collection {
    pub vector: Var,
    /// Whether each turn pushes one item.
    pub is_exact: bool,
}

pub struct Block<'a> {
    pub label: Option<Label>,
    pub is_unsafe: bool,
    pub statements: Vec<Statement<'a>>,
    pub tail: Option<Child<'a>>,
}

pub enum Statement<'a> {
    Item(&'a syn::Stmt),
    Let(Box<Let<'a>>),
    Expr(Child<'a>),
}

pub struct Let<'a> {
    pub source: &'a syn::Local,
    pub pattern: Pattern<'a>,
    pub ty: Option<&'a Type>,
    pub value: Option<Expr<'a>>,
    pub otherwise: Option<Expr<'a>>,
}

pub struct Arm<'a> {
    /// An or-pattern is split, since its bindings are in different places.
    pub alternatives: Vec<Pattern<'a>>,
    pub guard: Option<Expr<'a>>,
    /// Those of the `let`s in the guard.
    pub guard_patterns: Vec<Pattern<'a>>,
    pub body: Expr<'a>,
}

pub struct Pattern<'a> {
    pub source: &'a Pat,
    pub bindings: Vec<Binding>,
}

pub struct Binding {
    pub variable: Var,
    pub path: Vec<PatternStep>,
    /// `Some(true)` for `ref mut`.
    pub by_ref: Option<bool>,
    /// Where it comes from, if that is known to be less than the whole scrutinee.
    pub sources: Option<Vars>,
}

/// A `finder` is a pattern that binds `__node` to the value that the step starts from.
#[derive(Clone)]
pub enum PatternStep {
    Position(usize),
    /// The payload of an `Err`.
    Error,
    Field {
        finder: TokenStream,
        variant: String,
        member: Member,
    },
    FromEnd {
        finder: TokenStream,
        distance: usize,
    },
    Suffix(usize),
    Deref,
}

impl Uses {
    /// The variables whose values may differ afterwards.
    pub fn changes(&self) -> Vars {
        &self.writes | &self.exposed
    }

    /// Adds what a part of the expression does, apart from its value.
    pub fn add_effects(&mut self, part: &Uses) {
        self.names.extend(&part.names);
        self.writes.extend(&part.writes);
        self.exposed.extend(&part.exposed);
        self.exits.extend(&part.exits);
    }

    pub fn add(&mut self, part: &Uses) {
        self.add_effects(part);
        self.flows.extend(&part.flows);
        self.lends.extend(&part.lends);
    }
}

impl Expr<'_> {
    pub fn is_unknown_macro(&self) -> bool {
        matches!((&self.node, self.source), (Node::Unsupported(_), syn::Expr::Macro(_)))
    }

    /// Whether it is a variable, or a field of one at any depth.
    pub fn is_path(&self) -> bool {
        match &self.node {
            Node::Field(base, _) => base.is_path(),
            node => matches!(node, Node::Variable(_)),
        }
    }

    /// The argument of a `zip` as the user wrote it. A walk or a kernel needs no `into_iter` from lowering.
    pub fn unstarted(&self) -> &Self {
        let is_spelt = matches!(crate::lower::bare(self.source), syn::Expr::MethodCall(call) if call.method == "into_iter");
        match &self.node {
            Node::Method(method) if method.name == "into_iter" && !is_spelt => &method.receiver,
            _ => self,
        }
    }

    pub fn is_spelt_like(&self, other: &Expr) -> bool {
        let (ours, theirs) = (self.source, other.source);
        quote!(#ours).to_string() == quote!(#theirs).to_string()
    }

    /// Whether it calls a free function, or a closure.
    pub fn calls_by_name(&self) -> bool {
        match &self.node {
            Node::Call(path, _) => !crate::kind::is_associated(path) && self.kind != Kind::Float,
            node => {
                matches!(node, Node::Invoke(..) | Node::Operator { .. }) || self.is_unknown_macro()
            }
        }
    }

    /// Whether it may call any code of the user's.
    pub fn may_call(&self) -> bool {
        match &self.node {
            Node::Call(..) | Node::Method(_) | Node::Arithmetic(..) => {
                !matches!(self.kind, Kind::Float | Kind::Integer)
            }
            Node::Assign { place, operator, .. } => {
                operator.is_some() && !matches!(place.kind, Kind::Float | Kind::Integer)
            }
            Node::Index(container, _) => container.kind.element().is_none(),
            _ => self.calls_by_name(),
        }
    }

    /// The variable that a place is part of, or is reached through.
    pub fn root(&self) -> Option<Var> {
        match &self.node {
            Node::Variable(variable) => Some(*variable),
            Node::Field(base, _) | Node::Index(base, _) | Node::Deref(base) => base.root(),
            _ => None,
        }
    }

    pub fn is_place(&self) -> bool {
        matches!(self.node, Node::Variable(_) | Node::Field(..) | Node::Index(..) | Node::Deref(_))
    }
}

impl Function<'_> {
    pub fn captures_nothing(&self, variables: &[Variable]) -> bool {
        let is_own = |&name: &Var| name >= self.first_variable && !variables[name].is_capture;
        self.body.uses.names.iter().all(is_own)
    }

    /// Whether a call of its derivative could cost as much as its body.
    pub fn is_small(&self) -> bool {
        const NODES: usize = 200;
        count(&self.body, |_| true) <= NODES
    }

    /// Whether its derivative is always inlined. With two calls of free functions, code could grow
    /// exponentially.
    pub fn is_inlined(&self) -> bool {
        let has_loop = any(&self.body, &|part| matches!(part.node, Node::Loop(..)));
        self.is_small() && !has_loop && count(&self.body, |part| part.calls_by_name()) <= 1
    }
}

impl Pattern<'_> {
    pub fn variables(&self) -> Vars {
        self.bindings.iter().map(|binding| binding.variable).collect()
    }

    /// The variable, if the pattern is just that.
    pub fn simple(&self) -> Option<Var> {
        match self.bindings.as_slice() {
            [Binding { variable, path, by_ref: None, .. }] if path.is_empty() => Some(*variable),
            _ => None,
        }
    }

    pub fn borrows_mutably(&self) -> bool {
        self.bindings.iter().any(|binding| binding.by_ref == Some(true))
    }
}

/// What is likely to call a closure. Any other can too, more slowly.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Caller {
    #[default]
    GeneratedCode,
    /// It passes erased shadows.
    Rule,
    /// The rule of a matrix's or an array's map, which may also ask for just a slope.
    Map,
}

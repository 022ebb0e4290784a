//! The intermediate representation: a body as a tree of places, values and control flow, with its
//! names resolved and its sugar removed. Each node keeps its source, which is emitted unchanged
//! wherever no derivative flows.

use crate::analysis::stored::Stored;
use crate::doubts::Doubt;
use crate::kind::Kind;
use crate::operator::{Operator, Sweep};
use crate::vocabulary::among;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::{
    AngleBracketedGenericArguments, ExprPath, ExprStruct, Ident, Macro, Member, Pat, Path, Type,
};

/// An index into `Program::variables`. Inner scopes have higher ones.
pub type Var = usize;
pub type Vars = BTreeSet<Var>;

/// Names a loop, a labelled block or a function's body.
pub type Label = usize;

pub struct Program<'a> {
    pub function: Function<'a>,
    pub variables: Vec<Variable>,
    /// A derivative in any of the first variables may reach all of the second.
    pub edges: Vec<(Vars, Vars)>,
    /// The variables that are active from the start.
    pub seeds: Vars,
    pub stored: Vec<Stored>,
    /// The un-annotated functions that the body defines. They hide any annotated namesake.
    pub plain_functions: Vec<Ident>,
    pub stops: Vec<Stop<'a>>,
    /// The paths of calls whose owner was taken for a trait of std or num-traits, such as `Mul::mul`.
    pub trait_calls: Vec<Stop<'a>>,
    pub doubts: Vec<Doubt>,
    /// Each with the variables whose derivatives depend on its answer.
    pub questions: Vec<(Question<'a>, Vars)>,
}

/// What lowering has had to guess, and `questions` can find out.
pub enum Question<'a> {
    /// Is what was taken for a constructor an annotated function?
    Function(Path),
    /// Does this trait make a float of the type parameter?
    Float(Ident, Path),
    /// Can this macro be expanded?
    Macro { invocation: &'a Macro, definition: Option<Definition> },
}

/// A `macro_rules!` inside the body, and the body's variables that it names.
#[derive(Clone)]
pub struct Definition {
    pub rules: TokenStream,
    pub variables: Vec<Ident>,
}

impl<'a> Program<'a> {
    /// The questions that matter to a derivative, each once.
    pub fn open_questions(&self) -> Vec<&Question<'a>> {
        let (tracked, mut seen) = (crate::analysis::tracked::variables(self), BTreeSet::new());
        let mut is_new = |question: &Question| {
            seen.insert(match question {
                Question::Function(path) => quote!(#path).to_string(),
                Question::Float(parameter, path) => quote!(#parameter: #path).to_string(),
                Question::Macro { invocation: Macro { path, .. }, definition } => {
                    format!("{}!{}", quote!(#path), definition.is_some())
                }
            })
        };
        let open = self.questions.iter().filter(|entry| !entry.1.is_disjoint(&tracked));
        open.map(|entry| &entry.0).filter(|question| is_new(question)).collect()
    }
}

/// A path that was taken for a known one, such as `stop_gradient`, for the compiler to confirm.
pub struct Stop<'a> {
    pub path: &'a syn::Path,
    /// The body's `use`s that it needs, outermost first.
    pub imports: Vec<TokenStream>,
}

pub struct Variable {
    pub name: Ident,
    pub kind: Kind,
    pub is_mutable: bool,
    /// Whether it may hold a `&mut`, or a closure.
    pub may_lend: bool,
    /// Whether it starts without a `&mut`, and may be given one to keep.
    pub is_holder: bool,
    /// Whether a part of it may be written, or it may be borrowed mutably.
    pub is_opened: bool,
    /// Whether a `&mut` to all of it is spelt.
    pub is_borrowed: bool,
    /// Whether it is spelt as an array, or a reference to one, that is short enough to be flat.
    pub is_short: bool,
    /// Whether an array is spelt anywhere in its type or in what its first value comes from.
    pub has_arrays: bool,
    /// Whether a closure uses it.
    pub is_enclosed: bool,
    /// Whether an operator's body takes it from the plain code around it.
    pub is_capture: bool,
    /// Whether a macro that the body defines names it, so that calls of that need not.
    pub is_in_macro: bool,
    /// Whether it is a function pointer in the plain function, and a closure in the derivative.
    pub was_pointer: bool,
}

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

impl Variable {
    pub fn new(name: Ident, kind: Kind) -> Variable {
        Variable {
            name,
            kind,
            is_mutable: false,
            may_lend: false,
            is_holder: false,
            is_opened: false,
            is_borrowed: false,
            is_short: false,
            has_arrays: false,
            is_enclosed: false,
            is_capture: false,
            is_in_macro: false,
            was_pointer: false,
        }
    }

    pub fn is_writable(&self) -> bool {
        self.is_mutable || self.may_lend
    }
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

/// Whether the expression, or any part of it, passes the test.
pub fn any(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.node.parts().into_iter().any(|part| any(part, test))
}

/// The expression and all of its parts.
pub fn all<'e, 'a>(expr: &'e Expr<'a>) -> impl Iterator<Item = &'e Expr<'a>> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.node.parts())))
}

pub fn count(expr: &Expr, test: impl Fn(&Expr) -> bool) -> usize {
    all(expr).filter(|part| test(part)).count()
}

impl<'a> Node<'a> {
    pub fn parts(&self) -> Vec<&Expr<'a>> {
        match self {
            Node::Constant
            | Node::Solver(_)
            | Node::Variable(_)
            | Node::Unsupported(_)
            | Node::FunctionName(_)
            | Node::Continue(_) => Vec::new(),
            Node::Field(part, _)
            | Node::Deref(part)
            | Node::Borrow { place: part, .. }
            | Node::Cast(part, _) => vec![part],
            Node::Convert(part, _)
            | Node::Clone(part)
            | Node::Loop(_, part)
            | Node::Push(_, part)
            | Node::Add { item: part, .. }
            | Node::Try(_, part) => vec![part],
            Node::Index(a, b) | Node::Assign { place: a, value: b, .. } | Node::Repeat(a, b, _) => {
                vec![a, b]
            }
            Node::Fusion(Fusion { looped, called, .. }) => vec![looped, called],
            Node::For(counted) => vec![&counted.iterable, &counted.body],
            Node::Observe(parts, _)
            | Node::Range(parts, _)
            | Node::List(parts, _)
            | Node::Call(_, parts) => parts.iter().collect(),
            Node::Invoke(first, rest)
            | Node::Method(Method { receiver: first, arguments: rest, .. }) => {
                [&**first].into_iter().chain(rest).collect()
            }
            Node::Arithmetic(_, left, right) => {
                [left].into_iter().chain(right).map(Box::as_ref).collect()
            }
            Node::Build { fields, base, .. } => {
                fields.iter().map(|field| &field.1).chain(base.as_deref()).collect()
            }
            Node::Closure { function, .. } => vec![&function.body],
            Node::Table(Table { items, function, otherwise, .. }) => {
                items.iter().chain([&function.body]).chain(otherwise).map(Box::as_ref).collect()
            }
            Node::Each { items, function, .. } => vec![items, &function.body],
            Node::Operator { function, operands, .. } => {
                operands.iter().chain([&*function.body]).collect()
            }
            Node::If(condition, then, otherwise) => {
                [condition, then].into_iter().chain(otherwise).map(Box::as_ref).collect()
            }
            Node::Match(scrutinee, arms) => arms
                .iter()
                .flat_map(|arm| arm.guard.iter().chain([&arm.body]))
                .chain([&**scrutinee])
                .collect(),
            Node::Break(_, value) => value.as_deref().into_iter().collect(),
            Node::Block(block) => block
                .statements
                .iter()
                .flat_map(Statement::parts)
                .chain(block.tail.as_deref())
                .collect(),
        }
    }
}

impl<'a> Statement<'a> {
    fn parts(&self) -> Vec<&Expr<'a>> {
        match self {
            Statement::Item(_) => Vec::new(),
            Statement::Let(local) => local.value.iter().chain(&local.otherwise).collect(),
            Statement::Expr(expr) => vec![expr],
        }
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

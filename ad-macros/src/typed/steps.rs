//! A derivative as a list of steps, which `print` reads forwards and then backwards.
//!
//! Steps are plain data. The user's own code is in them as tokens, and their shadows are in
//! numbered registers.

use crate::tree::Label;
use proc_macro2::{Span, TokenStream};
use syn::{ExprPath, Ident};

/// Names a shadow in the forward sweep, and its adjoint in the backward one.
pub type Register = usize;

/// A function, a closure or an operator's body.
pub struct Body {
    /// The shadows of the call, which go back to the caller at the end.
    pub incoming: Vec<Register>,
    pub result: Register,
    /// The variable that has the result's value after the steps.
    pub value: Ident,
    pub steps: Vec<Step>,
    /// The results of the calls that may be skipped. Every cycle of calls that ends has such a one.
    pub conditional_calls: Vec<Register>,
}

#[derive(Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub tail: TokenStream,
}

pub enum Step {
    /// Statements that have no backward part.
    Plain(TokenStream),
    /// A register that starts as a constant, and may be assigned. A `_` leaves its shape to be
    /// inferred. If it `is_wide`, it is live whenever its function is.
    Declare {
        register: Register,
        shape: TokenStream,
        is_wide: bool,
    },
    /// Makes a pointer from outside a closure known inside it.
    Import {
        to: Register,
        from: Register,
    },
    Assign {
        to: Register,
        from: Option<Register>,
        span: Span,
    },
    /// Takes a part out of a whole. `writes` is a flag, for a part that a `Close` puts back.
    Open {
        part: Register,
        whole: Register,
        selector: Selector,
        writes: Option<Writes>,
        span: Span,
    },
    Close {
        part: Register,
        whole: Register,
    },
    /// The item at `index` of a sequence that a loop walks.
    Item {
        item: Register,
        whole: Register,
        walk: Ident,
        index: TokenStream,
    },
    Call(Call),
    Branch {
        value: Ident,
        head: Head,
        arms: Vec<Block>,
    },
    Loop(Loop),
    Table(Table),
    Exit {
        label: Label,
        jump: Jump,
    },
    /// `let pattern = closure;`
    Closure {
        pattern: TokenStream,
        closure: Closure,
    },
}

#[derive(Clone)]
pub enum Selector {
    /// An expression for the key of a `Part`.
    Key(TokenStream),
    /// `base[index]`. `literal` is the index as a type, where it is known. `turn` is the variable
    /// for the number of a table's row, if the index is that.
    Index { base: TokenStream, index: TokenStream, literal: TokenStream, turn: Option<Ident> },
}

#[derive(Clone)]
pub enum Writes {
    Surely,
    /// Only a method's type tells.
    If(TokenStream),
}

pub struct Call {
    pub value: Ident,
    pub result: Register,
    pub callee: Callee,
    /// A receiver comes first.
    pub arguments: Vec<Argument>,
    /// Whether it may be live although no argument is, as the call of a closure may.
    pub is_wide: bool,
    /// Whether its result is only compared or printed.
    pub is_observed: bool,
    pub span: Span,
}

pub struct Argument {
    pub code: Code,
    pub register: Option<Register>,
    /// Whether the callee may change the register.
    pub is_updated: bool,
}

pub enum Code {
    Plain(TokenStream),
    Closure(Closure),
    /// A variable that holds the derivative of a closure.
    ClosureName(TokenStream),
}

pub struct Closure {
    pub is_move: bool,
    pub parameters: Vec<TokenStream>,
    pub body: Body,
}

pub enum Callee {
    /// `is_hidden` if the body defines a plain function of that name.
    Function {
        path: ExprPath,
        is_hidden: bool,
    },
    Method {
        name: Ident,
        turbofish: Option<syn::AngleBracketedGenericArguments>,
        receiver: Receiver,
    },
    Closure(TokenStream),
    Operator {
        name: &'static str,
        token: TokenStream,
        form: Form,
        on_floats: bool,
    },
}

pub enum Receiver {
    /// Its spelling proves that the method has a rule.
    Known,
    /// `way` is the variable that has the method's `Way`.
    Unknown { way: Ident, may_write: bool, may_move: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Unary,
    Binary,
    Compound,
}

pub enum Head {
    Block(Option<Label>),
    /// A function's body. Its value has this type, if that is known.
    Body(Label, Option<TokenStream>),
    If(TokenStream),
    /// The scrutinee, and each arm's pattern with its guard.
    Match(TokenStream, Vec<TokenStream>),
    /// `let pattern = value`, before its `else`.
    Otherwise(TokenStream),
}

pub struct Loop {
    pub value: Ident,
    pub label: Label,
    /// The pattern and the iterator of a `for`.
    pub items: Option<(Ident, Ident)>,
    pub bound: Bound,
    /// The variable for the number of a turn.
    pub turn: Ident,
    /// The variables that the backward sweep needs to find each turn's items.
    pub kept: Vec<Ident>,
    pub body: Vec<Step>,
    /// The labels that the body jumps to, apart from those inside it.
    pub exits: Vec<Label>,
}

/// A loop of more turns than this keeps its records on the tape.
pub const SHORT_TURNS: usize = 4;

/// What limits the number of a loop's turns.
#[derive(Clone)]
pub enum Bound {
    Unknown,
    /// A range of literals.
    Literal(usize),
    /// The variable for the walk of a sequence, which may be a short array.
    Walk(Ident),
}

/// `source.map(|item| row)` on an array or an `Option`.
pub struct Table {
    pub value: Ident,
    pub result: Register,
    pub source: TokenStream,
    pub turn: Ident,
    pub item: Ident,
    pub kept: Vec<Ident>,
    pub row: Body,
    pub span: Span,
}

pub enum Jump {
    Break(Option<TokenStream>),
    Continue,
}

/// How many of the loops are not known to be short.
pub fn long_loops(steps: &[Step]) -> usize {
    let count = |step: &Step| match step {
        Step::Branch { arms, .. } => arms.iter().map(|arm| long_loops(&arm.steps)).sum(),
        Step::Loop(Loop { bound, body, .. }) => {
            long_loops(body) + usize::from(!matches!(bound, Bound::Literal(..=SHORT_TURNS)))
        }
        _ => 0,
    };
    steps.iter().map(count).sum()
}

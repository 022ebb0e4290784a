//! A kernel: a nest of loops with nothing in it but float arithmetic on scalars and elements.

use super::presumptions::Presumption;
use crate::analysis::live::Live;
use crate::tree::{Arithmetic, Expr, Var};
use proc_macro2::TokenStream;
use syn::{Ident, Pat};

/// An index into `Plan::nodes`.
pub type Id = usize;

#[derive(Default)]
pub struct Plan<'e> {
    pub nodes: Vec<Node<'e>>,
    pub roots: Vec<Root<'e>>,
    pub cells: Vec<Cell<'e>>,
    pub windows: Vec<Window>,
    /// What is computed before the outermost loop, and then that loop.
    pub items: Vec<Item<'e>>,
    /// Whether it has to compile for other types than floats too.
    pub is_presumed: bool,
}

pub struct Node<'e> {
    pub op: Op<'e>,
    /// How many loops it is inside.
    pub level: usize,
    pub is_active: bool,
    /// The parameters that it depends on.
    pub live: Live,
    /// The place and the operator, if a compound assignment computes it.
    pub update: Option<(TokenStream, &'e TokenStream)>,
}

pub enum Op<'e> {
    /// An integer literal.
    Count(TokenStream),
    /// An integer that only the forward sweep can compute.
    Integer(TokenStream),
    /// The number of the turn, from zero.
    Turn,
    /// A method of the runtime's `Position`.
    Calculate(&'static str, Id, Id),
    Literal(TokenStream),
    Constant(TokenStream),
    /// The current value of a cell.
    Get(usize, TokenStream),
    Read(Access, TokenStream),
    Arithmetic(&'e Arithmetic, Vec<Id>),
    /// A float method, and the exponent if it is `powi`.
    Method(&'e Ident, Vec<Id>, Option<TokenStream>),
    Call(&'e Expr<'e>, Vec<Id>),
}

/// A sequence of floats from outside the nest: a variable, a field, or a *member* of one, such as `a[i]`.
pub struct Root<'e> {
    pub variable: Var,
    /// The last field on the way. Roots that differ neither in this nor in the variable may be the same.
    pub field: Option<&'e syn::Member>,
    pub expr: &'e Expr<'e>,
    pub member: Option<Member<'e>>,
    /// The code of its floats, which cannot panic.
    pub floats: TokenStream,
    pub len: Id,
    pub is_written: bool,
    /// Whether nothing may borrow it while the nest runs: the nest moves it or borrows it mutably, or it is
    /// a field, which is borrowed anew each time, of a variable whose name the nest may reuse.
    pub is_unborrowable: bool,
    /// Whether the nest uses it by value, which for an array is a copy that later writes miss.
    pub is_copied: bool,
    /// Data, which has no adjoints. One copy of it serves every inner loop that reads it.
    pub is_constant: bool,
    pub live: Live,
}

pub struct Member<'e> {
    pub whole: &'e Expr<'e>,
    /// The code of the slice of all members.
    pub members: TokenStream,
    /// Code that can run before the nest.
    pub index: TokenStream,
}

impl Root<'_> {
    /// When it has adjoints.
    pub fn has_lane(&self) -> Live {
        if self.is_written { Live::ALWAYS } else { self.live }
    }
}

/// A float variable that is mutable, or a variable or a field from outside the nest.
pub struct Cell<'e> {
    pub variable: Var,
    pub outside: Option<&'e Expr<'e>>,
    pub is_written: bool,
}

/// The elements of a root that a loop visits in order, one a turn.
#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub root: usize,
    pub start: Id,
    /// The loop's `Turn`.
    pub turn: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    pub root: usize,
    pub index: Id,
    pub window: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Cell(usize),
    Element(Access),
}

pub enum Item<'e> {
    Plain(TokenStream),
    Presume(Presumption<'e>),
    Open,
    Close,
    Define(Id),
    /// `let pattern = value;`, which may start a cell.
    Let(&'e Pat, Id, Option<usize>),
    /// `summand` is what was added, and whether it was subtracted instead. The target's adjoint then
    /// stays as it is. There is no `place` if the value's node has updated that.
    Store {
        target: Target,
        place: Option<TokenStream>,
        value: Id,
        summand: Option<(Id, bool)>,
    },
    Loop(Loop<'e>),
}

pub struct Loop<'e> {
    pub pattern: &'e Pat,
    /// The variable that holds the user's iterator.
    pub iterator: Ident,
    pub turn: Id,
    pub len: Id,
    pub items: Vec<Item<'e>>,
}

impl Loop<'_> {
    /// The cells that its turns declare.
    pub fn cells(&self) -> Vec<usize> {
        let cell = |item: &Item| if let Item::Let(_, _, cell) = item { *cell } else { None };
        self.items.iter().filter_map(cell).collect()
    }
}

impl Plan<'_> {
    /// The integers and floats that a node is computed from.
    pub fn operands(&self, id: Id) -> Vec<Id> {
        match &self.nodes[id].op {
            Op::Calculate(_, left, right) => vec![*left, *right],
            Op::Arithmetic(_, operands) | Op::Method(_, operands, _) | Op::Call(_, operands) => {
                operands.clone()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_datum(&self, access: &Access) -> bool {
        self.roots[access.root].is_constant
    }

    /// What the roots that may be the same as this one have in common.
    pub fn holder(&self, root: usize) -> (Var, Option<String>) {
        let Root { variable, field, .. } = self.roots[root];
        (variable, field.map(crate::names::member_name))
    }

    /// Makes what the nest does to a root count for all that may be the same.
    pub fn spread_over_aliases(&mut self) {
        let holders = Vec::from_iter((0..self.roots.len()).map(|root| self.holder(root)));
        for (from, holder) in holders.iter().enumerate() {
            let Root { is_written, is_unborrowable, is_copied, .. } = self.roots[from];
            for (root, _) in self.roots.iter_mut().zip(&holders).filter(|pair| pair.1 == holder) {
                root.is_written |= is_written;
                root.is_unborrowable |= is_unborrowable;
                root.is_copied |= is_copied;
            }
        }
    }

    /// The roots that have adjoints.
    pub fn active_roots(&self) -> impl Iterator<Item = usize> {
        (0..self.roots.len()).filter(|&root| !self.roots[root].is_constant)
    }

    /// Whether an inner loop has a window into this root.
    pub fn has_rows(&self, root: usize) -> bool {
        self.windows.iter().any(|window| window.root == root && self.nodes[window.turn].level > 1)
    }
}

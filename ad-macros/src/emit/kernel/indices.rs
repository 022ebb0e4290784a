//! The integers of a kernel: which elements it visits, in a form that the backward sweep can redo.

use super::plan::{Access, Id, Member, Op, Root, Window};
use super::presumptions::{Presumption, may_be_sequence, presumed};
use super::recognise::{Local, Recogniser, Slice};
use crate::kind::Kind;
use crate::tree::{self, Expr, Node, Var};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// Whether it can be evaluated twice.
pub fn is_pure(expr: &Expr) -> bool {
    !tree::any(expr, &|part| match &part.node {
        Node::Constant
        | Node::Variable(_)
        | Node::Field(..)
        | Node::Index(..)
        | Node::Deref(_)
        | Node::Cast(..)
        | Node::Arithmetic(..) => false,
        Node::Method(method) => {
            !matches!(part.kind, Kind::Integer)
                || !method.arguments.is_empty()
                || method.name != "len"
        }
        _ => true,
    })
}

fn is_field(expr: &Expr) -> bool {
    matches!(expr.node, Node::Field(..)) && expr.is_path()
}

/// The ends of a range that has no `=`.
pub fn ends<'e>(range: &'e Expr<'e>) -> Option<(Option<&'e Expr<'e>>, Option<&'e Expr<'e>>)> {
    let mut source = range.source;
    while let syn::Expr::Paren(syn::ExprParen { expr, .. })
    | syn::Expr::Group(syn::ExprGroup { expr, .. }) = source
    {
        source = expr;
    }
    match (&range.node, source) {
        (
            Node::Observe(ends, _),
            syn::Expr::Range(syn::ExprRange {
                start, limits: syn::RangeLimits::HalfOpen(_), ..
            }),
        ) => {
            let count = usize::from(start.is_some());
            Some((ends[..count].first(), ends.get(count)))
        }
        _ => None,
    }
}

impl<'e> Recogniser<'e, '_> {
    pub fn count(&mut self, count: impl ToTokens) -> Id {
        self.fixed(Op::Count(count.into_token_stream()))
    }

    fn is_count(&self, id: Id, digits: &str) -> bool {
        matches!(&self.plan.nodes[id].op, Op::Count(count) if count.to_string() == digits)
    }

    /// Whether it cannot be negative.
    pub fn is_length(&self, id: Id) -> bool {
        matches!(self.plan.nodes[id].op, Op::Turn)
            || self.plan.roots.iter().any(|root| root.len == id)
    }

    /// An integer that is computed once, before the nest.
    fn fixed(&mut self, op: Op<'e>) -> Id {
        let is_same = |node: &super::plan::Node| match (&node.op, &op) {
            (Op::Count(known), Op::Count(code)) | (Op::Integer(known), Op::Integer(code)) => {
                node.level == 0 && known.to_string() == code.to_string()
            }
            _ => false,
        };
        let known = self.plan.nodes.iter().position(is_same);
        known.unwrap_or_else(|| self.define_at(0, op, false))
    }

    pub fn calculate(&mut self, method: &'static str, left: Id, right: Id) -> Id {
        match method {
            "plus" if self.is_count(left, "0") => return right,
            "plus" | "minus" if self.is_count(right, "0") => return left,
            "times" if self.is_count(right, "1") => return left,
            "beyond" if self.is_count(right, "0") && self.is_length(left) => return left,
            _ => {}
        }
        let is_same = |op: &Op| {
            matches!(op, Op::Calculate(known, a, b) if (*known, *a,
            *b) == (method, left, right))
        };
        let level = self.plan.nodes[left].level.max(self.plan.nodes[right].level);
        let known = self.plan.nodes.iter().position(|node| is_same(&node.op));
        known.unwrap_or_else(|| self.define_at(level, Op::Calculate(method, left, right), false))
    }

    /// An integer as a `usize`. Wrapping arithmetic gives the same one wherever it is an index.
    pub fn integer(&mut self, expr: &'e Expr<'e>) -> Option<Id> {
        let source = expr.source;
        if !is_pure(expr) {
            return None;
        }
        let is_anywhere = match &expr.node {
            Node::Variable(variable)
                if let Some(Local::Integer(id)) = self.locals.get(variable) =>
            {
                return Some(*id);
            }
            Node::Constant
                if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(count), .. }) = source =>
            {
                return Some(
                    self.count(proc_macro2::Literal::usize_unsuffixed(count.base10_parse().ok()?)),
                );
            }
            Node::Arithmetic(operator, left, Some(right))
                if let Some(method) = method_of(operator.name) =>
            {
                let (left, right) = (self.integer(left)?, self.integer(right)?);
                return Some(self.calculate(method, left, right));
            }
            Node::Method(method) if let Node::Variable(variable) = method.receiver.node => {
                if self.emitter.tracked.contains(&variable)
                    && method.receiver.kind.element() == Some(Kind::Float)
                    && let Some(slice) = self.slice(&method.receiver)
                {
                    return Some(slice.len);
                }
                true
            }
            Node::Constant | Node::Variable(_) => true,
            _ => false,
        };
        let level = match expr.node {
            Node::Field(..) if self.outside_variable(expr).is_some() => 0,
            _ if is_anywhere || is_field(expr) => self.level_of(&expr.uses.names),
            _ => self.levels.len() - 1,
        };
        let code = if self.plan.is_presumed {
            self.presume_at(level, Presumption::Of(expr, "is_position"))
                .filter(|()| matches!(expr.kind, Kind::Integer | Kind::Unknown))?;
            presumed("position", &quote!((#source)))
        } else if expr.kind == Kind::Integer || matches!(expr.node, Node::Constant) {
            quote!(__rt::position::of(#source))
        } else {
            return None;
        };
        let id = if level == 0 && is_field(expr) {
            self.fixed(Op::Integer(code))
        } else {
            self.define_at(level, Op::Integer(code), false)
        };
        if let Node::Variable(variable) = expr.node
            && !self.emitter.variables[variable].is_mutable
        {
            self.locals.insert(variable, Local::Integer(id));
        }
        Some(id)
    }

    /// Whether it is an inactive sequence from outside the nest, which nothing can change.
    fn is_fixed(&self, expr: &Expr, variable: Var) -> bool {
        let is_read_only = match &expr.kind {
            Kind::Shared(_) | Kind::Sequence(_) => !self.emitter.variables[variable].is_mutable,
            _ => false,
        };
        is_read_only && !self.emitter.is_active(expr) && self.level_of(&expr.uses.names) == 0
    }

    /// The read of an inactive float, if an inner loop takes it from a sequence in order.
    pub fn datum(&mut self, expr: &'e Expr<'e>) -> Option<Access> {
        let level = self.levels.len() - 1;
        let access = match &expr.node {
            _ if level < 2 => return None,
            Node::Index(sequence, index) => self.element(sequence, index)?,
            Node::Deref(pointer) => return self.datum(pointer),
            Node::Variable(variable) => match self.locals.get(variable)? {
                Local::Element(access) => *access,
                _ => return None,
            },
            _ => return None,
        };
        let turn = self.plan.windows[access.window?].turn;
        (self.plan.is_datum(&access) && self.plan.nodes[turn].level == level).then_some(access)
    }

    /// Part of a sequence of floats.
    pub fn slice(&mut self, expr: &'e Expr<'e>) -> Option<Slice> {
        let is_open = self.plan.is_presumed
            && may_be_sequence(&expr.kind)
            && expr.kind.element().is_none_or(|element| element == Kind::Unknown);
        if expr.kind.element() != Some(Kind::Float) && !is_open {
            return None;
        }
        match &expr.node {
            Node::Borrow { place: inner, .. } | Node::Deref(inner) => self.slice(inner),
            Node::Variable(variable) if let Some(local) = self.locals.get(variable) => {
                if let Local::Slice(slice) = local {
                    Some(*slice)
                } else {
                    None
                }
            }
            Node::Variable(_) | Node::Field(..) => self.root(expr, None),
            Node::Index(whole, index) if ends(index).is_none() => {
                self.root(expr, Some((whole, index)))
            }
            Node::Index(whole, range) => {
                let (whole, (start, end)) = (self.slice(whole)?, ends(range)?);
                let start =
                    if let Some(start) = start { self.integer(start)? } else { self.zero() };
                let end = if let Some(end) = end { self.integer(end)? } else { whole.len };
                Some(Slice {
                    root: whole.root,
                    start: self.calculate("plus", whole.start, start),
                    len: self.calculate("beyond", end, start),
                })
            }
            _ => None,
        }
    }

    /// `member` is the sequence of sequences and the index, if `expr` is spelt so.
    fn root(
        &mut self,
        expr: &'e Expr<'e>,
        member: Option<(&'e Expr<'e>, &'e Expr<'e>)>,
    ) -> Option<Slice> {
        let whole = member.map_or(expr, |member| member.0);
        let (variable, is_constant) = match whole.node {
            _ if let Some(variable) = self.outside_variable(whole) => (variable, false),
            Node::Variable(variable)
                if expr.kind.element() == Some(Kind::Float) && self.is_fixed(whole, variable) =>
            {
                (variable, true)
            }
            _ => return None,
        };
        // General code is quicker for members that may well be short.
        let is_unfit = |(_, index): (_, &Expr)| {
            self.emitter.variables[variable].has_arrays || self.level_of(&index.uses.names) > 0
        };
        if member.is_some_and(is_unfit) {
            return None;
        }
        let is_same = |root: &Root| root.variable == variable && root.expr.is_spelt_like(expr);
        if let Some(root) = self.plan.roots.iter().position(is_same) {
            return Some(Slice { root, start: self.zero(), len: self.plan.roots[root].len });
        }
        let is_spelt = expr.kind.element() == Some(Kind::Float);
        if !is_spelt {
            self.presume_at(
                0,
                Presumption::Of(
                    whole,
                    if member.is_some() { "has_members" } else { "has_numbers" },
                ),
            )?;
        }
        let items = |sequence: &dyn ToTokens| {
            if is_spelt { quote!((&#sequence[..])) } else { presumed("items", &sequence) }
        };
        let (mut floats, mut own) = (items(whole.source), None);
        if let Some((_, index)) = member {
            let (index, inner) = (
                self.integer(index).and_then(|id| self.spelt_out(id))?,
                items(&quote!((*__member))),
            );
            own = Some(Member { whole, members: floats.clone(), index: index.clone() });
            floats = quote!(<[_]>::get(#floats, #index).map_or(&[][..], |__member| #inner));
        }
        let len = self.define_at(0, Op::Integer(quote!(#floats.len())), false);
        let (declared, later) = self.emitter.variables.split_at(variable + 1);
        let is_shadowed = later.iter().any(|other| other.name == declared[variable].name);
        self.plan.roots.push(Root {
            variable,
            field: if let Node::Field(_, field) = whole.node { Some(field) } else { None },
            expr,
            member: own,
            floats,
            len,
            is_written: false,
            is_unborrowable: is_field(whole) && is_shadowed,
            is_copied: false,
            is_constant,
            live: self.emitter.live_of(variable),
        });
        Some(Slice { root: self.plan.roots.len() - 1, start: self.zero(), len })
    }

    /// The code of an integer from before the nest, which needs none of the kernel's variables.
    fn spelt_out(&self, id: Id) -> Option<TokenStream> {
        match &self.plan.nodes[id].op {
            _ if self.plan.nodes[id].level > 0 => None,
            Op::Count(code) | Op::Integer(code) => Some(code.clone()),
            Op::Calculate(method, left, right) => {
                let (method, left, right) =
                    (format_ident!("{method}"), self.spelt_out(*left)?, self.spelt_out(*right)?);
                Some(quote!(__rt::position::#method(#left, #right)))
            }
            _ => None,
        }
    }

    /// A slice that a variable or an iterator holds on to, as a value of this kind.
    pub fn held(&mut self, expr: &'e Expr<'e>, kind: &Kind) -> Option<Slice> {
        let slice = self.slice(expr)?;
        let root = &mut self.plan.roots[slice.root];
        root.is_unborrowable |= !matches!(kind, Kind::Shared(_));
        root.is_copied |= matches!(kind, Kind::Sequence(_));
        Some(slice)
    }

    pub fn element(&mut self, sequence: &'e Expr<'e>, index: &'e Expr<'e>) -> Option<Access> {
        let slice = self.slice(sequence)?;
        let index = match (&index.node, &index.kind) {
            // Of all that a root may be, only a matrix takes a pair.
            (Node::List(pair, _), Kind::Tuple(_))
                if let [row, column] = pair.as_slice()
                    && self.plan.is_presumed
                    && sequence.kind.element().is_none() =>
            {
                let root = &self.plan.roots[slice.root];
                let (is_whole, height) = (
                    root.member.is_none() && root.expr.is_spelt_like(sequence),
                    presumed("height", root.expr.source),
                );
                let height = is_whole.then(|| self.fixed(Op::Integer(height)))?;
                let (row, column) = (self.integer(row)?, self.integer(column)?);
                let start = self.calculate("times", column, height);
                self.calculate("plus", start, row)
            }
            _ => self.integer(index)?,
        };
        Some(self.access(slice, index))
    }

    pub fn access(&mut self, slice: Slice, index: Id) -> Access {
        let (root, index) = (slice.root, self.calculate("plus", slice.start, index));
        let window = self.unit_stride(index).map(|(turn, start)| {
            let window = Window { root, start, turn };
            self.plan.windows.iter().position(|known| *known == window).unwrap_or_else(|| {
                self.plan.windows.push(window);
                self.plan.windows.len() - 1
            })
        });
        Access { root, index, window }
    }

    /// Writes an index as a loop's turn plus something that the loop does not change.
    fn unit_stride(&mut self, index: Id) -> Option<(Id, Id)> {
        let level = self.plan.nodes[index].level;
        let is_outer = |this: &Self, id: Id| this.plan.nodes[id].level < level;
        let (method, varying, fixed) = match self.plan.nodes[index].op {
            Op::Turn => return Some((index, self.zero())),
            Op::Calculate(method @ ("plus" | "minus"), left, right) if is_outer(self, right) => {
                (method, left, right)
            }
            Op::Calculate("plus", left, right) if is_outer(self, left) => ("plus", right, left),
            _ => return None,
        };
        let (turn, start) = self.unit_stride(varying)?;
        Some((turn, self.calculate(method, start, fixed)))
    }

    pub fn zero(&mut self) -> Id {
        self.count(quote!(0))
    }
}

fn method_of(operator: &str) -> Option<&'static str> {
    [("Add", "plus"), ("Sub", "minus"), ("Mul", "times"), ("Div", "over")]
        .into_iter()
        .find(|entry| entry.0 == operator)
        .map(|entry| entry.1)
}

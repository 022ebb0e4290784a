//! The integers of a kernel: which elements it visits, in a form that the backward sweep can redo.

use super::plan::{Access, Id, Member, Op, Root, Window};
use super::recognise::{Local, Recogniser, Slice};
use crate::kind::Kind;
use crate::tree::{self, Expr, Node, Var};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// What an iterator gives, turn by turn.
pub enum Items {
    /// The integers from this one on.
    Counting(Id),
    Elements(Slice),
    Pair(Box<Items>, Box<Items>),
    Inactive,
}

impl Items {
    /// Whether they are those of a range, perhaps enumerated.
    fn counts(&self) -> bool {
        match self {
            Items::Counting(_) => true,
            Items::Pair(left, right) => left.counts() && right.counts(),
            _ => false,
        }
    }
}

pub struct Course {
    pub items: Items,
    /// `None` if only the iterator knows.
    pub len: Option<Id>,
}

/// Whether it can be evaluated twice.
pub fn is_pure(expr: &Expr) -> bool {
    !tree::any(expr, &|part| match &part.node {
        Node::Constant
        | Node::Variable(_)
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

fn is_temporary(expr: &Expr) -> bool {
    match &expr.node {
        Node::Borrow { place: base, .. }
        | Node::Field(base, _)
        | Node::Index(base, _)
        | Node::Deref(base) => is_temporary(base),
        node => !matches!(node, Node::Variable(_)),
    }
}

/// The ends of a range that has no `=`.
fn ends<'e>(range: &'e Expr<'e>) -> Option<(Option<&'e Expr<'e>>, Option<&'e Expr<'e>>)> {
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
    fn count(&mut self, count: impl ToTokens) -> Id {
        let count = count.into_token_stream();
        let is_same =
            |op: &Op| matches!(op, Op::Count(known) if known.to_string() == count.to_string());
        self.plan
            .nodes
            .iter()
            .position(|node| is_same(&node.op))
            .unwrap_or_else(|| self.define_at(0, Op::Count(count), false))
    }

    fn is_zero(&self, id: Id) -> bool {
        matches!(&self.plan.nodes[id].op, Op::Count(count) if count.to_string() == "0")
    }

    /// Whether it cannot be negative.
    fn is_length(&self, id: Id) -> bool {
        matches!(self.plan.nodes[id].op, Op::Turn)
            || self.plan.roots.iter().any(|root| root.len == id)
    }

    pub fn calculate(&mut self, method: &'static str, left: Id, right: Id) -> Id {
        match method {
            "plus" if self.is_zero(left) => return right,
            "plus" | "minus" if self.is_zero(right) => return left,
            "beyond" if self.is_zero(right) && self.is_length(left) => return left,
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
                    && let Some(slice) = self.slice(&method.receiver)
                {
                    return Some(slice.len);
                }
                true
            }
            Node::Constant | Node::Variable(_) => true,
            _ => false,
        };
        if expr.kind != Kind::Integer && !matches!(expr.node, Node::Constant) {
            return None;
        }
        let level =
            if is_anywhere { self.level_of(&expr.uses.names) } else { self.levels.len() - 1 };
        let id = self.define_at(level, Op::Integer(quote!(__rt::position::of(#source))), false);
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
        if expr.kind.element() != Some(Kind::Float) {
            return None;
        }
        match &expr.node {
            Node::Borrow { place: inner, .. } | Node::Deref(inner) => self.slice(inner),
            Node::Variable(variable) => match self.locals.get(variable) {
                Some(Local::Slice(slice)) => Some(*slice),
                None => {
                    let slice = self.root(expr, *variable, None)?;
                    self.locals.insert(*variable, Local::Slice(slice));
                    Some(slice)
                }
                _ => None,
            },
            Node::Index(whole, index) if whole.kind.element() != Some(Kind::Float) => {
                self.member(expr, whole, index)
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

    fn root(
        &mut self,
        expr: &'e Expr<'e>,
        variable: Var,
        member: Option<Member<'e>>,
    ) -> Option<Slice> {
        let is_constant = !self.emitter.states.contains_key(&variable);
        if is_constant
            && !self.is_fixed(member.as_ref().map_or(expr, |member| member.whole), variable)
        {
            return None;
        }
        let floats =
            member.as_ref().map_or(expr.source.to_token_stream(), |Member { whole, index }| {
                let whole = whole.source;
                quote!(<[_]>::get(&#whole[..], #index).map_or(&[][..], |__member| &__member[..]))
            });
        let len = self.define_at(0, Op::Integer(quote!(#floats.len())), false);
        self.plan.roots.push(Root {
            variable,
            expr,
            member,
            floats,
            len,
            is_written: false,
            is_taken: false,
            is_copied: false,
            is_constant,
            live: self.emitter.live_of(variable),
        });
        Some(Slice { root: self.plan.roots.len() - 1, start: self.zero(), len })
    }

    /// `whole[index]`, if it is the same sequence throughout the nest.
    fn member(
        &mut self,
        expr: &'e Expr<'e>,
        whole: &'e Expr<'e>,
        index: &'e Expr<'e>,
    ) -> Option<Slice> {
        let Node::Variable(variable) = whole.node else { return None };
        let declared = &self.emitter.variables[variable];
        let is_inside =
            variable >= self.levels.get(1).map_or(Var::MAX, |level| level.first_variable);
        // General code is quicker for rows that may well be short.
        if is_inside || declared.has_arrays || self.level_of(&index.uses.names) > 0 {
            return None;
        }
        let text = |expr: &Expr| expr.source.to_token_stream().to_string();
        let is_same = |root: &Root| root.variable == variable && text(root.expr) == text(expr);
        if let Some(root) = self.plan.roots.iter().position(is_same) {
            return Some(Slice { root, start: self.zero(), len: self.plan.roots[root].len });
        }
        let index = self.integer(index).and_then(|id| self.spelt_out(id))?;
        self.root(expr, variable, Some(Member { whole, index }))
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
        root.is_taken |= !matches!(kind, Kind::Shared(_));
        root.is_copied |= matches!(kind, Kind::Sequence(_));
        Some(slice)
    }

    pub fn element(&mut self, sequence: &'e Expr<'e>, index: &'e Expr<'e>) -> Option<Access> {
        let (slice, index) = (self.slice(sequence)?, self.integer(index)?);
        Some(self.access(slice, index))
    }

    fn access(&mut self, slice: Slice, index: Id) -> Access {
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

    pub fn course(&mut self, iterable: &'e Expr<'e>) -> Option<Course> {
        if let Some((Some(start), Some(end))) =
            ends(iterable).filter(|_| !self.emitter.is_active(iterable))
        {
            let (start, end) = (self.integer(start)?, self.integer(end));
            // A start such as `usize::MAX`, which stands for none, would count as negative.
            let is_small =
                self.is_length(start) || !matches!(self.plan.nodes[start].op, Op::Integer(_));
            return Some(Course {
                items: Items::Counting(start),
                len: end.filter(|_| is_small).map(|end| self.calculate("beyond", end, start)),
            });
        }
        let Node::Method(method) = &iterable.node else {
            return self.elements(iterable, &iterable.kind);
        };
        let pair = |left, right| Items::Pair(Box::new(left), Box::new(right));
        match (method.name.to_string().as_str(), method.arguments.as_slice()) {
            (name @ ("iter" | "iter_mut"), []) => {
                self.elements(&method.receiver, &Kind::Unknown.borrowed(name == "iter_mut"))
            }
            _ if !matches!(method.receiver.kind, Kind::Iterator(_)) => None,
            ("copied" | "cloned", []) => self.course(&method.receiver),
            ("enumerate", []) => {
                let inner = self.course(&method.receiver)?;
                Some(Course { items: pair(Items::Counting(self.zero()), inner.items), ..inner })
            }
            ("zip", [other]) => {
                let (left, right) = (self.course(&method.receiver)?, self.course(other)?);
                // An end such as `usize::MAX`, which stands for no limit, would count as negative.
                let lens = left
                    .len
                    .zip(right.len)
                    .filter(|_| !left.items.counts() && !right.items.counts());
                let len = lens.map(|(left, right)| self.calculate("least", left, right));
                Some(Course { items: pair(left.items, right.items), len })
            }
            _ => None,
        }
    }

    fn elements(&mut self, sequence: &'e Expr<'e>, held_as: &Kind) -> Option<Course> {
        let is_active = self.emitter.is_active(sequence);
        let slice =
            (is_active || self.levels.len() > 1).then(|| self.held(sequence, held_as)).flatten();
        match slice {
            Some(slice) => Some(Course { items: Items::Elements(slice), len: Some(slice.len) }),
            // The iterator gets a `let` of its own, which a temporary would not outlast.
            None if is_active || is_temporary(sequence) => None,
            None => sequence.kind.element().map(|_| Course { items: Items::Inactive, len: None }),
        }
    }

    pub fn item(&mut self, items: &Items, turn: Id) -> Local {
        match items {
            Items::Counting(start) => Local::Integer(self.calculate("plus", *start, turn)),
            Items::Elements(slice) => Local::Element(self.access(*slice, turn)),
            Items::Pair(left, right) => {
                Local::Tuple(vec![self.item(left, turn), self.item(right, turn)])
            }
            Items::Inactive => Local::Inactive,
        }
    }
}

fn method_of(operator: &str) -> Option<&'static str> {
    [("Add", "plus"), ("Sub", "minus"), ("Mul", "times"), ("Div", "over")]
        .into_iter()
        .find(|entry| entry.0 == operator)
        .map(|entry| entry.1)
}

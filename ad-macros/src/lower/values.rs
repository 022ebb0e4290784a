//! Places, operators, assignments and literals.

use super::{Lowering, Position, bare, uses_of};
use crate::doubts::{Claim, Holder};
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{Arithmetic, Expr, Node, Shape, Template, Uses, Var, Vars};
use crate::vocabulary::{FLOAT_TYPES, among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{BinOp, Expr as E, ExprBinary, ExprCast, ExprPath, ExprStruct, Lit, Member, Type, UnOp};

impl<'a> Lowering<'a> {
    pub(super) fn positioned(&mut self, source: &'a E, position: Position) -> Expr<'a> {
        match bare(source) {
            E::Lit(literal) => self.constant(source, literal_kind(&literal.lit)),
            E::Const(_) => self.constant(source, Kind::Unknown),
            E::Path(path) => self.path(source, path),
            E::Field(field) => {
                let base = self.child(&field.base);
                let kind = match (base.kind.peeled(), &field.member) {
                    (Kind::Tuple(parts), Member::Unnamed(at)) => {
                        parts.get(at.index as usize).cloned()
                    }
                    _ => None,
                };
                let uses = base.uses.clone();
                self.finish(
                    source,
                    field.member.span(),
                    Node::Field(base, &field.member),
                    kind.unwrap_or_default(),
                    uses,
                )
            }
            E::Index(access) => self.index(source, access),
            E::Reference(borrow) => self.borrow(source, borrow, position),
            E::Unary(unary) => self.unary(source, unary),
            E::Binary(binary) => self.binary(source, binary),
            E::Assign(assign) => self.assign(source, assign),
            E::Cast(cast) => self.cast(source, cast),
            E::Range(range) => self.range(source, range, false),
            E::Tuple(tuple) => {
                let parts: Vec<_> = tuple.elems.iter().map(|part| self.expr(part)).collect();
                let kind = Kind::Tuple(parts.iter().map(|part| part.kind.clone()).collect());
                self.list(
                    source,
                    tuple.paren_token.span.join(),
                    parts,
                    kind,
                    Rc::new(|parts| quote!((#(#parts,)*))),
                )
            }
            E::Array(array) => self.sequence(source, array, Rc::new(|parts| quote!([#(#parts),*]))),
            E::Repeat(repeat) => {
                let len = repeat.len.to_token_stream();
                self.repeat(
                    source,
                    repeat,
                    Rc::new(move |parts| {
                        let item = &parts[0];
                        quote!([#item; #len])
                    }),
                )
            }
            E::Struct(literal) => self.struct_literal(source, literal, &position),
            E::Call(call) => self.call(source, call, position),
            E::MethodCall(call) => self.method_call(source, call, position),
            E::Closure(closure) => self.closure(source, closure, &position, &Default::default()),
            E::Macro(invocation) => self.invocation(source, &invocation.mac, position),
            E::Block(block) => {
                self.block(source, &block.block, block.label.as_ref(), false, position)
            }
            E::Unsafe(block) => self.block(source, &block.block, None, true, position),
            E::If(branch) => self.branch(source, branch, position),
            E::Match(choice) => self.choice(source, choice, &position),
            E::While(_) | E::Loop(_) | E::ForLoop(_) => self.repetition(source),
            E::Break(_) | E::Continue(_) | E::Return(_) | E::Try(_) => self.exit(source),
            E::Let(_) => {
                self.refuse(source.span(), "`let` must be a statement or part of a condition");
                self.unsupported(source, "`let`")
            }
            E::RawAddr(_) => self.unsupported(source, "a raw pointer"),
            E::Async(_) | E::Await(_) => self.unsupported(source, "`async` code"),
            _ => self.unsupported(source, "this kind of expression"),
        }
    }

    pub(super) fn unsupported(&mut self, source: &'a E, what: &str) -> Expr<'a> {
        let names = self.named_in(source.to_token_stream());
        let is_writable = |variable: &Var| {
            let variable = &self.variables[*variable];
            variable.is_writable() || variable.kind.lends_inert()
        };
        let exposed = names.iter().copied().filter(is_writable).collect();
        self.connect(&names, &exposed);
        let uses = Uses { flows: names.clone(), exposed, names, ..Uses::default() };
        self.finish(source, source.span(), Node::Unsupported(what.to_owned()), Kind::Unknown, uses)
    }

    pub(super) fn observe(
        &self,
        source: &'a E,
        span: Span,
        operands: Vec<Expr<'a>>,
        kind: Kind,
        template: Template,
    ) -> Expr<'a> {
        let mut uses = Uses::default();
        operands.iter().for_each(|operand| uses.add_effects(&operand.uses));
        self.finish(source, span, Node::Observe(operands, template), kind, uses)
    }

    fn path(&mut self, source: &'a E, path: &ExprPath) -> Expr<'a> {
        if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none()) {
            if let Some(variable) = self.resolve(name) {
                return self.variable(source, name, variable);
            }
            if self.context.constants.contains(name) {
                return self.constant(source, Kind::Integer);
            }
        }
        let names: Vec<_> =
            path.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let is_float = match names.as_slice() {
            [.., float, consts, _] if consts == "consts" => FLOAT_TYPES.contains(&float.as_str()),
            [float, name] => {
                FLOAT_TYPES.contains(&float.as_str())
                    && among("MAX MIN INFINITY NEG_INFINITY EPSILON NAN", name)
            }
            _ => false,
        };
        self.constant(source, if is_float { Kind::Float } else { Kind::Unknown })
    }

    fn index(&mut self, source: &'a E, access: &'a syn::ExprIndex) -> Expr<'a> {
        let (base, index) = (self.child(&access.expr), self.counter(&access.index));
        let kind = match (base.kind.element(), &index.kind) {
            (Some(element), Kind::Iterator(_)) => element.sequence(),
            (Some(element), Kind::Integer) => element,
            (Some(element), _) if matches!(index.node, Node::Arithmetic(..)) => element,
            _ => Kind::Unknown,
        };
        let mut uses = base.uses.clone();
        uses.add_effects(&index.uses);
        self.finish(source, access.bracket_token.span.join(), Node::Index(base, index), kind, uses)
    }

    fn borrow(
        &mut self,
        source: &'a E,
        borrow: &'a syn::ExprReference,
        position: Position,
    ) -> Expr<'a> {
        let place = Box::new(
            self.positioned(&borrow.expr, Position { expected: Kind::Unknown, ..position }),
        );
        let (is_exclusive, mut uses) = (borrow.mutability.is_some(), place.uses.clone());
        let mut kind = place.kind.clone().borrowed(is_exclusive);
        if is_exclusive {
            let reached = self.open(&place);
            if let Node::Variable(variable) = place.node {
                let variable = &mut self.variables[variable];
                (variable.is_opened, variable.is_borrowed) = (true, true);
            }
            uses.lends.extend(&reached);
            uses.writes.extend(reached);
        } else if place.kind == Kind::Closure {
            // Whoever calls it through the reference activates its parameters.
            kind = Kind::Closure;
        }
        self.finish(source, borrow.and_token.span, Node::Borrow { place, is_exclusive }, kind, uses)
    }

    fn unary(&mut self, source: &'a E, unary: &'a syn::ExprUnary) -> Expr<'a> {
        let (operand, span) = (self.expr(&unary.expr), unary.op.span());
        let name = match unary.op {
            UnOp::Neg(_) => "Neg",
            UnOp::Not(_) => "Not",
            _ => {
                let (kind, uses) = (operand.kind.pointee(), operand.uses.clone());
                return self.finish(source, span, Node::Deref(Box::new(operand)), kind, uses);
            }
        };
        self.arithmetic(
            source,
            Arithmetic { name, token: unary.op.to_token_stream() },
            operand,
            None,
        )
    }

    fn binary(&mut self, source: &'a E, binary: &'a ExprBinary) -> Expr<'a> {
        let ExprBinary { left, op, right, .. } = binary;
        let token = op.to_token_stream();
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let meaning = if let BinOp::And(_) = op {
                quote!(if (#left) { (#right) } else { false })
            } else {
                quote!(if (#left) { true } else { (#right) })
            };
            let mut lowered = self.desugared(source, meaning, Position::default());
            lowered.uses.flows.clear();
            return Expr { kind: Kind::Inert, ..lowered };
        }
        let operands = |this: &mut Self| (this.expr(left), this.expr(right));
        let is_comparison = trait_of(op).is_none();
        let (left, right) = if is_comparison { self.deciding(operands) } else { operands(self) };
        if is_comparison && !left.kind.is_inert() && !right.kind.is_inert() {
            self.doubt(op.span(), &left.uses.flows | &right.uses.flows, Claim::Untied);
        }
        match trait_of(op) {
            Some((name, false)) => {
                self.arithmetic(source, Arithmetic { name, token }, left, Some(right))
            }
            Some((name, true)) => {
                self.store(source, op.span(), left, Some(Arithmetic { name, token }), right)
            }
            None => self.observe(
                source,
                op.span(),
                vec![left, right],
                Kind::Inert,
                Rc::new(move |operands| {
                    let (left, right) = (&operands[0], &operands[1]);
                    quote!(((#left) #token (#right)))
                }),
            ),
        }
    }

    fn arithmetic(
        &mut self,
        source: &'a E,
        operator: Arithmetic,
        left: Expr<'a>,
        right: Option<Expr<'a>>,
    ) -> Expr<'a> {
        let operands = || [&left].into_iter().chain(&right);
        let kind = if operands().all(|operand| operand.kind.is_float_operand()) {
            Kind::Float
        } else if operands().all(|operand| *operand.kind.peeled() == Kind::Integer) {
            Kind::Integer
        } else {
            Kind::Unknown
        };
        let uses = self.consuming(&Vec::from_iter(operands()));
        for operand in
            operands().filter(|operand| operand.kind == Kind::Unknown && operand.is_path())
        {
            if let Some(holder) =
                Holder::of(operand).filter(|holder| self.is_parameter(holder.root))
            {
                self.doubt(operator.token.span(), uses.flows.clone(), Claim::Spares(holder));
            }
        }
        self.finish(
            source,
            operator.token.span(),
            Node::Arithmetic(operator, Box::new(left), right.map(Box::new)),
            kind,
            uses,
        )
    }

    fn assign(&mut self, source: &'a E, assign: &'a syn::ExprAssign) -> Expr<'a> {
        if let E::Tuple(_) | E::Array(_) | E::Call(_) | E::Struct(_) | E::Infer(_) =
            bare(&assign.left)
        {
            let mut stores = TokenStream::new();
            let (pattern, value) = (self.destructure(&assign.left, &mut stores), &assign.right);
            return self.desugared(
                source,
                code!(assign.eq_token.span => { let #pattern = #value; #stores }),
                Position::default(),
            );
        }
        let (place, value) = (self.expr(&assign.left), self.expr(&assign.right));
        self.store(source, assign.eq_token.span, place, None, value)
    }

    /// The pattern of a destructuring assignment. `stores` gets one assignment for each place.
    fn destructure(&mut self, target: &E, stores: &mut TokenStream) -> TokenStream {
        let mut all = |parts: Vec<&E>| {
            parts.into_iter().map(|part| self.destructure(part, stores)).collect::<Vec<_>>()
        };
        match bare(target) {
            E::Infer(_) | E::Range(_) => target.to_token_stream(),
            E::Tuple(tuple) => {
                let parts = all(tuple.elems.iter().collect());
                quote!((#(#parts,)*))
            }
            E::Array(array) => {
                let parts = all(array.elems.iter().collect());
                quote!([#(#parts),*])
            }
            E::Call(call) => {
                let (path, parts) = (&call.func, all(call.args.iter().collect()));
                quote!(#path(#(#parts),*))
            }
            E::Struct(ExprStruct { path, fields, .. }) => {
                let (members, parts) = (
                    fields.iter().map(|field| &field.member),
                    all(fields.iter().map(|field| &field.expr).collect()),
                );
                quote!(#path { #(#members: #parts,)* .. })
            }
            _ => {
                let name = self.fresh_name(target.span());
                stores.extend(code!(target.span() => #target = #name;));
                quote!(#name)
            }
        }
    }

    pub(super) fn store(
        &mut self,
        source: &'a E,
        span: Span,
        mut place: Expr<'a>,
        operator: Option<Arithmetic>,
        mut value: Expr<'a>,
    ) -> Expr<'a> {
        let targets = match place.node {
            Node::Variable(variable) => [variable].into(),
            _ => self.open(&place),
        };
        self.connect(&value.uses.flows, &targets);
        let mut entrusted = Vars::new();
        if operator.is_none() && !value.uses.lends.is_empty() && place.kind.may_lend() {
            entrusted = &self.entrust(&targets) - &targets;
            self.note_loan(&targets, &value.uses.lends);
        }
        if operator.is_some() && place.kind != Kind::Float {
            // An overloaded `+=` borrows its place, so `z *= z` has to read the operand before that.
            place.uses.writes.extend(&targets);
        }
        if operator.is_some() {
            let held = self.held_loans(&value);
            self.connect(&(&place.uses.flows | &value.uses.flows), &held);
            value.uses.writes.extend(held);
        }
        let mut uses = Uses { lends: Default::default(), entrusted, ..uses_of([&place, &value]) };
        uses.writes.extend(targets);
        self.finish(
            source,
            span,
            Node::Assign { place: Box::new(place), operator, value: Box::new(value) },
            Kind::Unknown,
            uses,
        )
    }

    fn cast(&mut self, source: &'a E, cast: &'a ExprCast) -> Expr<'a> {
        if let Type::Ptr(_) = *cast.ty {
            return self.unsupported(source, "a raw pointer");
        } else if let (Type::FnPtr(_), E::Closure(_)) = (&*cast.ty, bare(&cast.expr)) {
            // It captures nothing, and a pointer takes no active argument.
            let span = cast.as_token.span;
            return self.finish(source, span, Node::Constant, Kind::Unknown, Uses::default());
        }
        let (operand, kind) = (self.child(&cast.expr), self.kind_of(Some(&cast.ty)));
        let uses = operand.uses.clone();
        self.finish(source, cast.as_token.span, Node::Cast(operand, &cast.ty), kind, uses)
    }

    /// An expression in a position where a range can only be one of integers.
    pub(super) fn counter(&mut self, source: &'a E) -> Box<Expr<'a>> {
        match bare(source) {
            E::Range(range) => Box::new(self.deciding(|this| this.range(source, range, true))),
            _ => self.child(source),
        }
    }

    /// A range that is only asked whether it holds a value needs no shadow.
    pub(super) fn range_contains(&mut self, source: &'a E, range: &'a E, item: &'a E) -> Expr<'a> {
        let (operands, span) = (vec![*self.counter(range), self.expr(item)], source.span());
        let template: Template = Rc::new(|operands| {
            let (range, item) = operands.split_at(1);
            quote!(#(#range)*.contains(#(#item)*))
        });
        self.observe(source, span, operands, Kind::Inert, template)
    }

    fn range(&mut self, source: &'a E, range: &'a syn::ExprRange, counts: bool) -> Expr<'a> {
        let ends: Vec<_> = range.start.iter().chain(&range.end).map(|end| self.expr(end)).collect();
        let (starts, limits) = (usize::from(range.start.is_some()), range.limits.to_token_stream());
        let template: Template = Rc::new(move |ends| {
            let (start, end) = ends.split_at(starts);
            quote!((#((#start))* #limits #((#end))*))
        });
        if counts || ends.is_empty() || ends.iter().any(|end| end.kind == Kind::Integer) {
            let span = range.limits.span();
            return self.observe(source, span, ends, Kind::Integer.iterator(), template);
        }
        let uses = uses_of(&ends);
        let has_floats = ends.iter().any(|end| end.kind == Kind::Float);
        let kind = if has_floats { Kind::Unknown } else { Kind::Unknown.iterator() };
        self.finish(source, range.limits.span(), Node::Range(ends, template), kind, uses)
    }

    pub(super) fn list(
        &self,
        source: &'a E,
        span: Span,
        parts: Vec<Expr<'a>>,
        kind: Kind,
        template: Template,
    ) -> Expr<'a> {
        let uses = uses_of(&parts);
        self.finish(source, span, Node::List(parts, template), kind, uses)
    }

    pub(super) fn sequence(
        &mut self,
        source: &'a E,
        array: &'a syn::ExprArray,
        template: Template,
    ) -> Expr<'a> {
        let parts: Vec<_> = array.elems.iter().map(|part| self.expr(part)).collect();
        let kind = common_kind(parts.iter().map(|part| &part.kind)).sequence();
        self.list(source, array.bracket_token.span.join(), parts, kind, template)
    }

    pub(super) fn repeat(
        &mut self,
        source: &'a E,
        repeat: &'a syn::ExprRepeat,
        template: Template,
    ) -> Expr<'a> {
        let (item, len) = (self.child(&repeat.expr), self.child(&repeat.len));
        let (kind, mut uses) = (item.kind.clone().sequence(), item.uses.clone());
        uses.add_effects(&len.uses);
        self.finish(source, repeat.semi_token.span, Node::Repeat(item, len, template), kind, uses)
    }

    fn struct_literal(
        &mut self,
        source: &'a E,
        literal: &'a ExprStruct,
        position: &Position,
    ) -> Expr<'a> {
        let is_error = position.is_error;
        let fields = literal.fields.iter().map(|field| {
            (
                field.member.clone(),
                self.positioned(&field.expr, Position { is_error, ..Position::default() }),
            )
        });
        let fields: Vec<_> = fields.collect();
        let base = literal.rest.as_ref().map(|base| self.child(base));
        let uses = uses_of(fields.iter().map(|field| &field.1).chain(base.as_deref()));
        self.finish(
            source,
            literal.path.span(),
            Node::Build { shape: Shape::Named(literal), fields, base, is_error },
            Kind::Unknown,
            uses,
        )
    }
}

/// The kind of values that are coerced to one type.
pub fn common_kind<'k>(kinds: impl Iterator<Item = &'k Kind> + Clone) -> Kind {
    let first = kinds.clone().next().cloned().unwrap_or_default();
    let is_same = kinds.clone().all(|kind| *kind == first) && first != Kind::Closure;
    let number = kinds.into_iter().find(|kind| matches!(kind, Kind::Float | Kind::Integer));
    number.cloned().unwrap_or(if is_same { first } else { Kind::Unknown })
}

fn literal_kind(literal: &Lit) -> Kind {
    match literal {
        Lit::Float(_) => Kind::Float,
        Lit::Int(number) if FLOAT_TYPES.contains(&number.suffix()) => Kind::Float,
        Lit::Int(_) => Kind::Integer,
        _ => Kind::Inert,
    }
}

/// The operator's trait, and whether it assigns. Comparisons have none.
fn trait_of(operator: &BinOp) -> Option<(&'static str, bool)> {
    macro_rules! table {
        ($($name:ident $assigning:ident)*) => {
            match operator {
                $(BinOp::$name(_) => Some((stringify!($name), false)),
                BinOp::$assigning(_) => Some((stringify!($name), true)),)*
                _ => None,
            }
        };
    }
    table!(Add AddAssign Sub SubAssign Mul MulAssign Div DivAssign Rem RemAssign BitAnd BitAndAssign
        BitOr BitOrAssign BitXor BitXorAssign Shl ShlAssign Shr ShrAssign)
}

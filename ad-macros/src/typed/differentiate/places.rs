//! Places: variables, fields, items and what pointers point to.

use super::values::{bare, integer};
use super::{Differentiator, State, Value};
use crate::names::code;
use crate::tree::{Expr, Node, Var};
use crate::typed::names::{hash, member_key, shadow};
use crate::typed::steps::{Register, Selector, Step, Writes};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};

/// A place whose operands have been evaluated, so that its code may be used twice.
pub struct Place {
    pub code: TokenStream,
    root: Option<Register>,
    path: Vec<Selector>,
    /// Whether the root points to the variable's slot.
    is_homed: bool,
    span: Span,
}

/// The parts that have been opened for writing: whole, selector and part.
pub type Opened = Vec<(Register, String, Register)>;

/// The key of a field. A pattern or a literal names its `variant`.
pub fn member(variant: Option<&str>, name: &Literal) -> TokenStream {
    let variant = variant.map_or(Literal::u64_unsuffixed(0), hash);
    quote!(__ty::At { position: __ty::Member::<#variant, #name>, len: 0 })
}

fn pointee() -> Selector {
    Selector::Key(quote!(__ty::Pointee))
}

fn is_pointee(selector: &Selector) -> bool {
    matches!(selector, Selector::Key(key) if key.to_string() == quote!(__ty::Pointee).to_string())
}

impl Place {
    /// Fields and items are found through pointers anyway.
    fn then(mut self, selector: Selector, code: TokenStream, span: Span) -> Place {
        if !is_pointee(&selector) {
            self.path.pop_if(|last| is_pointee(last));
        }
        self.path.push(selector);
        Place { code, span, ..self }
    }

    pub fn is_constant(&self) -> bool {
        self.root.is_none()
    }
}

impl Differentiator<'_> {
    pub(super) fn place(&mut self, expr: &Expr, is_written: bool) -> Place {
        let span = expr.span;
        match &expr.node {
            Node::Variable(variable) => {
                let state = self.states.get(variable);
                let (root, is_homed) =
                    (state.map(|state| state.register), state.is_some_and(|state| state.is_homed));
                let name = bare(expr.source);
                let is_target = state.is_some_and(|state| state.is_target);
                let code = if is_target { code!(span => (&*#name)) } else { quote!(#name) };
                Place { code, root, path: Vec::from_iter(is_homed.then(pointee)), is_homed, span }
            }
            Node::Field(base, name) => {
                let base = self.base(base, is_written);
                let (whole, key) = (&base.code, member(None, &member_key(name)));
                let code = quote!(#whole.#name);
                base.then(Selector::Key(key), code, span)
            }
            Node::Deref(base) if self.is_target(base) => self.base(base, is_written),
            Node::Deref(base) => {
                let base = self.place(base, is_written);
                let pointer = &base.code;
                let code = code!(span => (*#pointer));
                base.then(pointee(), code, span)
            }
            Node::Index(base, index) => self.indexed(base, index, is_written, span),
            _ => {
                self.is_lending = is_written;
                let value = self.value(expr);
                self.is_lending = false;
                let is_literal = matches!(expr.node, Node::Constant);
                let Value { code, register } =
                    if is_literal { value } else { self.repeatable(value, span) };
                Place { code, root: register, path: Vec::new(), is_homed: false, span }
            }
        }
    }

    /// Whether it is a `&mut` variable that has its target's shadow.
    pub(super) fn is_target(&self, expr: &Expr) -> bool {
        matches!(expr.node, Node::Variable(variable)
            if self.states.get(&variable).is_some_and(|state| state.is_target))
    }

    /// A place from which auto-deref starts.
    pub(super) fn base(&mut self, expr: &Expr, is_written: bool) -> Place {
        let (place, name) = (self.place(expr, is_written), bare(expr.source));
        if matches!(expr.node, Node::Variable(_)) && expr.kind.is_exclusive() {
            let code = code!(expr.span => (*#name));
            return if self.is_target(expr) {
                Place { code, ..place }
            } else {
                place.then(pointee(), code, expr.span)
            };
        }
        place
    }

    fn indexed(&mut self, base: &Expr, index: &Expr, is_written: bool, span: Span) -> Place {
        let (base, value) = (self.base(base, is_written), self.value(index));
        self.require_inactive(value.register, index.span);
        let literal = integer(index.source);
        let is_fixed = match index.node {
            Node::Variable(variable) => !self.variables[variable].is_mutable,
            _ => literal.is_some(),
        };
        let position =
            if is_fixed { value.code } else { self.bound(Value::constant(value.code), span).code };
        let position = match literal {
            Some(_) => position,
            None => code!(span => ::core::clone::Clone::clone(&#position)),
        };
        let literal = match literal.map(Literal::usize_unsuffixed) {
            Some(number) => quote!(__ty::Member::<0, #number>),
            None => quote!(__ty::Computed),
        };
        let turn = match &index.node {
            Node::Variable(variable) => self.row_numbers.get(variable).cloned(),
            _ => None,
        };
        let whole = base.code.clone();
        let code = quote!(#whole[#position]);
        base.then(Selector::Index { base: whole, index: position, literal, turn }, code, span)
    }

    pub(super) fn open(
        &mut self,
        whole: Register,
        selector: Selector,
        writes: Option<Writes>,
        span: Span,
    ) -> Register {
        let part = self.fresh();
        self.steps.push(Step::Open { part, whole, selector, writes, span });
        part
    }

    /// Reads by each of these keys of the runtime in turn.
    pub(super) fn select(&mut self, whole: Register, keys: &[&str], span: Span) -> Register {
        keys.iter().fold(whole, |whole, key| {
            let key = format_ident!("{key}");
            self.open(whole, Selector::Key(quote!(__ty::#key)), None, span)
        })
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        let follow = |root| {
            place
                .path
                .iter()
                .fold(root, |whole, selector| self.open(whole, selector.clone(), None, place.span))
        };
        Value { code: place.code.clone(), register: place.root.map(follow) }
    }

    /// Opens a place for writing. Places that are open together share the start of their paths,
    /// since closing two copies of a part would lose what was written to the first.
    pub(super) fn open_place(
        &mut self,
        place: &Place,
        writes: &Writes,
        opened: &mut Opened,
    ) -> Option<Register> {
        let mut whole = place.root?;
        for selector in &place.path {
            let name = match selector {
                Selector::Key(key) => key.to_string(),
                Selector::Index { index, .. } => index.to_string(),
            };
            let known = opened.iter().find(|entry| entry.0 == whole && entry.1 == name);
            whole = known.map(|entry| entry.2).unwrap_or_else(|| {
                let part = self.open(whole, selector.clone(), Some(writes.clone()), place.span);
                opened.push((whole, name, part));
                part
            });
        }
        Some(whole)
    }

    pub(super) fn close(&mut self, opened: Opened) {
        self.steps
            .extend(opened.into_iter().rev().map(|(whole, _, part)| Step::Close { part, whole }));
    }

    pub(super) fn borrow(&mut self, target: &Expr, is_exclusive: bool, span: Span) -> Value {
        let place = self.place(target, is_exclusive);
        let code = &place.code;
        if !is_exclusive {
            return Value { code: code!(span => (&#code)), ..self.read(&place) };
        }
        let register = match (target.is_place(), place.root) {
            (false, Some(temporary)) => Some(self.home(&place.code, temporary, span)),
            _ => self.lend(&place),
        };
        Value { code: code!(span => (&mut #code)), register }
    }

    /// The shadow of a `&mut` to the place, which may be kept.
    pub(super) fn lend(&mut self, place: &Place) -> Option<Register> {
        let (mut pointer, span) = (place.root?, place.span);
        let is_own_slot = place.is_homed && place.path.first().is_some_and(is_pointee);
        for selector in &place.path[usize::from(is_own_slot)..] {
            let key = match selector {
                Selector::Key(key) => key.clone(),
                Selector::Index { base, index, literal, .. } => {
                    let whole = shadow(pointer);
                    code!(span => __ty::key(__ty::indexer(#whole), &#base, #index, #literal))
                }
            };
            pointer = self.open(pointer, Selector::Key(quote!(__ty::Lend(#key))), None, span);
        }
        let lent = shadow(pointer);
        self.check(&code!(span => __ty::require_exclusive(#lent);), span);
        Some(pointer)
    }

    /// Moves a value's shadow to a slot, and gives the pointer to that.
    fn home(&mut self, value: &TokenStream, from: Register, span: Span) -> Register {
        let to = self.declare_like(value, &crate::kind::Kind::Unknown, true, span);
        self.steps.push(Step::Assign { to, from: Some(from), span });
        self.select(to, &["Home"], span)
    }

    /// Gives a variable that has just been bound its shadow, if it needs one.
    pub(super) fn declare_variable(&mut self, index: Var, from: Option<Register>) {
        self.unbound.remove(&index);
        let variable = &self.variables[index];
        let (name, span) = (&variable.name, variable.name.span());
        let is_own = variable.is_mutable && (from.is_some() || self.tracked.contains(&index));
        let state = if variable.kind.is_inert() {
            None
        } else if is_own {
            let is_homed = self.storage.homed.contains(&index);
            let to = self.declare_like(name, &variable.kind, is_homed, span);
            self.steps.extend(from.map(|_| Step::Assign { to, from, span }));
            self.changing.insert(to);
            let register = if is_homed { self.select(to, &["Home"], span) } else { to };
            Some(State { is_homed, ..State::of(register) })
        } else {
            from.map(|register| State::of(self.snapshot(register, span)))
        };
        match state {
            Some(state) => self.states.insert(index, state),
            None => self.states.remove(&index),
        };
    }
}

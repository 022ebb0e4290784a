//! Code without a derivative must not be able to keep a float in what it is given, or hand one back
//! in a result that looks inactive.

use super::calls::Argument;
use super::named::Capture;
use super::{Emitter, refusals};
use crate::analysis::witness::Witness;
use crate::doubts::Holder;
use crate::kind::Kind;
use crate::names::code;
use crate::tree::{self, Expr, Node, Vars};
use crate::vocabulary::{LOCKS, among};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::cell::RefCell;
use syn::Ident;

/// An operand of a type that the macro does not know.
pub struct Keeper {
    /// The `Late` of that type.
    pub ty: Ident,
    /// Whether it may be or hold a `&mut`.
    may_lend: bool,
    /// A flag that is set unless what is read from it is a constant on purpose.
    is_followed: TokenStream,
    /// Whether the body locks a field of it. No auto trait tells of a `Mutex` inside a struct.
    is_locked: bool,
}

/// The variables of which a body locks a field.
pub fn locked(body: &Expr) -> Vars {
    let found = RefCell::new(Vars::new());
    tree::any(body, &|part| {
        if let Node::Method(method) = &part.node
            && among(LOCKS, &method.name.to_string())
            && matches!(method.receiver.node, Node::Field(..))
        {
            found.borrow_mut().extend(method.receiver.root());
        }
        false
    });
    found.into_inner()
}

impl Emitter<'_> {
    pub(super) fn keeper(&mut self, ty: Ident, holder: Option<&Holder>, may_lend: bool) -> Keeper {
        let is_followed = match holder {
            Some(Holder { root, .. }) if self.skipped.contains(root) => quote!(__rt::No),
            // Inside a type with a `Tangent`, a field that lacks one is skipped.
            Some(Holder { root, is_field: true, .. }) if self.states.contains_key(root) => {
                let whole = self.type_of_variable(*root, ty.span());
                quote!(__rt::or(#ty.probe().has_tangent(), __rt::not(#whole.probe().has_tangent())))
            }
            _ => quote!(__rt::Yes),
        };
        let is_locked = holder.is_some_and(|holder| self.locked.contains(&holder.root));
        Keeper { ty, may_lend, is_followed, is_locked }
    }

    /// The keeper of an argument whose value is `code`, unless its kind rules that out.
    pub(super) fn kept_in(&mut self, argument: &Expr, code: &TokenStream) -> Option<Keeper> {
        let may_lend = !argument.uses.lends.is_empty() && argument.kind != Kind::Closure;
        (may_lend || *argument.kind.peeled() == Kind::Unknown).then(|| {
            let ty = self.type_of_value(code, argument);
            self.keeper(ty, Holder::of(argument).as_ref(), may_lend)
        })
    }

    /// In a loop the circuit may err towards active, even for an integer that a callee might have written.
    pub(super) fn unless_inert(
        &mut self,
        activity: Witness,
        Keeper { ty, .. }: &Keeper,
    ) -> Witness {
        self.circuit.gated([activity], [quote!(#ty.probe().may_carry())])
    }

    /// Whether a callee could write a float through a `&mut` in the operand.
    pub(super) fn written_through(
        &mut self,
        keeper: &Keeper,
        active: Witness,
        ruled: &TokenStream,
    ) -> Witness {
        let Keeper { ty, may_lend, is_followed, .. } = keeper;
        let handed = quote!(#ty.probe().unless(#ruled).handed());
        let gates = [
            quote!(#handed.lends()),
            quote!(__rt::or(#handed.may_keep(), #handed.hides_floats())),
            is_followed.clone(),
        ];
        self.circuit.gated(may_lend.then_some(active), gates)
    }

    /// Whether a method that takes `&mut self` could keep one of its arguments in the receiver.
    pub(super) fn given_to(&mut self, keeper: &Keeper, arguments: Witness) -> Witness {
        let Keeper { ty, is_followed, .. } = keeper;
        self.circuit.gated([arguments], [quote!(#ty.probe().may_keep()), is_followed.clone()])
    }

    /// Whether a call without a derivative could put its other operands in a cell of this one.
    pub(super) fn put_in_cell(
        &mut self,
        keeper: &Keeper,
        others: Witness,
        ruled: &TokenStream,
    ) -> Witness {
        let Keeper { ty, is_followed, is_locked, .. } = keeper;
        let target = quote!(#ty.probe().unless(#ruled).peel().peel().peel());
        let has_cell = match is_locked {
            true => quote!(__rt::not(#target.has_tangent())),
            false => quote!(#target.has_cell()),
        };
        self.circuit.gated([others], [has_cell, is_followed.clone()])
    }

    /// Refuses a struct whose own `Drop` could write through its `part`. Both are `Late`s.
    pub(super) fn refuse_destructor(
        &mut self,
        [whole, part]: [&Ident; 2],
        active: Witness,
        span: Span,
    ) {
        let part = code!(span => #part.probe().unless(__rt::not(#whole.probe().has_own_drop())));
        let lost = self.circuit.gated([active], [quote!(#part.carries()), quote!(#part.lends())]);
        self.circuit.refuse(lost, refusals::destructor(span));
    }

    /// Refuses a function pointer that an `active` call may take for a closure.
    pub(super) fn refuse_pointer(&mut self, keeper: &Keeper, active: Witness, how: &TokenStream) {
        let ty = &keeper.ty;
        let gate = quote!(#ty.probe().unless(__rt::not(#how.calls)).peel().is_pointer_on_floats());
        let lost = self.circuit.gated([active], [gate]);
        self.circuit.refuse(lost, refusals::function_pointer(ty.span()));
    }

    /// Refuses a closure from outside the operator that takes floats, unless it only decides.
    pub(super) fn refuse_outside_closure(&mut self, capture: &Capture, passed: Witness) {
        let Capture { name, ty, is_followed, .. } = capture;
        let takes = Capture::takes_floats(&quote!(#ty.probe().unless(#is_followed).peel().peel()));
        let lost = self.circuit.gated([passed], [takes]);
        self.circuit.refuse(lost, refusals::outside_closure(&name.to_string(), name.span()));
    }

    /// The same for each argument of an `active` call, unless the callee `skips` some parameter.
    pub(super) fn refuse_passed_closures(
        &mut self,
        arguments: &[Argument],
        active: Witness,
        how: &TokenStream,
        skips: &TokenStream,
    ) {
        let gates = [quote!(#how.ruled), quote!(#how.varies), quote!(__rt::not(#skips))];
        let passed = self.circuit.gated([active], gates);
        for capture in arguments.iter().filter_map(|argument| argument.capture.as_ref()) {
            self.refuse_outside_closure(capture, passed);
        }
    }

    /// The flag that has a clone of this type compared with its original.
    pub(super) fn checks_clone(
        &mut self,
        active: Witness,
        clone: &TokenStream,
        span: Span,
    ) -> TokenStream {
        let ty = self.type_of(clone, span);
        let is_checked = self.circuit.gated([active], [quote!(#ty.probe().has_floats())]);
        self.flag_of(is_checked, span)
    }
}

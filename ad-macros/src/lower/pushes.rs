//! A `Vec`'s `extend` and an `unzip` into two, as loops that push.

use super::chains::{element_of, may_be_open};
use super::inlining::tail;
use super::search::any;
use super::stages::{is_visible, last_stage};
use super::{Lowering, Position, bare};
use crate::names::code;
use crate::optimisations::Optimisation;
use crate::tree::Expr;
use crate::vocabulary::{among, float_method_arguments};
use syn::{Expr as E, ExprMethodCall, Type, UnOp};

impl<'a> Lowering<'a> {
    pub(super) fn pushing_loop(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        Optimisation::Chains.is_on().then_some(())?;
        match (call.method.to_string().as_str(), call.args.first()) {
            ("extend", Some(chain)) => self.extending_loop(source, call, chain),
            ("unzip", None) if call.turbofish.is_none() => {
                self.unzipping_loop(source, call, position)
            }
            _ => None,
        }
    }

    fn extending_loop(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        chain: &'a E,
    ) -> Option<Expr<'a>> {
        let (span, E::Path(vector)) = (call.method.span(), &*call.receiver) else { return None };
        let is_vector = self.variables[self.lookup(vector.path.get_ident()?)?].is_vector;
        (is_vector && is_owned(last_item(chain)?)).then_some(())?;
        let item = self.fresh_name(span);
        let push = code!(span => #vector.push(#item););
        let turns = self.turns(chain, (&item, None), push).statements(span);
        let check = code!(span => let _: &::std::vec::Vec<_> = &#vector;);
        Some(self.checked(source, code!(span => { #turns; }), &check))
    }

    fn unzipping_loop(
        &mut self,
        source: &'a E,
        call: &'a ExprMethodCall,
        position: &Position,
    ) -> Option<Expr<'a>> {
        let (span, chain) = (call.method.span(), &*call.receiver);
        let Type::Tuple(pair) = self.spelt(call, position)? else { return None };
        let [first_type, second_type] = Vec::from_iter(&pair.elems)[..] else { return None };
        let E::Tuple(parts) = last_item(chain)? else { return None };
        // Into a `Vec<_>`, an item can only go as it is.
        let goes_whole = |(ty, part): (&Type, &E)| {
            element_of(ty).is_some_and(|it| matches!(it, Type::Infer(_)) || is_owned(part))
        };
        pair.elems.iter().zip(&parts.elems).all(goes_whole).then_some(())?;
        let [firsts, seconds, first, second, item] = [(); 5].map(|()| self.fresh_name(span));
        let push = code!(span =>
            let (#first, #second) = #item; #firsts.push(#first); #seconds.push(#second););
        let turns = self.turns(chain, (&item, None), push).statements(span);
        let meaning = code!(span => {
            let mut #firsts: #first_type = ::std::vec::Vec::new();
            let mut #seconds: #second_type = ::std::vec::Vec::new();
            #turns
            (#firsts, #seconds)
        });
        Some(self.desugared(source, meaning, Position::default()))
    }
}

/// Whether a variable of this type, or else of this first value, is a `Vec` or a reference to one.
pub fn is_vector(ty: Option<&Type>, value: Option<&E>) -> bool {
    match (ty, value) {
        (Some(ty), _) => element_of(ty).is_some(),
        (_, Some(E::Macro(literal))) => literal.mac.path.is_ident("vec"),
        (_, Some(E::Call(call))) => matches!(&*call.func, E::Path(path)
            if matches!(Vec::from_iter(&path.path.segments)[..], [owner, name]
                if owner.ident == "Vec" && (name.ident == "new" || name.ident == "with_capacity"))),
        _ => false,
    }
}

/// What the `map` at the end of a visible chain gives.
fn last_item(chain: &E) -> Option<&E> {
    let stage = last_stage(chain).filter(|stage| stage.method == "map" && is_visible(chain))?;
    let E::Closure(closure) = bare(stage.args.first()?) else { return None };
    (!any(chain, may_be_open)).then(|| tail(&closure.body))
}

/// Whether it is no reference, whose target `extend` would copy.
fn is_owned(item: &E) -> bool {
    match bare(item) {
        E::Binary(_) | E::Struct(_) | E::Array(_) | E::Tuple(_) => true,
        E::Unary(unary) => matches!(unary.op, UnOp::Neg(_)),
        E::MethodCall(call) => {
            let name = call.method.to_string();
            // These three choose among references too.
            float_method_arguments(&name) == Some(call.args.len()) && !among("min max clamp", &name)
        }
        _ => false,
    }
}

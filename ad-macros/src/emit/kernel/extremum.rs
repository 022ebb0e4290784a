//! `best = best.max(x[i])` over a window. Only the elements that equal the result have a derivative, so
//! the loop runs as it is written, and a search then finds them.

use super::plan::{Access, Id, Item, Op, Plan, Target, Window};

pub struct Extremum {
    pub window: Window,
    pub len: Id,
    /// `max` or `min`.
    pub method: syn::Ident,
}

pub fn recognise(plan: &Plan) -> Option<Extremum> {
    let (Some(Item::Loop(body)), [root], [_]) =
        (plan.items.last(), plan.roots.as_slice(), plan.cells.as_slice())
    else {
        return None;
    };
    let mut effects =
        body.items.iter().filter(|item| matches!(item, Item::Store { .. } | Item::Loop(_)));
    let (Some(Item::Store { target: Target::Cell(_), value, .. }), None) =
        (effects.next(), effects.next())
    else {
        return None;
    };
    let Op::Method(name, operands, _) = &plan.nodes[*value].op else { return None };
    let has_calls = plan.nodes.iter().any(|node| matches!(node.op, Op::Call(..)));
    match Vec::from_iter(operands.iter().map(|&operand| &plan.nodes[operand].op)).as_slice() {
        [Op::Get(..), Op::Read(Access { window: Some(window), .. }, _)]
            if (*name == "max" || *name == "min")
                && !plan.is_presumed
                && root.member.is_none()
                && !root.is_written
                && !root.is_unborrowable
                && !root.is_constant
                && !has_calls =>
        {
            Some(Extremum { window: plan.windows[*window], len: body.len, method: (*name).clone() })
        }
        _ => None,
    }
}

//! What a method's name and its receiver's kind tell of its result, and of its closure's parameters.

use super::Lowering;
use super::by_path::casts_to_float;
use super::patterns::Origin;
use crate::kind::{Kind, type_arguments};
use crate::tree::{Expr, Method, Node};
use crate::vocabulary::*;
use std::rc::Rc;
use syn::PathArguments;

impl Lowering<'_> {
    pub(super) fn result_kind(&self, method: &Method, name: &str) -> Kind {
        if among("unwrap expect", name)
            && casts_to_float(method.receiver.source, &self.context.floats)
        {
            return Kind::Float;
        }
        let (receiver, twin) = match (&method.receiver.kind, serial_twin(name)) {
            (Kind::Iterator(item), Some("into_iter")) => return Kind::Parallel(item.clone()),
            (receiver, Some(twin)) => (receiver.clone(), twin),
            (parallel @ Kind::Parallel(_), _) if among("with_min_len with_max_len", name) => {
                return parallel.clone();
            }
            (Kind::Parallel(_), _) if among("chain fold flatten flatten_iter", name) => {
                return Kind::Parallel(Rc::new(Kind::Unknown));
            }
            (Kind::Parallel(item), _) if name == "zip_eq" => (Kind::Iterator(item.clone()), "zip"),
            (Kind::Parallel(item), _) => (Kind::Iterator(item.clone()), name),
            (receiver, None) => return self.serial_kind(receiver, method, name),
        };
        match self.serial_kind(&receiver, method, twin) {
            Kind::Iterator(item) => Kind::Parallel(item),
            other => other,
        }
    }

    fn serial_kind(&self, receiver: &Kind, method: &Method, name: &str) -> Kind {
        let first = method.arguments.first();
        // A lazy iterator whose closure has effects must stay in sight, whatever its items are.
        if method
            .arguments
            .iter()
            .any(|argument| argument.kind == Kind::Closure && !argument.uses.writes.is_empty())
        {
            return Kind::Unknown;
        }
        let pair = |left: Kind, right: Kind| Kind::Tuple(Rc::new([left, right]));
        match (receiver.peeled(), name) {
            (Kind::Float, _) if float_method_arguments(name).is_some() => Kind::Float,
            (Kind::Float, _) if among(FLOAT_PREDICATES, name) => Kind::Inert,
            (Kind::Float, "sin_cos") => pair(Kind::Float, Kind::Float),
            (Kind::Integer, _) if among(INTEGER_METHODS, name) => Kind::Integer,
            (Kind::Sequence(_), "len") | (Kind::Iterator(_), "count") => Kind::Integer,
            (Kind::Sequence(_), "is_empty") => Kind::Inert,
            (Kind::Sequence(element), "iter" | "iter_mut") => {
                Kind::clone(element).borrowed(name != "iter").iterator()
            }
            (Kind::Sequence(_), "into_iter") => receiver.item().iterator(),
            (whole @ Kind::Sequence(_), _) if among(ITERATOR_SOURCES, name) => {
                whole.clone().borrowed(name.ends_with("_mut")).iterator()
            }
            (whole @ Kind::Sequence(_), "to_vec") => whole.clone(),
            (whole @ Kind::Sequence(_), "as_slice") => whole.clone().borrowed(false),
            (whole @ Kind::Sequence(_), "split_at" | "split_at_mut") => {
                let half = whole.clone().borrowed(name != "split_at");
                pair(half.clone(), half)
            }
            (Kind::Unknown, _) if among(ITERATOR_SOURCES, name) => Kind::Unknown.iterator(),
            (whole @ Kind::Iterator(_), _) if among(SELECTORS, name) => whole.clone(),
            (Kind::Iterator(item), "copied" | "cloned") => item.pointee().iterator(),
            (Kind::Iterator(item), "enumerate") => {
                pair(Kind::Integer, Kind::clone(item)).iterator()
            }
            (Kind::Iterator(item), "zip") => {
                pair(Kind::clone(item), first.map(|other| other.kind.item()).unwrap_or_default())
                    .iterator()
            }
            (Kind::Iterator(_), "map") => match first.map(|closure| &closure.node) {
                Some(Node::Closure { function, .. }) if function.body.uses.exits.is_empty() => {
                    function.body.kind.clone().iterator()
                }
                _ => Kind::Unknown.iterator(),
            },
            (Kind::Iterator(_), "sum" | "product" | "collect") => {
                self.turbofish_kind(method.turbofish)
            }
            _ => Kind::Unknown,
        }
    }

    pub(super) fn turbofish_kind(
        &self,
        turbofish: Option<&syn::AngleBracketedGenericArguments>,
    ) -> Kind {
        let arguments =
            turbofish.cloned().map_or(PathArguments::None, PathArguments::AngleBracketed);
        self.kind_of(type_arguments(&arguments).first().copied())
    }
}

pub fn closure_parameters(receiver: &Expr, method: &str) -> Vec<Origin> {
    if !matches!(receiver.kind.peeled(), Kind::Iterator(_)) {
        return Vec::new();
    }
    let Origin { kind, parts, .. } = Origin::item_of(receiver);
    let item = Origin { parts, ..Origin::outside(kind.clone()) };
    match method {
        "map" | "for_each" | "flat_map" | "filter_map" | "any" | "all" => vec![item],
        "filter" | "take_while" | "skip_while" => vec![Origin::outside(kind.borrowed(false))],
        "fold" | "scan" => vec![Origin::outside(Kind::Unknown), item],
        _ => Vec::new(),
    }
}

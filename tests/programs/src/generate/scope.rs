//! The places that code may use at some point, which is all that the generator knows of borrowing.

use crate::syntax::{mentions, words};

/// What a place holds.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Type {
    Float,
    Int,
    /// A slice, an array or a `Vec`, of any length.
    Seq,
    /// A sequence of at least two floats.
    Long,
    /// Three floats, which are copied where a `Vec` would move.
    Array,
    /// A `Vec` that keeps at least two floats.
    Vec,
    /// A `Vec` of any length.
    Stack,
    /// A `Vec` of at least two `Type::Vec`s.
    Grid,
    Deque,
    Map,
    Option,
    Shape,
    Body,
    Pair,
    Tuple,
    Boxed,
    Fn,
    FnMut,
    /// No place, but a `break` or a `continue`.
    Exit,
    /// An exit that takes a float.
    Return,
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        Some(match name {
            "real" => Type::Float,
            "count" => Type::Int,
            "seq" => Type::Seq,
            "long" => Type::Long,
            "array" => Type::Array,
            "vec" => Type::Vec,
            "stack" => Type::Stack,
            "grid" => Type::Grid,
            "deque" => Type::Deque,
            "map" => Type::Map,
            "option" => Type::Option,
            "shape" => Type::Shape,
            "body" => Type::Body,
            "pair" => Type::Pair,
            "tuple" => Type::Tuple,
            "boxed" => Type::Boxed,
            "fn" => Type::Fn,
            "stateful" => Type::FnMut,
            "exit" => Type::Exit,
            "return" => Type::Return,
            _ => return None,
        })
    }

    pub fn serves_as(self, wanted: Type) -> bool {
        self == wanted
            || matches!(
                (self, wanted),
                (Type::Long | Type::Stack, Type::Seq)
                    | (Type::Array | Type::Vec, Type::Seq | Type::Long)
            )
    }

    /// The places inside one of this type, where `@` is the whole.
    fn parts(self) -> &'static [(&'static str, Type)] {
        match self {
            Type::Long | Type::Array | Type::Vec => &[("@[0]", Type::Float), ("@[1]", Type::Float)],
            Type::Grid => &[("@[0]", Type::Vec), ("@[1]", Type::Vec)],
            Type::Pair | Type::Tuple => &[("@.0", Type::Float), ("@.1", Type::Float)],
            Type::Boxed => &[("(*@)", Type::Float)],
            Type::Body => &[
                ("@.mass", Type::Float),
                ("@.steps", Type::Int),
                ("@.path", Type::Vec),
                ("@.spin.0", Type::Float),
                ("@.charge", Type::Option),
            ],
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub is_writable: bool,
}

impl Place {
    /// The variable that it is part of.
    pub fn root(&self) -> &str {
        words(&self.text).next().unwrap_or_default()
    }

    pub fn mentions(&self, name: &str) -> bool {
        mentions(&self.text, name)
    }

    pub fn is_exit(&self) -> bool {
        matches!(self.ty, Type::Exit | Type::Return)
    }
}

/// The oldest first.
#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<Place>,
}

impl Scope {
    pub fn add(&mut self, place: Place) {
        for &(part, ty) in place.ty.parts() {
            self.add(Place { text: part.replace('@', &place.text), ty, ..place });
        }
        self.places.push(place);
    }

    pub fn hide(&mut self, name: &str) {
        self.places.retain(|place| !place.mentions(name));
    }

    pub fn freeze(&mut self, is_frozen: impl Fn(&Place) -> bool) {
        for place in self.places.iter_mut().filter(|place| is_frozen(place)) {
            place.is_writable = false;
        }
    }

    pub fn hide_writable(&mut self) {
        let writable = self.places.iter().filter(|place| place.is_writable);
        for root in writable.map(|place| place.root().to_owned()).collect::<Vec<_>>() {
            self.hide(&root);
        }
    }
}

//! Fills in one template: chooses its places and names, and works out what each hole may see.

use super::scope::{Place, Scope, Type};
use super::template::{Binding, Entry, Piece, View, bindings, parse};
use super::{Context, Generator};

/// The choices that hold throughout a template.
#[derive(Default)]
struct Choices<'t> {
    places: Vec<(Binding<'t>, Place)>,
    names: Vec<(&'t str, String)>,
}

impl Generator {
    /// `None` if the scope lacks a place that the template needs.
    pub(super) fn fill(&mut self, template: &str, context: &Context) -> Option<String> {
        let pieces = parse(template);
        let places = self.bind(&pieces, &context.scope).ok()?;
        let text = self.write(&pieces, &mut Choices { places, names: Vec::new() }, context);
        let (item, code) = text.split_once("~~").unwrap_or(("", &text));
        self.items.push_str(item);
        Some(code.to_owned())
    }

    /// The type of a variable that the template needs and the scope lacks.
    pub(super) fn missing(&mut self, template: &str, scope: &Scope) -> Option<Type> {
        self.bind(&parse(template), scope).err()
    }

    fn bind<'t>(
        &mut self,
        pieces: &[Piece<'t>],
        scope: &Scope,
    ) -> Result<Vec<(Binding<'t>, Place)>, Type> {
        let (mut free, mut bound) = (scope.clone(), Vec::new());
        for binding in bindings(pieces) {
            let place = self.pick(&free, binding.ty, binding.is_exclusive).ok_or(binding.ty)?;
            if binding.is_exclusive {
                free.hide(place.root());
            }
            bound.push((binding, place));
        }
        Ok(bound)
    }

    /// Prefers recent places, so that what a template introduces gets used.
    pub(super) fn pick(&mut self, scope: &Scope, ty: Type, is_written: bool) -> Option<Place> {
        let fits = |place: &&Place| place.ty.serves_as(ty) && (place.is_writable || !is_written);
        let places: Vec<_> = scope.places.iter().rev().filter(fits).collect();
        let age = self.random.f64().powi(2) * places.len() as f64;
        places.get(age as usize).map(|&place| place.clone())
    }

    fn write<'t>(
        &mut self,
        pieces: &[Piece<'t>],
        choices: &mut Choices<'t>,
        context: &Context,
    ) -> String {
        let write = |piece: &Piece<'t>| match piece {
            Piece::Text(text) => (*text).to_owned(),
            Piece::Name(key) => self.name(key, choices, &context.scope),
            Piece::Place(binding) => {
                let bound = choices.places.iter().find(|(known, _)| known == binding);
                bound.expect("every place was bound").1.text.clone()
            }
            Piece::Hole(sort, view, entries) => {
                let inner = self.context_of_hole(*view, entries, choices, context);
                self.code(*sort, inner)
            }
        };
        pieces.iter().map(write).collect()
    }

    fn name<'t>(&mut self, key: &'t str, choices: &mut Choices<'t>, scope: &Scope) -> String {
        if let Some((_, name)) = choices.names.iter().find(|(known, _)| *known == key) {
            return name.clone();
        }
        let is_free = |name: &String| {
            key.len() == 1
                && !choices.places.iter().any(|(_, place)| place.mentions(name))
                && !choices.names.iter().any(|(_, taken)| taken == name)
        };
        let name = self.name_to_shadow(scope).filter(is_free).unwrap_or_else(|| self.fresh(key));
        choices.names.push((key, name.clone()));
        name
    }

    fn context_of_hole<'t>(
        &mut self,
        view: View,
        entries: &[Entry<'t>],
        choices: &mut Choices<'t>,
        outer: &Context,
    ) -> Context {
        let mut inner = outer.clone();
        let scope = &mut inner.scope;
        if view == View::Closed {
            scope.hide_writable();
        }
        choices.names.iter().for_each(|(_, name)| scope.hide(name));
        if !matches!(view, View::All | View::Kernel) {
            for (binding, place) in choices.places.iter().filter(|(_, place)| !place.is_exit()) {
                if binding.is_exclusive {
                    scope.hide(place.root());
                } else {
                    scope.freeze(|other| other.root() == place.root());
                }
            }
        }
        match view {
            View::Rest | View::All => {}
            View::Inner | View::Closed => scope.places.retain(|place| !place.is_exit()),
            View::Bare => scope.places.clear(),
            View::Kernel | View::KernelRest => {
                scope.places.retain(|place| !place.text.contains('.'));
                inner.is_kernel = true;
            }
            View::Operator => {
                scope.places.retain(|place| !place.is_exit() && place.ty != Type::Fn);
                scope.freeze(|_| true);
                inner.operators += 1;
            }
        }
        for &Entry { ref place, ty, is_writable, is_reference } in entries {
            let text = self.write(place, choices, outer);
            let text = if is_reference { format!("(*{text})") } else { text };
            inner.scope.add(Place { text, ty, is_writable });
        }
        inner
    }
}

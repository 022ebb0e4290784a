//! Which variables have to live on the tape, because a `&mut` to them outlives its expression.

use crate::tree::{Expr, Node, Program, Var, Vars};
use crate::vocabulary::{WRITERS, among};

#[derive(Default)]
pub struct Storage {
    pub homed: Vars,
    /// Those that are written in plain sight, and not by what may be a `&mut self` method.
    pub written: Vars,
}

pub fn of(program: &Program) -> Storage {
    let mut survey = Survey { program, storage: Storage::default() };
    survey.value(&program.function.body);
    survey.storage
}

/// Whether a call's name says that its result borrows its arguments mutably. Where the name is
/// wrong, the callee's signature refuses the arguments.
pub fn is_lending(call: &Expr) -> bool {
    let name = match &call.node {
        Node::Method(method) => Some(method.name),
        Node::Call(path, _) => path.path.segments.last().map(|last| &last.ident),
        _ => None,
    };
    name.is_some_and(|name| name.to_string().ends_with("_mut"))
}

/// The closures of these methods become part of the code around them.
pub const INLINED_CLOSURES: &str = "map filter for_each fold from_fn";

struct Survey<'p, 'a> {
    program: &'p Program<'a>,
    storage: Storage,
}

impl Survey<'_, '_> {
    /// A variable that is neither `mut` nor a `&mut` can lend only what it points to.
    fn home(&mut self, variable: Option<Var>) {
        let variables = &self.program.variables;
        let owns =
            |&index: &Var| variables[index].is_mutable || variables[index].kind.is_exclusive();
        self.storage.homed.extend(variable.filter(owns));
    }

    fn value(&mut self, expr: &Expr) {
        match &expr.node {
            Node::Variable(variable) if expr.kind.is_exclusive() => self.home(Some(*variable)),
            Node::Field(..) | Node::Index(..) | Node::Deref(_) => self.place(expr, false),
            Node::Borrow { place, is_exclusive } => {
                if *is_exclusive {
                    self.home(place.root());
                }
                self.place(place, *is_exclusive);
            }
            Node::Clone(place) => self.place(place, false),
            Node::Assign { place, value, .. } => {
                self.place(place, true);
                self.value(value);
            }
            Node::Call(..) | Node::Method(_) | Node::Invoke(..) => {
                self.call(expr, is_lending(expr))
            }
            Node::Closure { function, .. } => {
                for &variable in &expr.uses.writes {
                    self.home(Some(variable));
                }
                self.value(&function.body);
            }
            node => node.parts().into_iter().for_each(|part| self.value(part)),
        }
    }

    fn place(&mut self, expr: &Expr, is_written: bool) {
        match &expr.node {
            Node::Variable(variable) => self.storage.written.extend(is_written.then_some(variable)),
            Node::Field(base, _) | Node::Deref(base) => self.place(base, is_written),
            Node::Index(base, index) => {
                self.place(base, is_written);
                self.value(index);
            }
            Node::Call(..) | Node::Method(_) if is_written => self.call(expr, true),
            _ => self.value(expr),
        }
    }

    fn call(&mut self, call: &Expr, is_lending: bool) {
        let (arguments, name) = match &call.node {
            Node::Method(method) => {
                let name = method.name.to_string();
                if is_lending {
                    self.home(method.receiver.root());
                }
                self.place(&method.receiver, is_lending || among(WRITERS, &name));
                (&method.arguments, name)
            }
            Node::Call(path, arguments) => {
                let name = path.path.segments.last().map(|last| last.ident.to_string());
                (arguments, name.unwrap_or_default())
            }
            Node::Invoke(_, arguments) => (arguments, String::new()),
            _ => return,
        };
        // The argument of `zip` becomes an iterator, which keeps it.
        let is_kept = is_lending || name == "zip";
        for argument in arguments {
            match &argument.node {
                Node::Borrow { place, is_exclusive: true } if !is_kept => self.place(place, true),
                Node::Variable(_) if !is_kept => {}
                Node::Closure { function, .. } if among(INLINED_CLOSURES, &name) => {
                    self.value(&function.body);
                }
                _ => self.value(argument),
            }
        }
    }
}

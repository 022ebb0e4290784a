//! Strings statements together, and sees to it that each variable reaches the result.

use super::scope::{Place, Type};
use super::template::Sort;
use super::{Context, Generator, MOST_OPERATORS, declarations, hazards, kernels, statements};

struct Block {
    code: String,
    context: Context,
    variables: Vec<Place>,
}

fn summary(variable: &Place) -> String {
    declarations::summary(variable.ty).replace('@', &variable.text)
}

impl Block {
    fn new(context: Context) -> Block {
        Block { code: String::new(), context: Context { depth: 0, ..context }, variables: vec![] }
    }

    /// A float that depends on each variable that the block has declared.
    fn summary(&self) -> Option<String> {
        self.variables.iter().map(summary).reduce(|sum, term| format!("{sum} + {term}"))
    }
}

impl Generator {
    /// If it is not annotated, it starts with constants for the operators to capture.
    pub(super) fn function_body(&mut self, is_annotated: bool) -> String {
        let mut block = Block::new(Context::default());
        if !is_annotated && self.one_in(4) {
            self.items += hazards::LICENCE;
            block.code += "let outside = |t: f64| t.sin();";
            let text = "outside".to_owned();
            block.context.scope.add(Place { text, ty: Type::Fn, is_writable: false });
        } else if !is_annotated {
            // No `Body`: a capture's own `&mut self` methods are among the documented refusals.
            let ty = self.random.choice([Type::Float, Type::Vec, Type::Array, Type::Tuple]);
            self.declare(ty.expect("there are types"), &mut block);
        }
        for (text, ty) in [("return", Type::Return), ("x[2]", Type::Float), ("x", Type::Long)] {
            block.context.scope.add(Place { text: text.to_owned(), ty, is_writable: false });
        }
        self.declare(Type::Float, &mut block);
        while self.fuel > 0 {
            self.statement(&mut block);
        }
        let summary = block.summary().expect("a float was declared");
        block.code + &summary
    }

    pub(super) fn block(&mut self, context: Context) -> String {
        let mut block = Block::new(context);
        self.statement(&mut block);
        while self.fuel > 0 && self.random.bool() {
            self.statement(&mut block);
        }
        let mut outside = block.context.scope.clone();
        block.variables.iter().for_each(|variable| outside.hide(variable.root()));
        let Some(summary) = block.summary() else { return block.code };
        let place = self.pick(&outside, Type::Float, true);
        let keep = place.map(|place| format!("{} += {summary};", place.text)).unwrap_or_default();
        // The template may go on to use a name that a variable here shadows.
        format!("{{ {} {keep} }}", block.code)
    }

    pub(super) fn value(&mut self, context: Context) -> String {
        let mut block = Block::new(context);
        self.statement(&mut block);
        let summary = block.summary().map(|summary| summary + " + ").unwrap_or_default();
        block.code + &summary + &self.code(Sort::Float, block.context)
    }

    fn statement(&mut self, block: &mut Block) {
        let has = |ty| u32::from(block.context.scope.places.iter().any(|place| place.ty == ty));
        let may_nest = u32::from(block.context.operators < MOST_OPERATORS);
        let grammar = match (self.fuel, block.context.is_kernel) {
            (0, true) => vec![(1, kernels::STATEMENTS)],
            (_, true) => vec![(2, kernels::STATEMENTS), (1, kernels::LOOPS)],
            (0, false) => vec![
                (4, statements::ASSIGNMENTS),
                (2 * has(Type::Exit), statements::EXITS),
                (8 * has(Type::FnMut), statements::STATEFUL_CALLS),
            ],
            (_, false) => vec![
                (6, statements::ASSIGNMENTS),
                (4, statements::ITERATORS),
                (4, statements::INFERENCE),
                (8, statements::BRANCHES),
                (12, statements::LOOPS),
                (22, kernels::LOOPS),
                (8, statements::BORROWS),
                (10, statements::EDITS),
                (8, statements::DATA),
                (7, statements::CLOSURES),
                (5, statements::FUNCTIONS),
                (10, hazards::FOLLOWED),
                (4, hazards::INDIRECT),
                (1, hazards::REFUSABLE),
                (may_nest, statements::OPERATORS),
                (2 + 20 * has(Type::Exit), statements::EXITS),
                (60 * has(Type::FnMut), statements::STATEFUL_CALLS),
            ],
        };
        self.fuel = self.fuel.saturating_sub(1);
        if self.one_in(8) {
            self.declare(Type::Float, block);
        }
        loop {
            let template = self.template(&grammar);
            // A kernel can declare only floats.
            while let Some(ty) = self.missing(template, &block.context.scope)
                && declarations::of(ty).is_some()
                && (ty == Type::Float || !block.context.is_kernel)
            {
                self.declare(ty, block);
            }
            if let Some(code) = self.fill(template, &block.context) {
                if hazards::REFUSABLE.contains(&template) {
                    self.items += hazards::LICENCE;
                }
                block.code += &code;
                return;
            }
        }
    }

    fn declare(&mut self, ty: Type, block: &mut Block) {
        let declaration = declarations::of(ty).expect("the type has variables");
        let mut context = Context { depth: u32::from(ty != Type::Float), ..block.context.clone() };
        if self.one_in(5) {
            // It starts as a constant, and only a later write can make it active.
            context.scope.places.clear();
        }
        let mut value = self.expand(&[(1, declaration.values)], &context);
        let mut name = self.name_to_shadow(&block.context.scope).unwrap_or_else(|| self.fresh("v"));
        // A variable that is shadowed before the summary must not be lost.
        match block.variables.iter().find(|variable| variable.text == name) {
            Some(old) if ty == Type::Float => value = format!("{} + ({value})", summary(old)),
            Some(_) => name = self.fresh("v"),
            None => {}
        }
        // A loop is a kernel only if the types in it are evident.
        let is_spelled = context.is_kernel || !self.one_in(6);
        let annotation = declaration.spelling.filter(|_| is_spelled).map(|ty| format!(": {ty}"));
        block.code += &format!("let mut {name}{} = {value};", annotation.unwrap_or_default());

        let variable = Place { text: name, ty, is_writable: true };
        block.context.scope.hide(&variable.text);
        block.variables.retain(|shadowed| shadowed.text != variable.text);
        block.context.scope.add(variable.clone());
        block.variables.push(variable);
    }
}

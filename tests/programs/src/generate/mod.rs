//! Makes a random, well-typed program: `fn program(x: &[f64]) -> f64`, for `x` of three floats or
//! more, and the functions that it calls.

mod blocks;
mod declarations;
mod expressions;
mod fill;
mod hazards;
mod kernels;
mod scope;
mod statements;
mod template;

pub use hazards::LICENCE;

use fastrand::Rng;
use scope::{Place, Scope, Type};
use template::Sort;

/// Templates in groups, each with its weight.
type Grammar<'g> = &'g [(u32, &'static [&'static str])];

/// With the two of a Hessian-vector product, these reach the library's highest order.
const MOST_OPERATORS: u32 = 2;

#[derive(Clone, Default)]
struct Context {
    scope: Scope,
    /// How many expressions are around this code, within its statement.
    depth: u32,
    /// How many derivative operators are around it.
    operators: u32,
    is_kernel: bool,
}

struct Generator {
    random: Rng,
    /// How many more statements to choose freely.
    fuel: u32,
    names: u32,
    items: String,
}

/// Depends on nothing but its arguments, so a run can be resumed and a program found again.
pub fn program(seed: u64, index: u64) -> String {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ index).fork();
    let (fuel, is_annotated) = (random.u32(2..=5), random.u32(..16) > 0);
    let mut generator = Generator { random, fuel, names: 0, items: String::new() };
    let body = generator.function_body(is_annotated);
    let attribute = if is_annotated { "#[differentiate]" } else { "" };
    format!("{} {attribute} pub fn program(x: &[f64]) -> f64 {{ {body} }}", generator.items)
}

impl Generator {
    fn code(&mut self, sort: Sort, mut context: Context) -> String {
        if matches!(sort, Sort::Float | Sort::Int | Sort::Test) {
            context.scope.freeze(|_| true);
            context.scope.places.retain(|place| !place.is_exit());
            context.depth += 1;
        }
        if sort == Sort::Float && self.one_in(14) {
            // What no derivative flows into takes other paths through the library.
            context.scope.places.retain(|place| place.ty == Type::Int);
        }
        match sort {
            Sort::Float => self.float(&context),
            Sort::Effect if self.fuel > 0 && !context.is_kernel && self.one_in(4) => {
                self.fuel -= 1;
                format!("({})", self.expand(&[(1, expressions::EFFECTS)], &context))
            }
            Sort::Effect => self.code(Sort::Float, context),
            Sort::Literal => format!("{:?}", f64::from(self.random.u32(1..=15)) / 8.0),
            Sort::Int if context.depth > 3 => format!("{}_usize", self.random.u32(..4)),
            Sort::Int => format!("({})", self.expand(&[(1, expressions::INTS)], &context)),
            Sort::Test => format!("({})", self.expand(&[(1, expressions::TESTS)], &context)),
            Sort::Block => self.block(context),
            Sort::Value => self.value(context),
        }
    }

    fn float(&mut self, context: &Context) -> String {
        if self.random.u32(..20) < [0, 4, 13, 18, 20][context.depth.min(4) as usize] {
            let place = self.pick(&context.scope, Type::Float, false).filter(|_| !self.one_in(16));
            return place.map_or_else(
                || self.code(Sort::Literal, Context::default()) + "_f64",
                |place| place.text,
            );
        }
        let general = u32::from(!context.is_kernel);
        let grammar = [
            (30, expressions::ARITHMETIC),
            (14, expressions::METHODS),
            (10 * general, expressions::DATA),
            (4 * general, expressions::CHAINS),
            (general * u32::from(context.operators < MOST_OPERATORS), expressions::OPERATORS),
        ];
        match self.pick(&context.scope, Type::Fn, false) {
            Some(_) if general == 1 && self.one_in(3) => {
                self.expand(&[(1, expressions::CALLS)], context)
            }
            _ => format!("({})", self.expand(&grammar, context)),
        }
    }

    fn template(&mut self, grammar: Grammar) -> &'static str {
        let groups = grammar.iter().flat_map(|&(weight, group)| (0..weight).map(move |_| group));
        let group = self.random.choice(groups.collect::<Vec<_>>()).expect("a grammar has groups");
        group[self.random.usize(..group.len())]
    }

    /// The grammar must have a template that fits any scope.
    fn expand(&mut self, grammar: Grammar, context: &Context) -> String {
        loop {
            let template = self.template(grammar);
            if let Some(code) = self.fill(template, context) {
                return code;
            }
        }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Now and then, the name of a variable that the generator has made.
    fn name_to_shadow(&mut self, scope: &Scope) -> Option<String> {
        let roots = scope.places.iter().map(Place::root);
        let roots: Vec<_> = roots.filter(|root| root.ends_with(char::is_numeric)).collect();
        self.random.choice(roots).filter(|_| self.one_in(6)).map(str::to_owned)
    }
}

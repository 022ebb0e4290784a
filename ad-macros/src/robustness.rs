//! Whatever the input, the macros give well-formed code or an error, and do not panic.

use crate::operator::Operator;
use crate::{derive, items, limits, outermost};
use fastrand::Rng;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, File, Item, Pat, Type};

/// The items that the macros apply to, and parts to mutate them with.
#[derive(Default)]
struct Corpus {
    items: Vec<Item>,
    functions: usize,
    expressions: Vec<Expr>,
    patterns: Vec<Pat>,
    types: Vec<Type>,
}

impl Corpus {
    fn read(folder: &Path) -> Corpus {
        let mut corpus = Corpus::default();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let path = entry.expect("the folder can be read").into_path();
            if path.extension().is_some_and(|extension| extension == "rs")
                && let Ok(file) = syn::parse_file(&std::fs::read_to_string(path).expect("UTF-8"))
            {
                corpus.visit_file(&file);
            }
        }
        assert!(corpus.functions > 0, "there are no functions in {}", folder.display());
        corpus
    }

    fn of_the_tests() -> Corpus {
        Corpus::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/tests/language"))
    }
}

impl Visit<'_> for Corpus {
    fn visit_item(&mut self, item: &Item) {
        if let Item::Fn(_) | Item::Impl(_) | Item::Trait(_) | Item::Struct(_) | Item::Enum(_) = item
        {
            self.items.push(item.clone());
        }
        visit::visit_item(self, item);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.functions += 1;
        visit::visit_signature(self, signature);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.expressions.push(expr.clone());
        visit::visit_expr(self, expr);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.patterns.push(pattern.clone());
        visit::visit_pat(self, pattern);
    }

    fn visit_type(&mut self, ty: &Type) {
        self.types.push(ty.clone());
        visit::visit_type(self, ty);
    }
}

/// Replaces parts with others of their kind, so that the result gets past the parser.
struct Grafter<'c>(&'c Corpus, &'c mut Rng);

impl Grafter<'_> {
    fn graft<T: Clone>(&mut self, part: &mut T, others: &[T]) {
        if self.1.u8(..12) == 0 {
            *part = others[self.1.usize(..others.len())].clone();
        }
    }
}

impl VisitMut for Grafter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        self.graft(expr, &self.0.expressions);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        self.graft(pattern, &self.0.patterns);
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        self.graft(ty, &self.0.types);
    }
}

/// Drops, repeats or moves one token, or empties one group.
fn scramble(tokens: TokenStream, rng: &mut Rng) -> TokenStream {
    let mut tokens = Vec::from_iter(tokens);
    if tokens.is_empty() {
        return TokenStream::new();
    }
    let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
    let groups = (0..tokens.len()).filter(|&index| matches!(tokens[index], TokenTree::Group(_)));
    let inside = rng.choice(Vec::from_iter(groups)).map(|index| (index, tokens[index].clone()));
    match (rng.u8(..12), inside) {
        (choice @ 3.., Some((index, TokenTree::Group(group)))) => {
            let inner = if choice == 3 { quote!() } else { scramble(group.stream(), rng) };
            tokens[index] = Group::new(group.delimiter(), inner).into();
        }
        (choice, _) if choice % 3 == 0 => _ = tokens.remove(at),
        (choice, _) if choice % 3 == 1 => tokens.insert(other, tokens[at].clone()),
        _ => tokens.swap(at, other),
    }
    tokens.into_iter().collect()
}

/// Keeps the shortest input that goes wrong in each way.
#[derive(Default)]
struct Faults(std::collections::BTreeMap<String, String>);

impl Faults {
    fn try_out(&mut self, input: &TokenStream, expand: impl FnOnce() -> TokenStream) {
        let fault = match catch_unwind(AssertUnwindSafe(expand)) {
            Ok(output) => syn::parse2::<File>(output).err().map(|error| error.to_string()),
            Err(panic) => Some(format!("panic: {:?}", panic.downcast_ref::<String>())),
        };
        if let Some(fault) = fault {
            let (input, shortest) = (input.to_string(), self.0.entry(fault).or_default());
            if shortest.is_empty() || input.len() < shortest.len() {
                *shortest = input;
            }
        }
    }

    fn try_item(&mut self, options: &TokenStream, tokens: &TokenStream) {
        // What does not parse comes back as it is, for the compiler to report.
        let parsed = syn::parse2::<Item>(tokens.clone());
        self.try_out(tokens, || match &parsed {
            Ok(Item::Struct(_) | Item::Enum(_)) => derive::expand(tokens.clone()),
            _ => {
                let output = items::expand(options.clone(), tokens.clone());
                if parsed.is_ok() { output } else { quote!() }
            }
        });
    }

    fn assert_none(self) {
        let lines = self.0.iter().map(|(fault, input)| format!("{fault}\n    {input}\n"));
        assert!(self.0.is_empty(), "{}", String::from_iter(lines));
    }
}

/// Tries every `stride`th item of the corpus, repeated `rounds` times.
fn mutations(rounds: usize, stride: usize) {
    let (corpus, mut rng, mut faults) =
        (Corpus::of_the_tests(), Rng::with_seed(1), Faults::default());
    let options = [
        quote!(),
        quote!(),
        quote!(forward),
        quote!(constant),
        quote!(checkpoint),
        quote!(streaming),
        quote!(jvp = a::rule, vjp = rule, save = keep),
    ];
    let operators = ["gradient", "jvp", "hvp", "jacobian", "hessian"].map(Operator::named);
    for original in corpus.items.iter().cycle().take(rounds * corpus.items.len()).step_by(stride) {
        let (mut item, options) = (original.clone(), &options[rng.usize(..options.len())]);
        Grafter(&corpus, &mut rng).visit_item_mut(&mut item);
        faults.try_item(options, &item.to_token_stream());
        faults.try_item(options, &scramble(original.to_token_stream(), &mut rng));
        faults.try_item(
            &scramble(options.clone(), &mut rng),
            &quote!(
                fn f(x: f64) -> f64 {
                    x
                }
            ),
        );

        let Item::Fn(function) = item else { continue };
        let (body, seed) = (function.block, rng.bool().then(|| quote!(&v)));
        let (arguments, operator) = (quote!(|x| #body, at, #seed), rng.choice(operators).flatten());
        let arguments = if rng.bool() { scramble(arguments, &mut rng) } else { arguments };
        faults.try_out(&arguments, || {
            let code = outermost::expand(operator.expect("a known name"), arguments.clone()).ok();
            quote!(fn f() { #code })
        });
    }
    faults.assert_none();
}

#[test]
fn mutated_input() {
    mutations(1, 2);
}

#[test]
fn input_that_mutation_has_found() {
    let mut faults = Faults::default();
    for text in [
        "fn f(x: &f64) -> &impl Sized { x }",
        "fn f(x: f64) -> f64 { let g = |v: f64| let gap = x - v; x }",
    ] {
        faults.try_item(&quote!(), &text.parse().expect("the brackets match"));
    }
    faults.assert_none();
}

#[test]
#[ignore = "takes minutes"]
fn much_mutated_input() {
    mutations(100, 1);
}

#[test]
#[ignore = "needs a folder of Rust sources in AD_CORPUS"]
fn every_function_of_other_crates() {
    let folders = std::env::var_os("AD_CORPUS").expect("AD_CORPUS lists folders of Rust sources");
    let mut faults = Faults::default();
    for folder in std::env::split_paths(&folders) {
        let corpus = Corpus::read(&folder);
        corpus.items.iter().for_each(|item| faults.try_item(&quote!(), &item.to_token_stream()));
        println!("{}: {} functions", folder.display(), corpus.functions);
    }
    faults.assert_none();
}

#[test]
fn input_past_the_limits_is_refused_before_it_is_parsed() {
    let refusal = |text: String| {
        let tokens = text.parse().expect("the brackets match");
        limits::within(&tokens, || ()).err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert!(refusal(format!("{}x{}", "(".repeat(257), ")".repeat(257))).contains("256 brackets"));
    assert!(refusal(format!("{}x", "- ".repeat(100_000))).contains("100000 tokens"));
    assert!(refusal(format!("{}x", "|a, b| ".repeat(30_000))).contains("100000 tokens"));
    assert_eq!(refusal(format!("[{}]", "-1.0, ".repeat(100_000))), "");
    assert_eq!(refusal("x += 1.0; ".repeat(50_000)), "");
}

#[test]
fn deep_input_within_the_limits_has_enough_stack() {
    for (link, count) in [("x * x + ", 5_000), ("- ", 20_000), ("|| ", 10_000), ("return ", 20_000)]
    {
        let text = format!("fn f(x: f64) -> f64 {{ {}x }}", link.repeat(count));
        let tokens: TokenStream = text.parse().expect("the brackets match");
        let output =
            limits::within(&tokens, || items::expand(quote!(), tokens.clone()).to_string());
        assert_eq!(output.expect("it is within the limits").contains("too deep"), count > 5_000);
    }
}

//! The arguments of `#[differentiate(..)]`.

use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Error, ExprPath, Meta};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Reverse,
}

#[derive(Clone, Default)]
pub struct Options {
    pub only: Option<Direction>,
    pub is_constant: bool,
    pub is_checkpoint: bool,
    /// Whether its sums keep the tape of a few terms at a time.
    pub is_streaming: bool,
    pub is_printed: bool,
    /// Whether the user says of a trait that it can be `dyn`.
    pub is_object: bool,
    pub jvp: Option<ExprPath>,
    pub vjp: Option<ExprPath>,
    pub save: Option<ExprPath>,
    /// Set by `#[rules]`, which has no option for it.
    pub rule: Option<super::foreign::Rule>,
}

const EXPECTED: &str = "unknown option: expected `forward`, `reverse`, `constant`, `checkpoint`, \
    `streaming`, `dyn`, `print`, `jvp = rule`, `vjp = rule` or `save = function`";

const NO_PRINTER: &str = "`print` needs the feature of that name: run \
    `cargo check --features ad-runtime/print`";

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Vec<Error>) -> Options {
        let (mut options, mut directions, span) = (Options::default(), Vec::new(), tokens.span());
        let parser = syn::meta::parser(|meta| {
            match meta.path.get_ident().map(ToString::to_string).as_deref() {
                Some("forward") => directions.push(Direction::Forward),
                Some("reverse") => directions.push(Direction::Reverse),
                Some("constant") => options.is_constant = true,
                Some("checkpoint") => options.is_checkpoint = true,
                Some("streaming") => options.is_streaming = true,
                Some("dyn") => options.is_object = true,
                Some("print") if cfg!(feature = "print") => options.is_printed = true,
                Some("print") => return Err(meta.error(NO_PRINTER)),
                Some("jvp") => options.jvp = Some(meta.value()?.parse()?),
                Some("vjp") => options.vjp = Some(meta.value()?.parse()?),
                Some("save") => options.save = Some(meta.value()?.parse()?),
                _ => return Err(meta.error(EXPECTED)),
            }
            Ok(())
        });
        errors.extend(parser.parse2(tokens).err());
        options.only = directions
            .first()
            .copied()
            .filter(|first| directions.iter().all(|other| other == first));
        if options.is_constant && options.is_custom() {
            errors.push(Error::new(
                span,
                "a `constant` function needs no rules: remove one or the other",
            ));
        }
        if (options.is_checkpoint || options.is_streaming)
            && (options.is_constant || options.is_custom())
        {
            errors.push(Error::new(
                span,
                "a function that is `constant` or has custom rules is not taped: remove `checkpoint` or `streaming`",
            ));
        }
        if options.save.is_some() && !options.is_custom() {
            errors.push(Error::new(
                span,
                "`save` needs a rule to use what it saves: add `jvp = rule` or `vjp = rule`",
            ));
        }
        options
    }

    pub fn is_custom(&self) -> bool {
        self.jvp.is_some() || self.vjp.is_some()
    }

    /// What the functions inside a block, a trait or a module inherit.
    pub fn for_members(&self, errors: &mut Vec<Error>) -> Options {
        if self.is_custom() {
            errors.push(Error::new(
                Span::call_site(),
                "a custom rule belongs to one function: move it there",
            ));
        }
        if self.is_streaming {
            errors.push(Error::new(
                Span::call_site(),
                "`streaming` belongs to one function: move it there",
            ));
        }
        Options { is_streaming: false, jvp: None, vjp: None, save: None, rule: None, ..*self }
    }

    /// Removes a member's own `#[differentiate]`, which takes the place of these options.
    pub fn overridden(&self, attributes: &mut Vec<Attribute>, errors: &mut Vec<Error>) -> Options {
        let is_ours = |attribute: &mut Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "differentiate")
        };
        match attributes.extract_if(.., is_ours).last().map(|attribute| attribute.meta) {
            Some(Meta::List(list)) => Options::parse(list.tokens, errors),
            Some(_) => Options::default(),
            None => self.clone(),
        }
    }
}

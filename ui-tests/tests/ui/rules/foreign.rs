use ad_runtime::{prelude::*, rules};

mod library {
    #[derive(Clone, Copy)]
    pub struct Span {
        pub start: f64,
        pub end: f64,
    }

    impl Span {
        pub fn width(self) -> f64 {
            self.end - self.start
        }
    }
}

mod derivatives {
    use super::{library::Span, rules};

    #[rules(Span)]
    pub struct Ends {
        pub start: f64,
        pub end: f64,
    }

    #[rules(SpanRules)]
    impl Span {
        fn width(self) -> f64 {
            self.end - self.start
        }
    }
}

#[differentiate]
fn without_the_import(span: library::Span) -> f64 {
    span.width()
}

#[rules]
impl Clone for library::Span {
    fn clone(&self) -> Self {
        *self
    }
}

#[rules]
fn erf(x: f64) -> f64 {
    x
}

fn main() {}

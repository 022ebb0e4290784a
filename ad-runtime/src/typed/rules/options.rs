//! The methods of `Option` and `Result`.

use ad_macros::typed_rules as rules;
use std::fmt::Debug;

#[rules(OptionRules, exact)]
impl<T> Option<T> {
    #[track_caller]
    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    #[track_caller]
    fn expect(self, message: &str) -> T {
        match self {
            Some(value) => value,
            None => panic!("{message}"),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        match self {
            Some(value) => value,
            None => default,
        }
    }

    fn as_ref(&self) -> Option<&T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }
}

#[rules(ResultRules, exact)]
impl<T, E: Debug> Result<T, E> {
    #[track_caller]
    fn unwrap(self) -> T {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    #[track_caller]
    fn expect(self, message: &str) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{message}: {error:?}"),
        }
    }
}

//! The methods of `Vec`.

use crate::shadow::Source;
use ad_macros::rules;

#[rules(Vec)]
impl<T> Vec<T> {
    fn push(&mut self, value: T, [this, item]: Sources) {
        if let Some(first) = cx.open(this.shadow.link, self.len() + 1) {
            cx.assign(first.offset(self.len()), item);
        }
        (self.push(value), Source::CONSTANT)
    }
}

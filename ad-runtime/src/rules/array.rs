//! The methods that arrays have and slices lack.

use super::parts::{Elements, apply, element, taken};
use ad_macros::rules;

#[rules(Array)]
impl<T, const N: usize> [T; N] {
    fn as_slice(&self, [this]: Sources) -> &[T] {
        (self.as_slice(), this)
    }

    fn as_mut_slice(&mut self, [this]: Sources) -> &mut [T] {
        (self.as_mut_slice(), this)
    }

    fn map<F: FnMut(T) -> U, U>(self, mut f: F, [this, _]: Sources) -> [U; N] {
        let (this, results) = (taken(this), Elements::new(cx, N));
        let mapped = crate::typed::mapped(
            self,
            #[inline(always)]
            |index, item| {
                let (value, source) = apply(cx, (item, this.part(index)), &mut f);
                results.set(index, source);
                value
            },
        );
        (mapped, results.owner())
    }

    fn each_ref(&self, [this]: Sources) -> [&T; N] {
        (self.each_ref(), Elements::build(cx, N, |i| element(this, i)).owner())
    }

    fn each_mut(&mut self, [this]: Sources) -> [&mut T; N] {
        let elements = Elements::open(cx, this, N);
        (self.each_mut(), Elements::build(cx, N, |i| elements.place(i)).owner())
    }
}

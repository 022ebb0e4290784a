//! The free functions of std. Each has a companion of its name, as an annotated function has.

use ad_macros::rules;

#[rules]
fn take<T: Default>(target: &mut T, [place]: Sources) -> T {
    let slot = place.shadow.link.slot_of::<T>();
    let old = slot.map_or(crate::shadow::Source::CONSTANT, |slot| cx.detach(slot.read()));
    if let Some(slot) = slot {
        cx.assign(slot, crate::shadow::Source::CONSTANT);
    }
    (std::mem::take(target), old)
}

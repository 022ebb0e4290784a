use ad_runtime::prelude::*;

#[differentiate]
fn sixth_predicate(x: &mut f64) {
    #[cfg(not(test))]
    #[cfg(not(doc))]
    #[cfg(not(miri))]
    #[cfg(not(clippy))]
    #[cfg(not(proc_macro))]
    #[cfg(target_os = "none")]
    {
        *x *= 2.0;
    }
}

#[differentiate]
fn in_a_macro(x: f64) -> f64 {
    vec![#[cfg(test)] 1.0, x][0]
}

#[differentiate]
fn inner(mut x: f64) -> f64 {
    {
        #![cfg(test)]
        x *= 2.0;
    }
    x
}

#[differentiate]
fn indirect(mut x: f64) -> f64 {
    #[cfg_attr(not(test), cfg(test))]
    {
        x *= 2.0;
    }
    x
}

fn main() {}

//! The optimisations, which the random programs switch off to test the code beneath them.

#[derive(Clone, Copy, Debug)]
pub enum Optimisation {
    Kernels,
    Chains,
    Closures,
    Tables,
    Pins,
    Withdrawals,
    Counters,
}

impl Optimisation {
    /// Whether it applies. With the feature `switches`, `AD_WITHOUT` lists those that do not.
    pub fn is_on(self) -> bool {
        let is_listed = |list: String| {
            list.split(',').any(|name| name.eq_ignore_ascii_case(&format!("{self:?}")))
        };
        !(cfg!(feature = "switches") && std::env::var("AD_WITHOUT").is_ok_and(is_listed))
    }
}

//! The manual's table of std methods says what the runtime has.

use std::collections::{BTreeMap, BTreeSet};

const PAGE: &str = include_str!("../../docs/supported.md");

/// The table's row for each module of rules.
fn row(module: &str) -> &'static str {
    match module {
        "float" => "`f32`, `f64`",
        "slice" | "sort" | "array" | "into_iter" => "slices, arrays",
        "vec" | "collect" => "`Vec`, `VecDeque`",
        "iterator" | "adapters" => "iterators",
        "option" => "`Option`, `bool`",
        "result" => "`Result`",
        "maps" | "entry" => "`HashMap`, `BTreeMap`",
        "pointers" => "`Box`, `Rc`, `Arc`, `Clone`",
        "tangent" => "`Tangent`",
        other => panic!("the manual has no row for the rules in `{other}`"),
    }
}

#[test]
fn the_table_of_methods_is_true() {
    let mut rows: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for (module, methods) in ad_runtime::__private::methods::__TABLE {
        rows.entry(row(module)).or_default().extend(*methods);
    }
    let line = |(name, methods): (_, BTreeSet<_>)| {
        format!("| {name} | {} |", Vec::from_iter(methods).join(", "))
    };
    let missing: Vec<_> = rows.into_iter().map(line).filter(|line| !PAGE.contains(line)).collect();
    assert!(
        missing.is_empty(),
        "docs/supported.md should have these rows:\n{}",
        missing.join("\n")
    );
}

//! The manual's tables of methods say what the runtime has.

use std::collections::{BTreeMap, BTreeSet};

const PAGES: &[&str] =
    &[include_str!("../../docs/supported.md"), include_str!("../../docs/sparsity.md")];

/// The row for each module of rules.
fn row(module: &str) -> &'static str {
    match module.replace(' ', "").trim_start_matches("rules::") {
        "real::methods" => "`f32`, `f64`",
        "slice" | "sort" | "array" | "into_iter" => "slices, arrays",
        "vec" | "push" | "collect" => "`Vec`, `VecDeque`",
        "iterator" | "adapters" => "iterators",
        "option" => "`Option`, `bool`",
        "cow" => "`Cow` of a slice of `Copy` items",
        "heap" => "`BinaryHeap`",
        "ranges" => "ranges",
        "result" => "`Result`",
        "maps" | "entry" => "`HashMap`, `BTreeMap`",
        "pointers" => "`Box`, `Rc`, `Arc`, `Clone`",
        "tangent" => "`Tangent`",
        "linear::sparse::cholesky" | "linear::sparse::matrices" => "sparse methods",
        other => panic!("the manual has no row for the rules in `{other}`"),
    }
}

#[test]
fn the_table_of_methods_is_true() {
    let mut rows: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    let is_listed =
        |module: &str| ["rules", "real", "sparse"].iter().any(|part| module.contains(part));
    for (module, methods) in
        ad_runtime::__private::methods::__TABLE.iter().filter(|row| is_listed(row.0))
    {
        rows.entry(row(module)).or_default().extend(methods.concat());
    }
    let line = |(name, methods): (_, BTreeSet<_>)| {
        format!("| {name} | {} |", Vec::from_iter(methods).join(", "))
    };
    let is_missing = |line: &String| !PAGES.iter().any(|page| page.contains(line));
    let missing: Vec<_> = rows.into_iter().map(line).filter(is_missing).collect();
    assert!(missing.is_empty(), "the manual should have these rows:\n{}", missing.join("\n"));
}

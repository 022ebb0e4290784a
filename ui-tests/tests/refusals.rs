//! To rewrite the snapshots after a change of wording, run this with `TRYBUILD=overwrite`.

#[test]
fn refusals() {
    let cases = trybuild::TestCases::new();
    // With a passing case trybuild builds instead of checking, which some refusals need.
    cases.pass("tests/ui/accepted.rs");
    cases.compile_fail("tests/ui/*/*.rs");
}

//! A bad message gets a failure that names its cause, and the tool carries on.

use serde_json::{Value, json};

use crate::driver::Tool;
use crate::inputs::{self, with};

#[track_caller]
fn assert_fails(response: Value, cause: &str) {
    assert_eq!(response["success"], false, "{response}");
    let error = response["error"].as_str().unwrap();
    assert!(error.contains(cause), "{error:?} does not say {cause:?}");
}

#[track_caller]
fn assert_rejected(module: &str, input: &Value, cause: &str) {
    let functions: &[&str] = match module {
        "hello" => &["square", "double"],
        "ba" | "gmm" | "ht" | "lstm" => &["objective", "jacobian"],
        "kmeans" => &["cost", "dir"],
        "particle" | "saddle" => &inputs::PAIRINGS,
        _ => &["primal", "gradient"],
    };
    let mut tool = Tool::start();
    for function in functions {
        assert_fails(tool.evaluate(module, function, input), cause);
    }
}

#[test]
fn lines_that_are_not_messages() {
    let mut tool = Tool::start();
    assert_fails(tool.send_line(b"{\"id\": 1,"), "invalid JSON");
    assert_fails(tool.send_line(b"\"\xff\""), "invalid JSON");
    assert_fails(tool.send_line(b"[1]"), "must be an object");
    assert_eq!(tool.output("hello", "square", &json!(2)), 4.0);
}

#[test]
fn messages_with_missing_fields() {
    let mut tool = Tool::start();
    let complete = json!({
        "id": 1, "kind": "evaluate", "module": "hello", "function": "square", "input": 2,
    });
    for (field, message) in without_each_field(&complete) {
        assert_fails(tool.send(message), &format!("missing field `{field}`"));
    }
}

#[test]
fn unknown_names() {
    let mut tool = Tool::start();
    let define = json!({ "id": 1, "kind": "define", "module": "fft" });
    assert_fails(tool.send(define), "unknown module `fft`");
    assert_fails(tool.evaluate("fft", "square", &json!(2)), "unknown module `fft`");
    assert_fails(tool.evaluate("hello", "cube", &json!(2)), "unknown function `cube`");
}

#[test]
fn inputs_with_missing_or_mistyped_fields() {
    assert_rejected("hello", &json!("two"), "must be a number");
    for (module, complete) in [
        ("gmm", inputs::gmm(2)),
        ("lstm", inputs::lstm()),
        ("ode", inputs::ode()),
        ("lse", inputs::lse()),
        ("llsq", inputs::llsq()),
        ("ba", inputs::ba()),
        ("ht", inputs::ht()),
        ("kmeans", inputs::kmeans()),
        ("det", inputs::det(2)),
        ("particle", inputs::particle()),
        ("saddle", inputs::saddle()),
    ] {
        assert_rejected(module, &json!(2), "must be an object");
        for (field, input) in without_each_field(&complete) {
            assert_rejected(module, &input, &format!("missing field `{field}`"));
            let mistyped = with(input, field, json!("two"));
            let cause = if field == "data" { " must be an object" } else { ": invalid type" };
            assert_rejected(module, &mistyped, &format!("`{field}`{cause}"));
        }
    }
}

#[test]
fn gmm_with_bad_sizes() {
    for (field, value, cause) in [
        ("d", json!(0), "`d` is 0"),
        ("k", json!(0), "`k` is 0"),
        ("n", json!(0), "`n` is 0"),
        ("d", json!(usize::MAX), "`x[0]` has length 2"),
        ("n", json!(4), "`x` has length 5, expected 4"),
        ("alpha", json!([]), "`alpha` has length 0, expected 2"),
        ("mu", json!([[1, 2], [3]]), "`mu[1]` has length 1"),
        ("q", json!([[1, 2]]), "`q` has length 1"),
        ("l", json!([[1], []]), "`l[1]` has length 0"),
        ("m", json!(-1), "field `m`"),
        ("gamma", json!(0), "`gamma` is 0"),
    ] {
        assert_rejected("gmm", &with(inputs::gmm(2), field, value), cause);
    }
}

#[test]
fn lstm_with_bad_sizes() {
    for (field, value, cause) in [
        ("sequence", json!([]), "at least 2"),
        ("sequence", json!([[1, 0, 1]]), "at least 2"),
        ("sequence", json!([[], []]), "`sequence[0]` is empty"),
        ("sequence", json!([[1, 0, 1], [1]]), "`sequence[1]`"),
        ("main_params", json!([]), "`main_params` is empty"),
        ("main_params", json!([[1]]), "odd length"),
        ("main_params", json!([[1], [1]]), "`main_params[0]`"),
        ("extra_params", json!([]), "`extra_params` has length 0"),
        ("state", json!([[1, 2, 3]]), "`state` has length 1"),
    ] {
        assert_rejected("lstm", &with(inputs::lstm(), field, value), cause);
    }
}

#[test]
fn ba_with_bad_sizes() {
    for (field, value, cause) in [
        ("n", json!(0), "`n` is 0"),
        ("m", json!(0), "`m` is 0"),
        ("p", json!(0), "`p` is 0"),
        ("n", json!(usize::MAX), "expected at most"),
        ("m", json!(usize::MAX), "expected at most"),
        ("p", json!(usize::MAX), "expected at most"),
        ("cam", json!([1, 2]), "`cam` has length 2, expected 11"),
        ("x", json!([1, 2, 3, 4]), "`x` has length 4, expected 3"),
        ("feat", json!([]), "`feat` has length 0, expected 2"),
    ] {
        assert_rejected("ba", &with(inputs::ba(), field, value), cause);
    }
}

#[test]
fn ht_with_bad_sizes_and_indices() {
    for (field, value, cause) in [
        ("theta", json!([1]), "`theta` has length 1, expected 26"),
        ("us", json!([[0, 0]]), "`us` has length 1, expected 3"),
        ("us", json!([[0], [0], [0]]), "field `us`"),
        ("data/points", json!([[1, 2, 3]]), "`points` has length 1, expected 3"),
        ("data/correspondences", json!([]), "`correspondences` is empty"),
        ("data/correspondences", json!([0, -1, 0]), "field `correspondences`"),
        ("data/correspondences", json!([0, 2, 0]), "index 2, with only 2 triangles"),
        ("data/model/bone_count", json!(20), "`bone_count` is 20, expected at least 21"),
        ("data/model/bone_count", json!(21), "`parents` has length 22, expected 21"),
        ("data/model/parents", json!(vec![0; 22]), "`parents[0]` is 0"),
        ("data/model/parents", json!(vec![-2; 22]), "`parents[0]` is -2"),
        ("data/model/base_relatives", json!([]), "`base_relatives` has length 0"),
        ("data/model/inverse_base_absolutes", json!([[[1]]]), "field `inverse_base_absolutes`"),
        ("data/model/base_positions", json!([]), "`base_positions` is empty"),
        ("data/model/weights", json!([]), "`weights` has length 0, expected 5"),
        ("data/model/weights", json!(vec![[1]; 5]), "`weights[0]` has length 1, expected 22"),
        ("data/model/triangles", json!([[0, 1, 5]]), "index 5, with only 5 vertices"),
    ] {
        assert_rejected("ht", &with(inputs::ht(), field, value), cause);
    }
    let input = with(inputs::ht_simple(), "data/correspondences", json!([0, 5, 0]));
    assert_rejected("ht", &input, "index 5, with only 5 vertices");
}

#[test]
fn kmeans_with_bad_sizes() {
    for (field, value, cause) in [
        ("points", json!([]), "`points` is empty"),
        ("points", json!([[]]), "`points[0]` is empty"),
        ("points", json!([[1, 2, 3], [4]]), "`points[1]` has length 1"),
        ("centroids", json!([]), "`centroids` is empty"),
        ("centroids", json!([[1, 2]]), "`centroids[0]` has length 2, expected 3"),
    ] {
        assert_rejected("kmeans", &with(inputs::kmeans(), field, value), cause);
    }
}

#[test]
fn kmeans_with_an_empty_cluster() {
    let input = with(inputs::kmeans(), "centroids", json!([[0, 0, 0], [9, 9, 9]]));
    let response = Tool::start().evaluate("kmeans", "dir", &input);
    assert_fails(response, "`centroids[1]` is the nearest to no point");
}

#[test]
fn det_with_bad_sizes() {
    assert_rejected("det", &inputs::det(0), "`ell` is 0");
    assert_rejected("det", &inputs::det(12), "`ell` is 12, expected at most 11");
    let input = with(inputs::det(2), "ell", json!(3));
    assert_rejected("det", &input, "`A` has length 4, expected 9");
}

#[test]
fn descents_that_cannot_start() {
    assert_rejected("particle", &with(inputs::particle(), "w", json!(5)), "misses the x axis");
    for (start, cause) in [(json!([1]), "`start` has length 1"), (json!([1e200, 0]), "not finite")]
    {
        assert_rejected("saddle", &with(inputs::saddle(), "start", start), cause);
    }
}

#[test]
fn empty_vectors_and_too_few_steps() {
    for (module, input, field, value, cause) in [
        ("ode", inputs::ode(), "x", json!([]), "`x` is empty"),
        ("lse", inputs::lse(), "x", json!([]), "`x` is empty"),
        ("llsq", inputs::llsq(), "x", json!([]), "`x` is empty"),
        ("ode", inputs::ode(), "s", json!(0), "`s` is 0"),
        ("llsq", inputs::llsq(), "n", json!(1), "`n` is 1"),
    ] {
        assert_rejected(module, &with(input, field, value), cause);
    }
}

#[test]
fn impossible_durations() {
    for seconds in [-1.0, 1e300] {
        let input = with(inputs::lse(), "min_seconds", json!(seconds));
        assert_rejected("lse", &input, "`min_seconds`");
    }
}

#[test]
fn outputs_that_overflow() {
    assert_rejected("hello", &json!(f64::MAX), "not finite");
}

fn without_each_field(object: &Value) -> impl Iterator<Item = (&str, Value)> {
    let fields = object.as_object().unwrap();
    fields.keys().map(|name| {
        let mut rest = fields.clone();
        rest.remove(name);
        (name.as_str(), rest.into())
    })
}

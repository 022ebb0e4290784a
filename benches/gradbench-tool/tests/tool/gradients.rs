//! Each gradient against central differences of its objective.

use serde_json::{Value, json};

use crate::driver::Tool;
use crate::inputs::{self, with};

const STEP: f64 = 1e-5;
const TOLERANCE: f64 = 1e-7;

/// The JSON pointers of the numbers under `pointer`, in order.
fn pointers(root: &Value, pointer: &str) -> Vec<String> {
    match root.pointer(pointer).unwrap() {
        Value::Array(items) => {
            (0..items.len()).flat_map(|i| pointers(root, &format!("{pointer}/{i}"))).collect()
        }
        _ => vec![pointer.to_owned()],
    }
}

fn number(root: &Value, pointer: &str) -> f64 {
    root.pointer(pointer).unwrap().as_f64().unwrap()
}

/// Checks the numbers in `gradient` as the slopes, by those in `fields`, of the objective's
/// last number.
#[track_caller]
fn check(module: &str, objective: &str, input: &Value, fields: &[&str], gradient: &Value) {
    let mut tool = Tool::start();
    let mut value_at = |variable: &str, step: f64| {
        let mut moved = input.clone();
        *moved.pointer_mut(variable).unwrap() = json!(number(input, variable) + step);
        let output = tool.output(module, objective, &moved);
        number(&output, pointers(&output, "").last().unwrap())
    };
    let variables: Vec<_> =
        fields.iter().flat_map(|field| pointers(input, &format!("/{field}"))).collect();
    let slopes = pointers(gradient, "");
    assert_eq!(slopes.len(), variables.len());
    for (variable, slope) in variables.iter().zip(&slopes) {
        let expected = (value_at(variable, STEP) - value_at(variable, -STEP)) / (2.0 * STEP);
        let found = number(gradient, slope);
        assert!(
            (found - expected).abs() <= TOLERANCE * expected.abs().max(1.0),
            "the slope by {variable} is {found}, expected {expected}"
        );
    }
}

#[track_caller]
fn check_by_x(module: &str, input: &Value) {
    let gradient = Tool::start().output(module, "gradient", input);
    check(module, "primal", input, &["x"], &gradient);
}

#[test]
fn gmm() {
    for dimension in [1, 2, 4] {
        let input = inputs::gmm(dimension);
        let gradient = Tool::start().output("gmm", "jacobian", &input);
        assert_eq!(gradient.as_object().unwrap().len(), 4);
        for field in ["alpha", "mu", "q", "l"] {
            assert_eq!(pointers(&gradient[field], ""), pointers(&input[field], ""));
            check("gmm", "objective", &input, &[field], &gradient[field]);
        }
    }
}

#[test]
fn lstm() {
    let input = inputs::lstm();
    let gradient = Tool::start().output("lstm", "jacobian", &input);
    let fields = ["main_params", "extra_params"];
    check("lstm", "objective", &input, &fields, &gradient);
}

#[test]
fn ode() {
    check_by_x("ode", &inputs::ode());
    check_by_x("ode", &with(inputs::ode(), "x", json!([0.5])));
}

#[test]
fn lse() {
    check_by_x("lse", &inputs::lse());
}

#[test]
fn lse_with_a_tie_for_the_largest() {
    check_by_x("lse", &with(inputs::lse(), "x", json!([1.0, -1.0, 1.0])));
}

#[test]
fn llsq() {
    check_by_x("llsq", &inputs::llsq());
}

#[test]
fn repeated_runs_give_the_gradient_of_one() {
    let mut tool = Tool::start();
    for (module, function, input) in [
        ("gmm", "jacobian", inputs::gmm(3)),
        ("lstm", "jacobian", inputs::lstm()),
        ("ode", "gradient", inputs::ode()),
        ("lse", "gradient", inputs::lse()),
        ("llsq", "gradient", inputs::llsq()),
    ] {
        let once = tool.output(module, function, &input);
        let repeated = tool.output(module, function, &with(input, "min_runs", json!(4)));
        assert_eq!(once, repeated, "{module}");
    }
}

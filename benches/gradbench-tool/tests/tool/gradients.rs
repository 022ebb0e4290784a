//! Each derivative against central differences of its objective.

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
        assert_slope(gradient.pointer(slope).unwrap(), expected, variable);
    }
}

/// The central differences of the numbers under `output`, as the number at `variable` moves.
fn differences(
    tool: &mut Tool,
    module: &str,
    input: &Value,
    variable: &str,
    output: &str,
) -> Vec<f64> {
    let [ahead, behind] = [STEP, -STEP].map(|step| {
        let mut moved = input.clone();
        *moved.pointer_mut(variable).unwrap() = json!(number(input, variable) + step);
        tool.output(module, "objective", &moved)
    });
    let difference = |at: &String| (number(&ahead, at) - number(&behind, at)) / (2.0 * STEP);
    pointers(&ahead, output).iter().map(difference).collect()
}

#[track_caller]
fn assert_slope(found: &Value, expected: f64, variable: &str) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() <= TOLERANCE * expected.abs().max(1.0),
        "the slope by {variable} is {found}, expected {expected}"
    );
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
fn det() {
    for size in [1, 2, 3, 5] {
        let input = inputs::det(size);
        let gradient = Tool::start().output("det", "gradient", &input);
        check("det", "primal", &input, &["A"], &gradient);
    }
}

#[track_caller]
fn check_ba(input: &Value) {
    let mut tool = Tool::start();
    let values = tool.output("ba", "jacobian", input)["vals"].take();
    let variables = ["/cam", "/x", "/w"].map(|field| pointers(input, field)).concat();
    assert_eq!(values.as_array().unwrap().len(), 2 * variables.len() + 1);
    for (column, variable) in variables.iter().enumerate() {
        let slopes = differences(&mut tool, "ba", input, variable, "/reproj_error/elements");
        assert_slope(&values[column], slopes[0], variable);
        assert_slope(&values[variables.len() + column], slopes[1], variable);
    }
    assert_slope(&values[30], differences(&mut tool, "ba", input, "/w", "/w_err/element")[0], "/w");
}

#[test]
fn ba() {
    check_ba(&inputs::ba());
}

#[test]
fn ba_without_a_rotation() {
    let mut input = inputs::ba();
    input["cam"].as_array_mut().unwrap()[..3].fill(json!(0));
    check_ba(&input);
}

#[test]
fn ba_lays_its_blocks_out_by_row() {
    let mut tool = Tool::start();
    let jacobian = tool.output("ba", "jacobian", &inputs::ba());
    // There are 2 cameras, 3 points and 10 observations.
    let block: Vec<_> = (0..11).chain(22..25).chain([31]).collect();
    assert_eq!(jacobian["cols"], json!([&block[..], &block, &[40]].concat()));
    let starts: Vec<_> = (0..300).step_by(15).chain(300..=310).collect();
    assert_eq!(jacobian["rows"], json!(starts));

    let jacobian = tool.output("ba", "jacobian", &with(inputs::ba(), "p", json!(1)));
    assert_eq!(jacobian["rows"], json!([0, 15, 30, 31, 31]));
}

#[track_caller]
fn check_ht(input: &Value, share_columns: usize) {
    let mut tool = Tool::start();
    let jacobian = tool.output("ht", "jacobian", input);
    assert_eq!(pointers(&jacobian, "").len(), 9 * (share_columns + 26));
    for (column, variable) in pointers(input, "/theta").iter().enumerate() {
        for (row, slope) in
            differences(&mut tool, "ht", input, variable, "").into_iter().enumerate()
        {
            assert_slope(&jacobian[row][share_columns + column], slope, variable);
        }
    }
    for (index, variable) in pointers(input, "/us").iter().enumerate() {
        for (row, slope) in
            differences(&mut tool, "ht", input, variable, "").into_iter().enumerate()
        {
            let is_own_point = row / 3 == index / 2;
            let found = if is_own_point { &jacobian[row][index % 2] } else { &json!(0) };
            assert_slope(found, slope, variable);
        }
    }
}

#[test]
fn ht_on_triangles() {
    check_ht(&inputs::ht(), 2);
    check_ht(&with(inputs::ht(), "data/model/is_mirrored", json!(true)), 2);
}

#[test]
fn ht_on_vertices() {
    check_ht(&inputs::ht_simple(), 0);
}

#[test]
fn ht_without_a_rotation() {
    let mut input = inputs::ht();
    input["theta"].as_array_mut().unwrap()[..3].fill(json!(0));
    check_ht(&input, 2);
}

#[test]
fn kmeans() {
    // The cost is quadratic while no point changes cluster, so a long step is exact.
    let step = 1e-3;
    let (mut tool, input) = (Tool::start(), inputs::kmeans());
    let direction = tool.output("kmeans", "dir", &input);
    assert_eq!(pointers(&direction, ""), pointers(&input["centroids"], ""));
    for entry in pointers(&direction, "") {
        let variable = format!("/centroids{entry}");
        let [behind, here, ahead] = [-step, 0.0, step].map(|step| {
            let mut moved = input.clone();
            *moved.pointer_mut(&variable).unwrap() = json!(number(&input, &variable) + step);
            number(&tool.output("kmeans", "cost", &moved), "")
        });
        let expected = 0.5 * step * (ahead - behind) / (ahead - 2.0 * here + behind);
        assert_slope(direction.pointer(&entry).unwrap(), expected, &variable);
    }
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
        ("ba", "jacobian", inputs::ba()),
        ("ht", "jacobian", inputs::ht()),
        ("kmeans", "dir", inputs::kmeans()),
        ("det", "gradient", inputs::det(4)),
    ] {
        let once = tool.output(module, function, &input);
        let repeated = tool.output(module, function, &with(input, "min_runs", json!(4)));
        assert_eq!(once, repeated, "{module}");
    }
}

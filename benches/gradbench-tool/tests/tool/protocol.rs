//! Well-formed conversations.

use serde_json::{Value, json};

use crate::driver::Tool;
use crate::inputs::{self, with};

fn nanoseconds(min_runs: usize, min_seconds: f64) -> Vec<u64> {
    let input = with(inputs::lstm(), "min_runs", json!(min_runs));
    let input = with(input, "min_seconds", json!(min_seconds));
    let response = Tool::start().evaluate("lstm", "objective", &input);
    let read = |timing: &Value| {
        assert_eq!(timing["name"], "evaluate");
        timing["nanoseconds"].as_u64().unwrap()
    };
    response["timings"].as_array().unwrap().iter().map(read).collect()
}

#[test]
fn start_names_the_tool() {
    let response = Tool::start().send(json!({ "id": 0, "kind": "start" }));
    assert_eq!(response, json!({ "id": 0, "tool": "ad-runtime" }));
}

#[test]
fn every_module_is_defined() {
    let mut tool = Tool::start();
    for module in "ba det gmm hello ht kmeans llsq lse lstm ode particle saddle".split(' ') {
        let response = tool.send(json!({ "id": 1, "kind": "define", "module": module }));
        assert_eq!(response, json!({ "id": 1, "success": true }));
    }
}

#[test]
fn other_kinds_are_acknowledged() {
    let mut tool = Tool::start();
    for kind in ["analysis", "unheard-of"] {
        assert_eq!(tool.send(json!({ "id": 2, "kind": kind })), json!({ "id": 2 }));
    }
}

#[test]
fn blank_lines_get_no_response() {
    let response = Tool::start().send_line(b"\n \r\n{\"id\": 3, \"kind\": \"analysis\"}");
    assert_eq!(response, json!({ "id": 3 }));
}

#[test]
fn a_function_runs_min_runs_times_and_at_least_once() {
    assert_eq!(nanoseconds(5, 0.0).len(), 5);
    assert_eq!(nanoseconds(0, 0.0).len(), 1);
}

#[test]
fn a_function_runs_until_min_seconds_have_passed() {
    let times = nanoseconds(1, 0.005);
    let total: u64 = times.iter().sum();
    assert!(total >= 5_000_000);
    assert!(total - times.last().unwrap() < 5_000_000);
}

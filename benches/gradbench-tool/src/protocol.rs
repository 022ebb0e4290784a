//! Messages and their responses.

use serde::Serialize;
use serde_json::Value;

use crate::derivatives::TOOL;
use crate::evals::{self, Evaluation};
use crate::input::Fields;
use crate::timing::Timing;

#[derive(Default, Serialize)]
pub struct Response {
    /// Null if the message's own could not be read.
    id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    success: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timings: Vec<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Response {
    fn success() -> Self {
        Self { success: Some(true), ..Self::default() }
    }

    fn failure(error: String) -> Self {
        Self { success: Some(false), error: Some(error), ..Self::default() }
    }
}

pub fn respond(line: &[u8]) -> Response {
    serde_json::from_slice(line)
        .map_err(|error| format!("invalid JSON: {error}"))
        .and_then(|message| respond_with_id(&message))
        .unwrap_or_else(Response::failure)
}

fn respond_with_id(message: &Value) -> Result<Response, String> {
    let message = Fields::of("the message", message)?;
    Ok(Response {
        id: Some(message.get("id")?),
        ..handle(message).unwrap_or_else(Response::failure)
    })
}

fn handle(message: Fields) -> Result<Response, String> {
    match message.get("kind")? {
        "start" => Ok(Response { tool: Some(TOOL), ..Response::default() }),
        "define" => evals::module(message.get("module")?).map(|_| Response::success()),
        "evaluate" => evaluate(message),
        // The protocol wants every other kind acknowledged, known or not.
        _ => Ok(Response::default()),
    }
}

fn evaluate(message: Fields) -> Result<Response, String> {
    let function = evals::function(message.get("module")?, message.get("function")?)?;
    let Evaluation { output, timings } = function(message.raw("input")?)?;
    if !is_finite(&output) {
        return Err("the output is not finite, which JSON cannot express".into());
    }
    Ok(Response { output: Some(output), timings, ..Response::success() })
}

/// `serde_json` turns infinities and NaN into null.
fn is_finite(output: &Value) -> bool {
    match output {
        Value::Array(items) => items.iter().all(is_finite),
        Value::Object(fields) => fields.values().all(is_finite),
        scalar => !scalar.is_null(),
    }
}

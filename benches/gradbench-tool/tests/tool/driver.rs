//! A running tool to exchange messages with.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Tool {
    process: Child,
    responses: BufReader<ChildStdout>,
}

impl Tool {
    pub fn start() -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_gradbench-tool"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let responses = BufReader::new(process.stdout.take().unwrap());
        Self { process, responses }
    }

    pub fn send_line(&mut self, line: &[u8]) -> Value {
        let stdin = self.process.stdin.as_mut().unwrap();
        stdin.write_all(&[line, b"\n"].concat()).unwrap();
        let mut response = String::new();
        self.responses.read_line(&mut response).unwrap();
        serde_json::from_str(&response).expect("the tool should respond with a line of JSON")
    }

    pub fn send(&mut self, message: Value) -> Value {
        let response = self.send_line(message.to_string().as_bytes());
        assert_eq!(response["id"], message["id"]);
        response
    }

    pub fn evaluate(&mut self, module: &str, function: &str, input: &Value) -> Value {
        self.send(json!({
            "id": 7, "kind": "evaluate", "module": module, "function": function, "input": input,
        }))
    }

    /// The output of an evaluation that has to succeed.
    pub fn output(&mut self, module: &str, function: &str, input: &Value) -> Value {
        let mut response = self.evaluate(module, function, input);
        assert_eq!(response["success"], true, "{response}");
        response["output"].take()
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        // Waiting closes the tool's input first, which ends it.
        let status = self.process.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}

//! `gradbench-tool` with Enzyme's derivatives: the objectives, the JSON and the clock are shared.

mod derivatives;
#[path = "../../gradbench-tool/src/evals/mod.rs"]
mod evals;
#[path = "../../gradbench-tool/src/input.rs"]
mod input;
mod kernels;
#[path = "../../gradbench-tool/src/objectives/mod.rs"]
#[allow(dead_code, reason = "some objectives run only inside the kernels")]
mod plain;
#[path = "../../gradbench-tool/src/protocol.rs"]
mod protocol;
#[path = "../kernels/src/signatures.rs"]
mod signatures;
#[path = "../../gradbench-tool/src/timing.rs"]
mod timing;

mod objectives {
    pub use crate::plain::*;

    /// This objective takes a derivative itself, so it too has to come from a kernel.
    pub mod particle {
        pub use crate::derivatives::squared_miss;
        pub use crate::plain::particle::MAX_STEPS;
    }
}

use std::io::{self, BufRead, BufWriter, Write};
use std::panic::{catch_unwind, resume_unwind};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    keep_freed_memory();
    let mut stdout = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        match catch_unwind(|| protocol::respond(&line)) {
            Ok(response) => serde_json::to_writer(&mut stdout, &response)?,
            Err(cause) => {
                let missing = cause.downcast::<kernels::Missing>();
                let error = missing.unwrap_or_else(|other| resume_unwind(other)).to_string();
                let id = &serde_json::from_slice::<Value>(&line)?["id"];
                write!(stdout, "{}", json!({ "id": id, "success": false, "error": error }))?;
            }
        }
        writeln!(stdout)?;
        stdout.flush()?;
    }
    Ok(())
}

/// The library reuses its tape from call to call, while Enzyme allocates one each time. If glibc
/// gave that memory back to the system, Enzyme alone would pay for page faults in every run.
fn keep_freed_memory() {
    const M_TRIM_THRESHOLD: i32 = -1;
    const M_MMAP_MAX: i32 = -4;
    unsafe extern "C" {
        safe fn mallopt(parameter: i32, value: i32) -> i32;
    }
    mallopt(M_TRIM_THRESHOLD, i32::MAX);
    mallopt(M_MMAP_MAX, 0);
}

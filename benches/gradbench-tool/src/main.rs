//! A [GradBench](https://github.com/gradbench/gradbench) tool: it answers each line of JSON on
//! standard input with one on standard output.

mod derivatives;
mod evals;
mod input;
mod objectives;
mod protocol;
mod timing;

use std::io::{self, BufRead, BufWriter, Write};

fn main() -> io::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    // Bytes rather than `lines`, so that invalid UTF-8 fails one message and not the process.
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        serde_json::to_writer(&mut stdout, &protocol::respond(&line))?;
        writeln!(stdout)?;
        // The eval waits for this response before it sends its next message.
        stdout.flush()?;
    }
    Ok(())
}

//! A service that logs its steps, for `lasso-tla --validate`. See `docs/logs.md`.
//!
//! ```sh
//! cargo run --example leases -- 1000 > run.ndjson
//! lasso-tla examples/leases/Leases --validate run.ndjson
//! ```

mod service;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use self::service::{Bug, serve};

fn arguments() -> Option<(usize, Option<Bug>)> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => Some((1000, None)),
        [lines] => Some((lines.parse().ok()?, None)),
        [lines, bug] => Some((lines.parse().ok()?, Some(Bug::named(bug)?))),
        _ => None,
    }
}

fn main() -> io::Result<ExitCode> {
    let Some((lines, bug)) = arguments() else {
        eprintln!("usage: leases [LINES [early-grant | late-write | long-renewal]]");
        return Ok(ExitCode::FAILURE);
    };
    let mut log = BufWriter::new(io::stdout().lock());
    serve(lines, bug, &mut log)?;
    log.flush().map(|()| ExitCode::SUCCESS)
}

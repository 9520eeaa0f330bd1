//! Usage: postgres URL STATEMENT ARGUMENTS CALLS
//!
//! Prints the microseconds that tokio-postgres, which driftflake is built on, takes by itself to run
//! a statement that was planned under a name that is safe behind a pooler.

use std::error::Error;
use std::time::Instant;

use tokio_postgres::NoTls;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, sql, values, calls] = &arguments[..] else {
        return Err("give a URL, a statement, its arguments and a number of calls".into());
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let (client, connection) = runtime.block_on(tokio_postgres::connect(url, NoTls))?;
    runtime.spawn(connection);
    runtime.block_on(client.batch_execute(&format!("PREPARE own AS {sql}")))?;
    let execute = format!("EXECUTE own({values})");
    let (calls, started) = (calls.parse::<u32>()?, Instant::now());
    for _ in 0..calls {
        runtime.block_on(client.simple_query(&execute))?;
    }
    println!("{}", started.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
    Ok(())
}

//! Usage: postgres URL STATEMENT ARGUMENTS CALLS
//!
//! Prints the microseconds that tokio-postgres, which driftflake is built on, takes by itself to run
//! a statement that was planned under a name that is safe behind a pooler.

use std::error::Error;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::time::Instant;

use tokio_postgres::NoTls;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, sql, values, calls] = &arguments[..] else {
        return Err("give a URL, a statement, its arguments and a number of calls".into());
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let (client, mut connection) = runtime.block_on(tokio_postgres::connect(url, NoTls))?;
    // A task of its own for the connection would make the floor slower than it need be.
    let mut run = |sql: &str| {
        let mut reply = pin!(client.simple_query(sql));
        runtime.block_on(poll_fn(|context| {
            let early = reply.as_mut().poll(context);
            if early.is_ready() {
                return early;
            }
            let _ = Pin::new(&mut connection).poll(context)?;
            reply.as_mut().poll(context)
        }))
    };
    run(&format!("PREPARE own AS {sql}"))?;
    let execute = format!("EXECUTE own({values})");
    let (calls, started) = (calls.parse::<u32>()?, Instant::now());
    for _ in 0..calls {
        run(&execute)?;
    }
    println!("{}", started.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
    Ok(())
}

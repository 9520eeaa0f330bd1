use std::time::Duration;

use tokio::io::{AsyncWriteExt, duplex};

use super::{Cell, Statement, Wire};
use crate::store::Fault;
use crate::store::io::Io;
use crate::store::postgres::stream::without_tls;

const ROW_OF_7: &[u8] = b"D\0\0\0\x0b\0\x01\0\0\0\x017";
const READY: &[u8] = b"Z\0\0\0\x05I";

#[test]
fn a_late_reply_is_not_taken_for_the_next_statements() {
    let (client, mut server) = duplex(1024);
    let mut wire = Wire::new(Box::new(without_tls(client)));
    let io = Io::new(Duration::from_millis(50)).unwrap();
    let mut ask = |reply: &[&[u8]]| {
        io.run(async {
            server.write_all(&reply.concat()).await.unwrap();
            Ok(wire.run(Statement::Again("rise"), &[]).await?)
        })
    };
    assert!(matches!(ask(&[ROW_OF_7, READY]).unwrap()[0][..], [Some(Cell::Integer(7))]));
    assert!(matches!(ask(&[]), Err(Fault::Unavailable(cause)) if cause.contains("did not answer")));
    let late = ask(&[ROW_OF_7, READY]);
    assert!(matches!(late, Err(Fault::Unavailable(cause)) if cause.contains("cut short")));
}

//! Building responses.

use core::fmt::NumBuffer;

use hyper::body::Bytes;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use hyper::{Response, StatusCode};

use super::pieces::Pieces;

pub type Reply = Response<Pieces>;

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");
pub const TEXT: HeaderValue = HeaderValue::from_static("text/plain; charset=utf-8");
const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");
const NO_SNIFF: HeaderValue = HeaderValue::from_static("nosniff");
const LONGEST_ID: usize = 19;

/// Every response starts here. One that a cache replayed would repeat an ID.
fn uncached(content_type: HeaderValue, body: Bytes) -> Reply {
    let mut reply = Response::new(Pieces(body));
    reply.headers_mut().insert(CONTENT_TYPE, content_type);
    reply.headers_mut().insert(CACHE_CONTROL, NO_STORE);
    reply
}

/// For a body that may hold a user's text, which a browser must not take for a page.
pub fn of_type(content_type: HeaderValue, body: impl Into<Bytes>) -> Reply {
    let mut reply = uncached(content_type, body.into());
    reply.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, NO_SNIFF);
    reply
}

pub fn json(value: &serde_json::Value) -> Reply {
    of_type(JSON, value.to_string())
}

pub fn with_status(status: StatusCode, mut reply: Reply) -> Reply {
    *reply.status_mut() = status;
    reply
}

/// IDs in decimal, with fixed text before, between and after them.
#[inline]
pub fn ids(content_type: HeaderValue, [before, between, after]: [&str; 3], ids: &[i64]) -> Reply {
    let size = before.len() + ids.len() * (LONGEST_ID + between.len()) + after.len();
    let mut body = String::with_capacity(size);
    body += before;
    for (index, &id) in ids.iter().enumerate() {
        if index > 0 {
            body += between;
        }
        body += id.format_into(&mut NumBuffer::new());
    }
    body += after;
    uncached(content_type, body.into())
}

//! MongoDB's ObjectIds.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::local::Local;
use crate::error::quoted;
use crate::{Error, ErrorKind, Result};

static MADE: AtomicU64 = AtomicU64::new(0);
/// A batch takes this many at a time, and reads the clock in between.
const RUN: usize = 4096;

/// A MongoDB ObjectId: 4 bytes of Unix seconds, 5 random bytes for the process, and a 3-byte counter.
///
/// ```
/// let id: driftflake::ObjectId = "FFFFFFFF0000000000000000".parse()?;
/// assert_eq!(driftflake::format_time(id.timestamp_ms()), "2106-02-07T06:28:15.000Z");
/// # Ok::<(), driftflake::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub [u8; 12]);

/// Makes an ObjectId.
#[inline]
pub fn object_id() -> ObjectId {
    let mut id = [ObjectId::default()];
    fill_object_ids(&mut id);
    id[0]
}

/// Fills a buffer with new ObjectIds.
#[inline]
pub fn fill_object_ids(buffer: &mut [ObjectId]) {
    fill(buffer, |slot, id| *slot = id);
}

/// The counter carries into the random bytes. Left to wrap, it would repeat within a second.
#[inline]
pub(super) fn fill<T>(slots: &mut [T], put: impl Fn(&mut T, ObjectId)) {
    Local::with(|local| {
        for run in slots.chunks_mut(RUN) {
            let seconds = (local.unix_us() as u64 / 1_000_000) as u32;
            let counts = MADE.fetch_add(run.len() as u64, Relaxed)..;
            for (slot, count) in run.iter_mut().zip(counts) {
                let mut bytes = [0; 12];
                bytes[..4].copy_from_slice(&seconds.to_be_bytes());
                bytes[4..]
                    .copy_from_slice(&local.process.generation.wrapping_add(count).to_be_bytes());
                put(slot, ObjectId(bytes));
            }
        }
    });
}

impl ObjectId {
    /// The second in which it was made, in Unix milliseconds.
    pub fn timestamp_ms(&self) -> i64 {
        let [a, b, c, d, ..] = self.0;
        i64::from(u32::from_be_bytes([a, b, c, d])) * 1000
    }

    /// Writes its hex digits, in lower case, and returns them.
    #[inline]
    pub fn encode<'a>(&self, digits: &'a mut [u8; 24]) -> &'a str {
        const_hex::encode_to_str(self.0, digits).expect("there are two digits a byte")
    }
}

/// Reads 24 hexadecimal digits, in either letter case. Space around them is ignored.
impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The decoder would also take 0x in front.
        let digits = Some(text.trim()).filter(|digits| digits.len() == 24);
        digits.and_then(|digits| const_hex::decode_to_array(digits).ok()).map(Self).ok_or_else(
            || {
                let message =
                    format!("{} is not an ObjectId, which is 24 hex digits", quoted(text));
                Error::new(ErrorKind::InvalidId, message)
            },
        )
    }
}

impl TryFrom<&[u8]> for ObjectId {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self> {
        super::exactly(bytes, "an ObjectId").map(Self)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.encode(&mut [0; 24]))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ObjectId({self})")
    }
}

//! What generators and sequences have in common.

use crate::{Attempt, Generator, Result, Sequence, Value};

/// A [`Generator`] or a [`Sequence`], for code that can use either, as the bindings do. Each method
/// is the one of the same name on those types.
#[expect(missing_docs, reason = "the types that implement it describe each method")]
pub trait Ids: Send + Sync + 'static {
    fn next_id(&self) -> Result<i64>;
    fn next_id_if_ready(&self) -> Option<i64>;
    fn try_next_id(&self) -> Result<Attempt>;
    fn next_ids(&self, count: usize) -> Result<Vec<i64>>;
    fn fill(&self, buffer: &mut [i64]) -> Result<()>;
    fn fill_interruptibly(
        &self,
        buffer: &mut [i64],
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<()>;
    fn fill_ready(&self, buffer: &mut [i64]) -> Result<usize>;
    /// The entries of its status.
    fn status_entries(&self) -> Result<Vec<(&'static str, Value)>>;
    fn options(&self) -> &[(String, String)];
    fn close(&self);
    fn is_closed(&self) -> bool;
}

macro_rules! delegate {
    ($($source:ty),*) => {$(
        impl Ids for $source {
            #[inline]
            fn next_id(&self) -> Result<i64> {
                self.next_id()
            }
            #[inline(always)]
            fn next_id_if_ready(&self) -> Option<i64> {
                self.next_id_if_ready()
            }
            fn try_next_id(&self) -> Result<Attempt> {
                self.try_next_id()
            }
            fn next_ids(&self, count: usize) -> Result<Vec<i64>> {
                self.next_ids(count)
            }
            fn fill(&self, buffer: &mut [i64]) -> Result<()> {
                self.fill(buffer)
            }
            fn fill_interruptibly(
                &self,
                buffer: &mut [i64],
                is_interrupted: &mut dyn FnMut() -> bool,
            ) -> Result<()> {
                self.fill_interruptibly(buffer, is_interrupted)
            }
            #[inline]
            fn fill_ready(&self, buffer: &mut [i64]) -> Result<usize> {
                self.fill_ready(buffer)
            }
            fn status_entries(&self) -> Result<Vec<(&'static str, Value)>> {
                self.status().map(|status| status.entries())
            }
            fn options(&self) -> &[(String, String)] {
                self.options()
            }
            fn close(&self) {
                self.close();
            }
            fn is_closed(&self) -> bool {
                self.is_closed()
            }
        }
    )*};
}

delegate!(Generator, Sequence);

//! Positions that turn into IDs by one multiply and add, which is all that a hot path does.

use crate::state::Word;

/// Positions of a counter whose IDs are evenly spaced.
///
/// It moves to later positions only once the counter has, and `end` is written last and read first.
/// So a reader that finds its words mixed has an `end` that the counter has passed, and gets nothing.
#[derive(Default)]
pub(crate) struct Window {
    end: Word,
    start: Word,
    offset: Word,
}

impl Window {
    /// Opens it from a position that the counter has reached, whose ID is `id`. Threads may race to
    /// do so, provided that IDs rise at least as fast as positions times `step`.
    pub(crate) fn raise(&self, start: u64, end: u64, id: i64, step: u64) {
        self.offset.raise(id as u64 - start * step);
        self.start.raise(start);
        self.end.raise(end);
    }

    /// The same for any IDs, from one thread at a time. It never moves back.
    pub(crate) fn advance(&self, start: u64, end: u64, id: i64, step: u64) {
        if end > self.end.get() {
            self.offset.set((id as u64).wrapping_sub(start.wrapping_mul(step)));
            self.start.set(start);
            self.end.set(end);
        }
    }

    pub(crate) fn shut(&self) {
        self.end.set(0);
    }

    /// Takes the counter's next position. Returns its ID, or the position if it lies outside.
    #[inline]
    pub(crate) fn take(&self, next: &Word, step: u64) -> Result<i64, u64> {
        let (end, start, offset) = (self.end.get(), self.start.get(), self.offset.get());
        let position = next.step();
        if (start..end).contains(&position) {
            Ok(position.wrapping_mul(step).wrapping_add(offset) as i64)
        } else {
            Err(position)
        }
    }

    /// The same among callers that collide. A loser pauses, which leaves the counter's cache line with
    /// the winner for a while. Returns `None`, and takes nothing, outside the window.
    #[inline]
    pub(crate) fn take_in_turn(&self, next: &Word, step: u64) -> Option<i64> {
        const MOST_TRIES: u32 = 8;
        const PAUSES: u32 = 32;
        let (end, start, offset) = (self.end.get(), self.start.get(), self.offset.get());
        for _ in 0..MOST_TRIES {
            let position = Some(next.get()).filter(|position| (start..end).contains(position))?;
            if next.replace(position, position + 1).is_ok() {
                return Some(position.wrapping_mul(step).wrapping_add(offset) as i64);
            }
            (0..PAUSES).for_each(|_| std::hint::spin_loop());
        }
        None
    }
}

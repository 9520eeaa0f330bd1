//! The drift rule: which IDs come next, given the counter, the clock and the ceiling.
//!
//! A counter is one number, its *position*: a tick above a sequence value. Positions only rise, and
//! a higher position is a higher ID. The *ceiling* is the first tick that may not be used yet.

use core::time::Duration;

use crate::{Layout, LayoutError};

/// A layout bound to one worker, with its limit on borrowing. It holds no state.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Rule {
    sequence_mask: u64,
    min_sequence: u64,
    per_tick: u64,
    // Multiplying is cheaper than shifting by a variable on baseline x86-64.
    time_scale: u64,
    sequence_scale: u64,
    node: u64,
    sequence_bits: u32,
    entry_mask: u64,
    pub(crate) drift_ticks: i64,
    pub(crate) margin_ticks: i64,
    pub(crate) layout: Layout,
}

impl Rule {
    /// How far a saved mark lies past the ceiling, unless [`Rule::with_mark_margin`] changes it.
    pub const DEFAULT_MARK_MARGIN: Duration = Duration::from_secs(2);

    /// Binds a layout to values for `worker` and any extra fields. A field left out is 0.
    ///
    /// # Errors
    /// If a value is unknown or does not fit, or the layout's IDs would not increase.
    pub fn new(
        layout: Layout,
        fields: &[(&str, u64)],
        max_drift: Duration,
    ) -> Result<Self, LayoutError> {
        let (time, sequence) = (layout.time(), layout.sequence());
        if sequence.shift() > time.shift() {
            return Err(LayoutError::SequenceAboveTime);
        }
        let (min, max) = layout.sequence_range().into_inner();
        let per_tick = max - min + 1;
        // About half of the range, as a power of two so that it covers small moduli evenly.
        let entry_points = 1 << (per_tick * 2 / 3).max(1).ilog2();
        Ok(Self {
            sequence_mask: sequence.max(),
            min_sequence: min,
            per_tick,
            time_scale: 1 << (time.shift() - sequence.bits()),
            sequence_scale: 1 << sequence.shift(),
            node: layout.node(fields)?,
            sequence_bits: sequence.bits(),
            entry_mask: entry_points - 1,
            drift_ticks: whole_ticks(&layout, max_drift),
            margin_ticks: whole_ticks(&layout, Self::DEFAULT_MARK_MARGIN),
            layout,
        })
    }

    /// Sets how far a saved mark lies past the ceiling. A longer margin means fewer writes, and
    /// timestamps that run ahead by up to that much after a restart.
    pub fn with_mark_margin(self, margin: Duration) -> Self {
        Self { margin_ticks: whole_ticks(&self.layout, margin), ..self }
    }

    /// Changes the bits that all IDs share. Those of the time and the sequence are ignored.
    pub fn with_node(self, node: u64) -> Self {
        let mask: u64 = self.layout.node_fields().map(|field| field.max() << field.shift()).sum();
        Self { node: node & mask, ..self }
    }

    /// The layout.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The bits that all of this rule's IDs share.
    pub fn node(&self) -> u64 {
        self.node
    }

    /// The tick that holds a moment. It is negative before the epoch.
    #[inline]
    pub fn tick_at(&self, unix_us: i64) -> i64 {
        self.layout.tick_at(unix_us)
    }

    /// The moment at which a tick starts, in Unix microseconds.
    pub fn start_of_us(&self, tick: i64) -> i64 {
        self.layout.start_of_us(tick)
    }

    /// The lowest position of a tick, which is held within the layout's lifetime.
    #[inline]
    pub fn position_of(&self, tick: i64) -> u64 {
        (tick.clamp(0, self.layout.end_tick()) as u64) << self.sequence_bits
    }

    /// The tick of a position.
    #[inline]
    pub fn tick_of(&self, position: u64) -> i64 {
        (position >> self.sequence_bits) as i64
    }

    /// The ID at a position, unless the layout leaves its sequence value out.
    #[inline]
    pub fn id_at(&self, position: u64) -> Option<i64> {
        let offset = (position & self.sequence_mask).wrapping_sub(self.min_sequence);
        (offset < self.per_tick).then(|| self.spread(position))
    }

    #[inline]
    fn spread(&self, position: u64) -> i64 {
        let time = (position & !self.sequence_mask).wrapping_mul(self.time_scale);
        (time | ((position & self.sequence_mask) * self.sequence_scale) | self.node) as i64
    }

    /// The difference between neighbouring IDs of one tick.
    #[inline]
    pub fn sequence_step(&self) -> u64 {
        self.sequence_scale
    }

    /// The position after the last ID of a position's tick.
    #[inline]
    pub fn end_of_stretch(&self, position: u64) -> u64 {
        (position & !self.sequence_mask) + self.min_sequence + self.per_tick
    }

    /// The first position from `position` on that has an ID.
    #[inline]
    pub(crate) fn settle(&self, position: u64) -> u64 {
        let sequence = position & self.sequence_mask;
        if sequence >= self.min_sequence + self.per_tick {
            (position | self.sequence_mask).saturating_add(1 + self.min_sequence)
        } else {
            position - sequence + sequence.max(self.min_sequence)
        }
    }

    /// Takes up to `count` IDs from a counter at `next`, or none if it has reached `ceiling`.
    ///
    /// The counter jumps to the clock's tick if it is behind. If it is ahead, through a burst or a
    /// clock that stepped back, it carries on into the following ticks.
    #[inline(always)]
    pub fn take(&self, next: u64, now_tick: i64, ceiling: i64, count: u64) -> Option<Run> {
        let start = if self.tick_of(next) < now_tick {
            // A varied start keeps `id % shards` even when most ticks have only one ID.
            let entry = scramble(now_tick as u64 ^ self.node.rotate_left(32)) & self.entry_mask;
            self.position_of(now_tick) + self.min_sequence + entry
        } else {
            self.settle(next)
        };
        let tick = self.tick_of(start);
        if tick >= ceiling || tick < 0 {
            return None;
        }
        let used = (start & self.sequence_mask) - self.min_sequence;
        let room = (ceiling - tick) as u64 * self.per_tick - used;
        let len = count.min(room);
        let end = if used + len < self.per_tick {
            start + len
        } else {
            let ticks = ((used + len) / self.per_tick) as i64;
            self.position_of(tick + ticks) + self.min_sequence + (used + len) % self.per_tick
        };
        Some(Run { start, len, end, room_left: room - len })
    }

    /// The first ID of a run.
    #[inline]
    pub fn first_id(&self, run: &Run) -> i64 {
        self.spread(run.start)
    }

    /// A run's IDs, one stretch for each tick, in a form that compiles to vector stores.
    #[inline]
    pub fn stretches(&self, run: &Run) -> impl Iterator<Item = Stretch> + use<'_> {
        let (mut position, mut left) = (run.start, run.len);
        core::iter::from_fn(move || {
            let in_tick = self.end_of_stretch(position) - position;
            let len = left.min(in_tick);
            let first = self.spread(position);
            left -= len;
            position = self.settle(position + len);
            (len > 0).then_some(Stretch { first, step: self.sequence_scale as i64, len })
        })
    }

    /// The first tick all of whose IDs are greater than `id`, if the layout has one.
    pub fn first_tick_above(&self, id: i64) -> Option<i64> {
        let (mut low, mut high) = (0, self.layout.end_tick());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.lowest_id_from(self.position_of(middle)) > id {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        (low < self.layout.end_tick()).then_some(low)
    }

    /// The lowest ID that a counter at `position` can still issue.
    pub fn lowest_id_from(&self, position: u64) -> i64 {
        self.spread(self.settle(position))
    }
}

fn whole_ticks(layout: &Layout, span: Duration) -> i64 {
    (span.as_micros() / layout.tick_us() as u128).min(layout.end_tick() as u128) as i64
}

/// Consecutive IDs of one counter, which may span ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    start: u64,
    /// How many IDs it has.
    pub len: u64,
    /// The counter's position after it.
    pub end: u64,
    /// How many IDs remain between it and the ceiling.
    pub room_left: u64,
}

/// Evenly spaced IDs, such as those of a run that share a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    first: i64,
    step: i64,
    /// How many IDs it has.
    pub len: u64,
}

impl Stretch {
    /// `len` IDs from `first` on, `step` apart.
    #[inline]
    pub fn new(first: i64, step: i64, len: u64) -> Self {
        Self { first, step, len }
    }

    /// The ID at an index below `len`.
    #[inline]
    pub fn id(&self, index: u64) -> i64 {
        self.first + index as i64 * self.step
    }

    /// The IDs, in rising order.
    #[inline]
    pub fn ids(self) -> impl ExactSizeIterator<Item = i64> {
        let mut id = self.first.wrapping_sub(self.step);
        (0..self.len as usize).map(move |_| {
            id = id.wrapping_add(self.step);
            id
        })
    }
}

/// Spreads each bit of `value` over the result (the SplitMix64 finaliser). It is not cryptographic.
/// State files hold its results, so it never changes.
#[inline]
pub fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

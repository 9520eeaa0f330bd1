package io.github.driftflake;

import java.lang.ref.Reference;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;

/** The parts of an ID. Two are equal if they have the same ID and the same parts. */
public final class Decoded {
  private final Layout layout;
  private final long id;
  private final long timestampMs;

  /** The time is read here, which checks the ID. Other parts are read when they are asked for. */
  Decoded(Layout layout, long id) {
    this.layout = layout;
    this.id = id;
    try {
      timestampMs = Native.timestampMs(layout.handle, id);
    } finally {
      Reference.reachabilityFence(layout);
    }
  }

  /**
   * Gives the whole.
   *
   * @return the ID itself
   */
  public long id() {
    return id;
  }

  /**
   * Says when the ID was made.
   *
   * @return the start of its tick, in Unix milliseconds
   */
  public long timestampMs() {
    return timestampMs;
  }

  /**
   * Says when the ID was made.
   *
   * @return the start of its tick
   */
  public Instant time() {
    return Instant.ofEpochMilli(timestampMs);
  }

  /**
   * Says who made the ID.
   *
   * @return the worker number, which is 0 in a layout with no {@code worker} field
   */
  public long worker() {
    try {
      return Native.worker(layout.handle, id);
    } finally {
      Reference.reachabilityFence(layout);
    }
  }

  /**
   * Gives the sequence field.
   *
   * @return the ID's place within its tick
   */
  public long sequence() {
    try {
      return Native.sequence(layout.handle, id);
    } finally {
      Reference.reachabilityFence(layout);
    }
  }

  /**
   * Gives each field that is neither time nor sequence, such as {@code datacenter}.
   *
   * @return an unmodifiable map from name to value, from the highest field to the lowest
   */
  public Map<String, Long> fields() {
    try {
      return Collections.unmodifiableMap(Native.fields(layout.handle, id));
    } finally {
      Reference.reachabilityFence(layout);
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Decoded that
        && id == that.id
        && timestampMs == that.timestampMs
        && sequence() == that.sequence()
        && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return String.format(
        "Decoded(id=%s, time=%s, fields=%s, sequence=%s)", id, time(), fields(), sequence());
  }
}

package io.github.driftflake;

import java.util.Collections;
import java.util.Map;

/** What {@link Status} and {@link SequenceStatus} have in common. */
public abstract sealed class Health permits Status, SequenceStatus {
  private final Map<String, Object> entries;

  Health(Map<String, Object> entries) {
    this.entries = Collections.unmodifiableMap(entries);
  }

  /**
   * Says whether IDs can be had.
   *
   * @return for a generator, whether a call would not wait; for a sequence, whether IDs are in hand
   *     or its last visit to the store succeeded
   */
  public final boolean isReady() {
    return (Boolean) entries.get("ready");
  }

  /**
   * Gives every value, for a health check or a log.
   *
   * @return an unmodifiable map from names such as {@code waits} and {@code store_error}, the same
   *     in every language, to a Long, Boolean, String or null
   */
  public final Map<String, Object> asMap() {
    return entries;
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + entries;
  }
}

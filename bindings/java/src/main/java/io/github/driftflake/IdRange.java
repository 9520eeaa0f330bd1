package io.github.driftflake;

/**
 * The IDs of a span of time, for a query such as {@code WHERE id BETWEEN ? AND ?}.
 *
 * @param lowest the lowest ID, which is in the range
 * @param highest the highest ID, which is in the range
 */
public record IdRange(long lowest, long highest) {
  /**
   * Tests an ID.
   *
   * @param id any ID
   * @return whether it lies in the range
   */
  public boolean contains(long id) {
    return lowest <= id && id <= highest;
  }
}

package io.github.driftflake;

import java.lang.ref.Reference;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * A {@link Generator} or a {@link Sequence}, for code that can use either. It is safe to share
 * between threads.
 *
 * <p>If the thread is interrupted, a call that has to wait fails with the code {@code interrupted},
 * and the thread stays interrupted.
 */
public abstract sealed class Ids implements AutoCloseable, LongSupplier
    permits Generator, Sequence {
  /** Closing does not free it, so a call in another thread needs no lock. */
  final long handle;

  Ids(long handle) {
    this.handle = handle;
    Native.CLEANER.register(this, () -> Native.freeIds(handle));
  }

  /**
   * Takes an ID.
   *
   * @return an ID greater than all that this object gave before
   * @throws DriftflakeException if a wait is interrupted or would pass the timeout, the state file
   *     or the store fails, no IDs are left, or this is closed
   */
  public final long nextId() {
    try {
      return Native.nextId(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Takes an ID, as {@link #nextId} does. */
  @Override
  public final long getAsLong() {
    return nextId();
  }

  /**
   * Takes an ID unless that means sleeping, for an event loop. About one call of a generator in two
   * seconds syncs the state file. A strict sequence visits its store in each call.
   *
   * @return an ID, or when to come back
   * @throws DriftflakeException as {@link #nextId} does, but with no wait first
   */
  public final Attempt tryNextId() {
    try {
      return new Attempt(Native.tryNextId(handle));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Takes a batch. What exceeds a generator's allowance comes at its layout's rate.
   *
   * @param count how many IDs to take
   * @return new IDs in rising order
   * @throws DriftflakeException as {@link #nextId} does, and at once with the code {@code
   *     invalid_argument} if the count is negative or past the limit for one call
   */
  public final long[] nextIds(int count) {
    Native.checkBatch(count);
    long[] ids = new long[count];
    fill(ids);
    return ids;
  }

  /**
   * Fills an array with new IDs in rising order.
   *
   * @param array the array to overwrite
   * @throws DriftflakeException as {@link #nextIds} does; the array may then be partly filled
   */
  public final void fill(long[] array) {
    fill(array, 0, array.length);
  }

  /**
   * Fills part of an array with new IDs in rising order.
   *
   * @param array the array to write to
   * @param offset the index of the first ID
   * @param count how many IDs to take
   * @throws IndexOutOfBoundsException if that part is not within the array
   * @throws DriftflakeException as {@link #nextIds} does; the part may then be partly filled
   */
  public final void fill(long[] array, int offset, int count) {
    Objects.checkFromIndexSize(offset, count, array.length);
    try {
      Native.fill(handle, array, offset, count);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Makes later calls fail with the code {@code closed}. Calls in progress finish or fail. Closing
   * twice is harmless, and garbage collection closes it too.
   */
  @Override
  public final void close() {
    try {
      Native.close(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Says whether this is closed.
   *
   * @return whether {@link #close} was called
   */
  public final boolean isClosed() {
    try {
      return Native.isClosed(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public final String toString() {
    try {
      return Native.describe(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  final Map<String, Object> statusEntries() {
    try {
      return Native.status(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}

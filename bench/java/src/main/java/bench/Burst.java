package bench;

import java.util.function.LongSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** A million single calls from rest, on the standard layout. */
@State(Scope.Benchmark)
public class Burst {
  private static final int CALLS = 1_000_000;

  @Param({"floor+clock", "driftflake", "yitter", "cosid", "hutool"})
  public String subject;

  private LongSupplier ids;

  @Setup
  public void open() {
    ids = Subjects.open(subject, Subjects.STANDARD);
  }

  /** A burst borrows 244 ms, and this pays it back. */
  @Setup(Level.Iteration)
  public void rest() throws InterruptedException {
    Thread.sleep(260);
  }

  @Benchmark
  @BenchmarkMode(Mode.SingleShotTime)
  @Warmup(iterations = 3)
  @Measurement(iterations = Main.ROUNDS)
  @OperationsPerInvocation(CALLS)
  public void burst(Blackhole sink) {
    for (int call = 0; call < CALLS; call++) {
      sink.consume(ids.getAsLong());
    }
  }
}

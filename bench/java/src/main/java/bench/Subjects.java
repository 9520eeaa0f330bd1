package bench;

import cn.hutool.core.lang.Snowflake;
import com.github.yitter.contract.IdGeneratorOptions;
import com.github.yitter.idgen.DefaultIdGenerator;
import io.github.driftflake.Generator;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import me.ahoo.cosid.CosId;
import me.ahoo.cosid.snowflake.MillisecondSnowflakeId;

/** Each library, set up alike. A JVM times only one, so the JIT inlines its supplier. */
final class Subjects {
  /** So many sequence bits that no call waits. */
  static final int WIDE = 21;

  static final int STANDARD = 12;

  private static final int BITS_BELOW_TIME = 22;

  private Subjects() {}

  private static native long empty(long value);

  private static native long clockAndAdd();

  static Generator driftflake(int sequenceBits) {
    return Generator.builder()
        .worker(1)
        .workerBits(BITS_BELOW_TIME - sequenceBits)
        .sequenceBits(sequenceBits)
        .stateDir(Path.of(System.getProperty("java.io.tmpdir"), "state"))
        .build();
  }

  @SuppressWarnings("restricted")
  static LongSupplier open(String subject, int sequenceBits) {
    int workerBits = BITS_BELOW_TIME - sequenceBits;
    return switch (subject) {
      case "driftflake" -> driftflake(sequenceBits)::nextId;
      case "floor" -> {
        System.load(System.getProperty("floor"));
        yield () -> empty(1);
      }
      case "floor+clock" -> {
        System.load(System.getProperty("floor"));
        yield Subjects::clockAndAdd;
      }
      case "yitter" -> {
        var options = new IdGeneratorOptions((short) 1);
        options.WorkerIdBitLength = (byte) workerBits;
        options.SeqBitLength = (byte) sequenceBits;
        yield new DefaultIdGenerator(options)::newLong;
      }
      case "cosid" ->
          new MillisecondSnowflakeId(CosId.COSID_EPOCH, 41, workerBits, sequenceBits, 1)::generate;
      // Its layout is fixed, so it takes part only where that is the one asked for.
      case "hutool" -> new Snowflake(1, 0)::nextId;
      default -> throw new IllegalArgumentException(subject);
    };
  }
}

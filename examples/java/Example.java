// After `ci/package java`:
// java --enable-native-access=ALL-UNNAMED -cp dist/driftflake-*.jar examples/java/Example.java

import io.github.driftflake.Decoded;
import io.github.driftflake.Generator;

void main() {
  try (var ids = Generator.builder().worker(1).build()) {
    long id = ids.nextId();
    IO.println(id);

    Decoded parts = ids.decode(id);
    IO.println("made at " + parts.time() + " by worker " + parts.worker());
    IO.println("a batch: " + Arrays.toString(ids.nextIds(3)));
    IO.println("ahead of the clock by " + ids.status().lead().toMillis() + " ms");
  }
}

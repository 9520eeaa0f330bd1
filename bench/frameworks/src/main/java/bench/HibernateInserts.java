package bench;

import io.github.driftflake.hibernate.DriftflakeId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.UuidGenerator;
import org.hibernate.cfg.Configuration;

public final class HibernateInserts {
  @Entity
  @Table(name = "orders")
  static class Flake {
    @Id @DriftflakeId Long id;
    String item = "book";
  }

  @Entity
  @Table(name = "orders")
  static class Random {
    @Id
    @UuidGenerator(style = UuidGenerator.Style.RANDOM)
    UUID id;

    String item = "book";
  }

  public static void main(String[] arguments) throws SQLException {
    try (var flakes = open(Flake.class);
        var randoms = open(Random.class)) {
      Rounds.run(
          "hibernate",
          arguments,
          new Rounds.Kind("driftflake", "bigint", insert(flakes, Flake::new)),
          new Rounds.Kind("uuid4", "uuid", insert(randoms, Random::new)));
    }
  }

  private static SessionFactory open(Class<?> entity) {
    return new Configuration()
        .addAnnotatedClass(entity)
        .setProperty("jakarta.persistence.jdbc.url", Rounds.URL + "?reWriteBatchedInserts=true")
        .setProperty("jakarta.persistence.jdbc.user", Rounds.USER)
        .setProperty("jakarta.persistence.jdbc.password", Rounds.PASSWORD)
        .setProperty("hibernate.jdbc.batch_size", Rounds.BATCH)
        .buildSessionFactory();
  }

  private static IntConsumer insert(SessionFactory factory, Supplier<Object> newRow) {
    return rows ->
        factory.inTransaction(session -> {
          for (int row = 1; row <= rows; row++) {
            session.persist(newRow.get());
            if (row % Rounds.BATCH == 0) {
              session.flush();
              session.clear();
            }
          }
        });
  }
}

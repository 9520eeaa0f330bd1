package adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.driftflake.Layout;
import io.github.driftflake.hibernate.DriftflakeId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Hibernate with no Spring. */
class HibernateTest {
  private static final long GIVEN = 636507967185264641L;

  @Entity(name = "lines")
  static class Line {
    @Id @DriftflakeId long id;
  }

  private static Configuration configuration(String namespace) {
    return new Configuration()
        .addAnnotatedClass(Order.class)
        .addAnnotatedClass(Line.class)
        .setProperty("jakarta.persistence.jdbc.url", Postgres.URL)
        .setProperty("jakarta.persistence.jdbc.user", Postgres.USER)
        .setProperty("jakarta.persistence.jdbc.password", Postgres.PASSWORD)
        .setProperty("hibernate.hbm2ddl.auto", "create")
        .setProperty("driftflake.namespace", namespace);
  }

  @Test
  void entitiesShareOneLeaseUntilTheFactoryCloses() throws Exception {
    try (SessionFactory factory =
        configuration("shared").setProperty("driftflake.workers", "40-41").buildSessionFactory()) {
      var order = new Order();
      var line = new Line();
      var given = new Order();
      given.id = GIVEN;
      factory.inTransaction(session -> {
        session.persist(order);
        session.persist(line);
        session.persist(given);
      });
      assertThat(line.id).isGreaterThan(order.id);
      assertThat(Layout.of("snowflake").decode(order.id).worker()).isBetween(40L, 41L);
      assertThat(factory.<Long>fromSession(s -> s.find(Order.class, GIVEN).id)).isEqualTo(GIVEN);
      assertThat(Postgres.heldIn("shared")).isOne();

      // Spring Data's save() merges an entity that has its key.
      given.id = GIVEN + 1;
      assertThat(factory.<Long>fromTransaction(s -> s.merge(given).id)).isEqualTo(GIVEN + 1);
      assertThat(factory.<Long>fromTransaction(s -> s.merge(order).id)).isEqualTo(order.id);
      assertThat(factory.<Long>fromTransaction(s -> s.merge(new Line()).id)).isGreaterThan(line.id);
    }
    assertThat(Postgres.heldIn("shared")).isZero();
  }

  @Test
  void aDataSourceIsLeasedFrom() throws Exception {
    var configuration = new Configuration().addAnnotatedClass(Order.class);
    configuration.setProperty("hibernate.hbm2ddl.auto", "create");
    configuration.setProperty("driftflake.namespace", "source");
    var source = new DriverManagerDataSource(Postgres.URL, Postgres.USER, Postgres.PASSWORD);
    configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", source);
    try (SessionFactory factory = configuration.buildSessionFactory()) {
      factory.inTransaction(session -> session.persist(new Order()));
      assertThat(Postgres.heldIn("source")).isOne();
    }
  }

  @Test
  void theDriversTlsSettingsAreFollowed(@TempDir Path folder) throws Exception {
    Path authority = Files.copy(Path.of(Postgres.CA), folder.resolve("authority.pem"));
    try (SessionFactory factory =
        configuration("tls")
            .setProperty("hibernate.connection.sslmode", "verify-ca")
            .setProperty("hibernate.connection.sslrootcert", authority.toString())
            .buildSessionFactory()) {
      Files.copy(Path.of(Postgres.STRANGER), authority, StandardCopyOption.REPLACE_EXISTING);
      assertThatThrownBy(() -> factory.inTransaction(session -> session.persist(new Order())))
          .hasMessageContainingAll("certificate", "set store");
    }
  }
}

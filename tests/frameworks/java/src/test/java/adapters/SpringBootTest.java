package adapters;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.driftflake.Generator;
import jakarta.persistence.EntityManagerFactory;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;
import org.awaitility.Awaitility;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ClassUtils;

class SpringBootTest {
  @AutoConfigurationPackage
  static class Entities {}

  private final ApplicationContextRunner bare =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  ClassUtils.resolveClassName(
                      "io.github.driftflake.spring.DriftflakeAutoConfiguration", null)));

  /** Its database comes from the SPRING_DATASOURCE_* variables. */
  private final ApplicationContextRunner withDatabase =
      bare.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class));

  @Test
  void propertiesOverrideTheDatabase(@TempDir Path folder) {
    withDatabase
        .withPropertyValues(
            "driftflake.layout=twitter",
            "driftflake.datacenter=3",
            "driftflake.worker=9",
            "driftflake.maxDrift=200ms",
            "driftflake.state-dir=" + folder,
            "driftflake.store=${NOT_SET:}")
        .withSystemProperties("driftflake.tmpdir=" + folder)
        .run(context -> {
          Generator ids = context.getBean(Generator.class);
          assertThat(ids.decode(ids.nextId()).fields())
              .isEqualTo(Map.of("datacenter", 3L, "worker", 9L));
          assertThat(ids.status().asMap())
              .containsEntry("max_drift_ms", 200L)
              .doesNotContainKey("store");
        });
  }

  @Test
  void aVariableOverridesAFile() {
    var variables =
        new SystemEnvironmentPropertySource(
            "test-systemEnvironment", Map.of("DRIFTFLAKE_MAX_DRIFT", "300ms"));
    bare.withPropertyValues("driftflake.worker=1", "driftflake.max-drift=200ms")
        .withInitializer(
            context -> context.getEnvironment().getPropertySources().addFirst(variables))
        .run(context ->
            assertThat(context.getBean(Generator.class).status().asMap())
                .containsEntry("max_drift_ms", 300L));
  }

  @Test
  void aMistakeStopsTheStart() {
    bare.withPropertyValues("driftflake.wroker=1")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("mean worker?"));
    bare.run(context -> assertThat(context).getFailure().hasMessageContaining("DRIFTFLAKE_STORE"));
  }

  @Test
  void itStepsAside() {
    bare.withPropertyValues("driftflake.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean(Generator.class));
    Generator own = Generator.builder().buildRepeatable();
    bare.withBean(Generator.class, () -> own)
        .run(context -> assertThat(context).getBean(Generator.class).isSameAs(own));
  }

  @Test
  void hibernateDrawsFromTheBeanOnAnEmbeddedDatabase() {
    withDatabase
        .withConfiguration(AutoConfigurations.of(HibernateJpaAutoConfiguration.class))
        .withUserConfiguration(Entities.class)
        .withPropertyValues(
            "spring.datasource.url=jdbc:h2:mem:shop",
            "spring.jpa.defer-datasource-initialization=true",
            "driftflake.layout=yitter")
        .run(context -> {
          var order = new Order();
          context
              .getBean(EntityManagerFactory.class)
              .unwrap(SessionFactory.class)
              .inTransaction(session -> session.persist(order));
          assertThat(order.id).isBetween(1L, context.getBean(Generator.class).nextId());
        });
  }

  @Test
  void healthIsDownWhileNoLeaseCanBeHad() {
    withDatabase
        .withPropertyValues("driftflake.namespace=health", "driftflake.lease=1s")
        .run(context -> {
          HealthIndicator indicator = context.getBean(HealthIndicator.class);
          var patiently = Awaitility.await().atMost(Duration.ofSeconds(60));
          try (var connection =
              DriverManager.getConnection(Postgres.URL, Postgres.USER, Postgres.PASSWORD)) {
            connection.setAutoCommit(false);
            connection.createStatement().execute("LOCK TABLE driftflake_workers");
            patiently.until(() -> indicator.health().getStatus().equals(Status.DOWN));
          }
          patiently.until(() -> indicator.health().getStatus().equals(Status.UP));
          assertThat(indicator.health().getDetails()).containsEntry("namespace", "health");
          assertThat(indicator.health().toString()).doesNotContain("p@ss", "p%40ss");
        });
  }
}

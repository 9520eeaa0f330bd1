package io.github.driftflake.hibernate;

import io.github.driftflake.Generator;
import io.github.driftflake.jdbc.DatabaseUrl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.service.ServiceRegistry;

/** Opens a generator from a session factory's settings. */
final class FactorySettings {
  private FactorySettings() {}

  /** Each entity type has a generator of its own, and they share one lease. */
  static LongSupplier open(SessionFactoryImplementor factory) {
    ServiceRegistry services = factory.getServiceRegistry();
    Map<String, Object> settings = services.getService(ConfigurationService.class).getSettings();
    Object source = settings.get(DriftflakeIdGenerator.SOURCE_PROPERTY);
    if (source != null) {
      return (LongSupplier) source;
    }
    Generator.Builder builder = Generator.builder();
    database(services, settings).ifPresent(url -> builder.option("database", url));
    Map<String, Object> options = under("driftflake.", settings);
    // Hibernate's settings include the system properties, and these two are the loader's.
    options.keySet().removeAll(List.of("library", "tmpdir"));
    Generator ids = builder.options(options).build();
    factory.addObserver(
        new SessionFactoryObserver() {
          private static final long serialVersionUID = 1;

          @Override
          public void sessionFactoryClosed(SessionFactory closed) {
            ids.close();
          }
        });
    return ids;
  }

  private static Optional<String> database(ServiceRegistry services, Map<String, Object> settings) {
    // With a database for each tenant, there is none.
    ConnectionProvider provider = services.getService(ConnectionProvider.class);
    if (provider != null && provider.isUnwrappableAs(DataSource.class)) {
      return Optional.of(DatabaseUrl.of(provider.unwrap(DataSource.class)));
    }
    Map<String, Object> driver = under("hibernate.connection.", settings);
    Optional.ofNullable(driver.remove("username")).ifPresent(user -> driver.put("user", user));
    driver.putAll(under("jakarta.persistence.jdbc.", settings));
    return Optional.ofNullable(driver.remove("url"))
        .map(url -> DatabaseUrl.of(url.toString(), driver));
  }

  private static Map<String, Object> under(String prefix, Map<String, Object> settings) {
    Map<String, Object> found = new HashMap<>();
    settings.forEach((name, value) -> {
      if (name.startsWith(prefix) && value != null) {
        found.put(name.substring(prefix.length()), value);
      }
    });
    return found;
  }
}

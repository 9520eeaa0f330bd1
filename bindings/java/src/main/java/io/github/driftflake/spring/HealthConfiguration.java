package io.github.driftflake.spring;

import io.github.driftflake.Generator;
import io.github.driftflake.Status;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator {@code driftflake}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnProperty(name = "management.health.driftflake.enabled", matchIfMissing = true)
class HealthConfiguration {
  @Bean
  @ConditionalOnMissingBean(name = "driftflakeHealthIndicator")
  HealthIndicator driftflakeHealthIndicator(Generator ids) {
    return () -> {
      Status status = ids.status();
      Map<String, Object> details = new LinkedHashMap<>(status.asMap());
      details.values().removeIf(Objects::isNull);
      return (status.isReady() ? Health.up() : Health.down()).withDetails(details).build();
    };
  }
}

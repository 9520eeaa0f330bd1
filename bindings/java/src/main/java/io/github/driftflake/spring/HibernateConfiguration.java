package io.github.driftflake.spring;

import io.github.driftflake.Generator;
import io.github.driftflake.hibernate.DriftflakeIdGenerator;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.util.function.SingletonSupplier;

/** Makes {@code @DriftflakeId} draw from the application's {@link Generator}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(
    value = AbstractEntityManagerFactoryBean.class,
    name = "org.hibernate.generator.Generator")
class HibernateConfiguration {
  /** A HibernatePropertiesCustomizer would miss hand-made factories. */
  @Bean
  static BeanPostProcessor driftflakeHibernateSource(ObjectProvider<Generator> generators) {
    // Not before the first insert: the generator waits for the schema, which Hibernate may create.
    Supplier<Generator> ids = SingletonSupplier.of(() -> generators.getObject());
    LongSupplier source = () -> ids.get().nextId();
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
          factory.getJpaPropertyMap().putIfAbsent(DriftflakeIdGenerator.SOURCE_PROPERTY, source);
        }
        return bean;
      }
    };
  }
}

/** Fast 64-bit, time-ordered IDs that never repeat. */
@SuppressWarnings("requires-automatic")
module io.github.driftflake {
  // Only the adapters use these.
  requires static com.baomidou.mybatis.plus.core;
  requires static com.fasterxml.jackson.annotation;
  requires static com.fasterxml.jackson.core;
  requires static com.fasterxml.jackson.databind;
  requires static java.naming;
  requires static java.sql;
  requires static org.hibernate.orm.core;
  requires static spring.beans;
  requires static spring.boot;
  requires static spring.boot.autoconfigure;
  requires static spring.boot.health;
  requires static spring.boot.sql;
  requires static spring.context;
  requires static spring.core;
  requires static spring.orm;
  requires static tools.jackson.core;
  requires static tools.jackson.databind;

  exports io.github.driftflake;
  exports io.github.driftflake.hibernate;
  exports io.github.driftflake.jackson;
  exports io.github.driftflake.jdbc;
  exports io.github.driftflake.mybatisplus;

  opens io.github.driftflake.jackson;
  opens io.github.driftflake.spring;
}

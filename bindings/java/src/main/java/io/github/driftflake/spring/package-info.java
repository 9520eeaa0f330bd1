/** Auto-configuration for Spring Boot 4. */
package io.github.driftflake.spring;

/** Primary keys for Hibernate 7. */
package io.github.driftflake.hibernate;

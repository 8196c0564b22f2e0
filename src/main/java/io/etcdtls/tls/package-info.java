/** A member's TLS as a value, what is wanted of it, and what a change must keep and may cost. */
@NullMarked
package io.etcdtls.tls;

import org.jspecify.annotations.NullMarked;

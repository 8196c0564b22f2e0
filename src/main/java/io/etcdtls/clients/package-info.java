/** Which clients a change would lock out, and how each moves to TLS. */
@NullMarked
package io.etcdtls.clients;

import org.jspecify.annotations.NullMarked;

/** A throw-away cluster on loopback, behind a real SSH server, with a write load. */
@NullMarked
package io.etcdtls.demo;

import org.jspecify.annotations.NullMarked;

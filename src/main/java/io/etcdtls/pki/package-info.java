/** Reads, issues and judges certificates, by the rules of Go's crypto/x509 rather than Java's. */
@NullMarked
package io.etcdtls.pki;

import org.jspecify.annotations.NullMarked;

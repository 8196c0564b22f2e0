/** The one lifecycle of every command that changes a cluster. It needs no terminal. */
@NullMarked
package io.etcdtls.operation;

import org.jspecify.annotations.NullMarked;

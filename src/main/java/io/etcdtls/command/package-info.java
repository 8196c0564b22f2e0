/** A small class for each command. Each says what is wanted, and needs no terminal. */
@NullMarked
package io.etcdtls.command;

import org.jspecify.annotations.NullMarked;

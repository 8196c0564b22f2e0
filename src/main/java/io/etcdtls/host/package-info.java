/** Runs commands, reads files and opens tunnels: over SSH, or from a folder that holds a copy of a host. */
@NullMarked
package io.etcdtls.host;

import org.jspecify.annotations.NullMarked;

/** Runs as they are stored, in the journal and on the hosts. */
@NullMarked
package io.etcdtls.journal;

import org.jspecify.annotations.NullMarked;

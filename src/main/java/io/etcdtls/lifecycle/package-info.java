/** The one way in which a command changes a cluster. */
@NullMarked
package io.etcdtls.lifecycle;

import org.jspecify.annotations.NullMarked;

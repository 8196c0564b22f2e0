/** The one loop that acts, with its journal, its lock and its hands on the hosts. */
@NullMarked
package io.etcdtls.rollout;

import org.jspecify.annotations.NullMarked;

/** The one loop that acts, with its journal, its lock and the scripts that change the hosts. */
@NullMarked
package io.etcdtls.rollout;

import org.jspecify.annotations.NullMarked;

/** The state machine and the gate. Both are pure: a run, its history and an observation give the next action. */
@NullMarked
package io.etcdtls.migration;

import org.jspecify.annotations.NullMarked;

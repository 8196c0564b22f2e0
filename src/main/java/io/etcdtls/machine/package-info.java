/** The state machine and the gate. Steps, history and an observation give the next action. It is pure. */
@NullMarked
package io.etcdtls.machine;

import org.jspecify.annotations.NullMarked;

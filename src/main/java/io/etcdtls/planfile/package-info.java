/** Reads the plan, writes a new one, and edits one that exists. */
@NullMarked
package io.etcdtls.planfile;

import org.jspecify.annotations.NullMarked;

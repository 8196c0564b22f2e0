/** Arguments and prompts. Nothing here decides anything about a cluster. */
@NullMarked
package io.etcdtls.cli;

import org.jspecify.annotations.NullMarked;

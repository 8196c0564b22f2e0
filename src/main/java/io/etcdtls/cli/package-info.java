/** Commands, prompts, and the text, JSON and HTML views. */
@NullMarked
package io.etcdtls.cli;

import org.jspecify.annotations.NullMarked;

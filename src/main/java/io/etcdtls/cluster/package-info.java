/** Values: members, URLs, versions and quorum arithmetic. */
@NullMarked
package io.etcdtls.cluster;

import org.jspecify.annotations.NullMarked;

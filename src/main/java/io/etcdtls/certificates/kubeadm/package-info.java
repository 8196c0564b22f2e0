/** What changes together with etcd's certificates where kubeadm keeps them. */
@NullMarked
package io.etcdtls.certificates.kubeadm;

import org.jspecify.annotations.NullMarked;

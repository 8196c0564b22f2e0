package io.etcdtls.survey;

import io.etcdtls.etcd.Account;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How the tool speaks to etcd, and where it finds its own notes.
 *
 * @param pairs the operator's client pairs; a host's own pair stands in when none is accepted
 * @param v2 treat every member as etcd 2.3
 * @param stateFolder where the hosts keep what earlier runs noted
 */
public record Access(
        List<Pair> pairs,
        List<Certificate> authorities,
        Optional<Account> account,
        boolean v2,
        Duration dialTimeout,
        Duration commandTimeout,
        String stateFolder) {}

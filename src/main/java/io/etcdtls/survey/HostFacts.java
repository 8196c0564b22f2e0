package io.etcdtls.survey;

import io.etcdtls.deployment.ClientProgram;
import io.etcdtls.deployment.Dependent;
import io.etcdtls.pki.GoRelease;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What only a live host can tell.
 *
 * @param owner the service user as numeric "uid:gid", or empty
 * @param sources for each peer's host, the address that the peer sees this member's connections come from
 * @param lookups for a name its addresses, and for an address its names, as this member resolves them
 * @param unreadable files that the service user cannot read
 * @param dependents running services that are tied to etcd
 * @param gateway whether the JSON gateway answers
 * @param ports the TCP ports that something listens on, where etcd does
 * @param hostNames the kernel's host name, and the full name if the host knows it
 * @param loadedCas what a run noted, perhaps of an earlier process
 * @param clients the API servers and gRPC proxies that the host starts
 */
public record HostFacts(
        Instant clock,
        String owner,
        OptionalLong freeBytes,
        Map<String, String> sources,
        Map<String, List<String>> lookups,
        Set<String> unreadable,
        List<String> missingTools,
        List<String> log,
        List<Dependent> dependents,
        boolean gateway,
        GoRelease go,
        List<String> hostNames,
        Storage storage,
        Set<Integer> ports,
        LoadedCas loadedCas,
        HostAddresses addresses,
        List<ClientProgram> clients) {

    public static HostFacts unknown(Instant now) {
        return ofCopy(now, "", Set.of(), GoRelease.NEWEST, List.of());
    }

    static HostFacts ofCopy(
            Instant now, String user, Set<String> unreadable, GoRelease go, List<ClientProgram> clients) {
        return new HostFacts(
                now,
                user,
                OptionalLong.empty(),
                Map.of(),
                Map.of(),
                unreadable,
                List.of(),
                List.of(),
                List.of(),
                false,
                go,
                List.of(),
                Storage.UNKNOWN,
                Set.of(),
                LoadedCas.UNKNOWN,
                HostAddresses.UNKNOWN,
                clients);
    }

    /** Adds what the questions about the certificates showed, with the time and the tools that failed when they were used. */
    HostFacts with(
            Instant now,
            List<String> moreMissingTools,
            Map<String, List<String>> answers,
            Set<String> closed,
            GoRelease release) {
        return new HostFacts(
                now,
                owner,
                freeBytes,
                sources,
                answers,
                closed,
                Stream.concat(missingTools.stream(), moreMissingTools.stream())
                        .distinct()
                        .toList(),
                log,
                dependents,
                gateway,
                release,
                hostNames,
                storage,
                ports,
                loadedCas,
                addresses,
                clients);
    }

    HostFacts dialling(Map<String, String> from) {
        return new HostFacts(
                clock,
                owner,
                freeBytes,
                from,
                lookups,
                unreadable,
                missingTools,
                log,
                dependents,
                gateway,
                go,
                hostNames,
                storage,
                ports,
                loadedCas,
                addresses,
                clients);
    }
}

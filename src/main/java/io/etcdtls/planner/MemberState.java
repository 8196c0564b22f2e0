package io.etcdtls.planner;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One member's registered peer URLs, and the files and settings that a run manages.
 *
 * @param ownEdits present if the member reaches this state by a restart into the operator's own edits
 */
public record MemberState(
        List<Url> peerUrls, List<FileState> files, Map<String, String> settings, Optional<OwnEdits> ownEdits) {
    public MemberState(List<Url> peerUrls, List<FileState> files, Map<String, String> settings) {
        this(peerUrls, files, settings, Optional.empty());
    }

    MemberState applying(Optional<OwnEdits> edits) {
        return new MemberState(peerUrls, files, settings, edits);
    }

    /** Names this state of the files, so that a host can note which one its process started with. */
    public String token() {
        return Blob.of(files.stream()
                                .map(file -> file.path() + " " + file.content())
                                .collect(joining("\n"))
                        + (ownEdits.isPresent() ? "own edits" : ""))
                .sha256()
                .substring(0, 16);
    }

    /** The hosts, other than its own loopback, at which the member awaits its peers. */
    private Set<String> peerHosts() {
        return Stream.concat(peerUrls.stream(), Settings.NONE.with(settings).listeners(Side.PEER).stream())
                .filter(url -> url.network() && !url.wildcard() && !url.loopback())
                .map(url -> Addresses.canonical(url.host()))
                .collect(Collectors.toSet());
    }

    /** The hosts that this state has, and the other has not. There are some only across a move to another address. */
    public List<String> peerHostsBeyond(MemberState other) {
        String listen = Side.PEER.listen();
        if (peerUrls.equals(other.peerUrls) && Objects.equals(settings.get(listen), other.settings.get(listen))) {
            return List.of();
        }
        Set<String> others = other.peerHosts();
        return peerHosts().stream()
                .filter(host -> !others.contains(host))
                .sorted()
                .toList();
    }
}

package io.etcdtls.planner;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Url;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
}

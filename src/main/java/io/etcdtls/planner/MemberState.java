package io.etcdtls.planner;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Url;
import java.util.List;
import java.util.Map;

/** One member's registered peer URLs, and the files and settings that a run manages. */
public record MemberState(List<Url> peerUrls, List<FileState> files, Map<String, String> settings) {
    /** Names this state of the files, so that a host can note which one its process started with. */
    public String token() {
        return Blob.of(files.stream()
                        .map(file -> file.path() + " " + file.content())
                        .collect(joining("\n")))
                .sha256()
                .substring(0, 16);
    }
}

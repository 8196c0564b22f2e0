package io.etcdtls.simulation;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.plan.FileState;
import io.etcdtls.survey.MemoryHosts;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What etcd makes of a host's files, by the product's own readers. Answers are kept, since few states recur. */
final class Disks {
    static final Instant TODAY = Instant.parse("2026-01-01T00:00:00Z");

    /**
     * @param digests for each path a digest, or "folder"
     * @param loads whether every file that the settings name is there
     */
    record Boot(Map<String, String> digests, Settings settings, List<Url> peerListeners, boolean loads) {
        String file(String setting) {
            return digests.getOrDefault(settings.value(setting), "");
        }
    }

    private final Map<String, Blob> contents = new HashMap<>();
    private final Map<Map<String, String>, Boot> boots = new HashMap<>();
    private final Map<List<String>, Boolean> verdicts = new HashMap<>();

    String keep(Blob content) {
        contents.put(content.sha256(), content);
        return content.sha256();
    }

    HostFiles files(Map<String, String> digests) {
        Map<String, String> texts = new HashMap<>();
        digests.forEach((path, digest) -> {
            if (!digest.equals(FileState.FOLDER)) {
                texts.put(path, contents.get(digest).text());
            }
        });
        return MemoryHosts.files(texts);
    }

    Boot boot(Map<String, String> digests) {
        return boots.computeIfAbsent(Map.copyOf(digests), copy -> {
            Settings settings = MemoryHosts.deployment(files(copy)).settings();
            return new Boot(
                    copy, settings, settings.listeners(Side.PEER), copy.keySet().containsAll(settings.tlsPaths()));
        });
    }

    boolean trusts(String authorities, String leaf) {
        return !authorities.isEmpty()
                && !leaf.isEmpty()
                && verdicts.computeIfAbsent(
                        List.of(authorities, leaf),
                        key -> new Verifier(certificates(authorities), TODAY, GoRelease.NEWEST)
                                .accepts(certificates(leaf), Usage.CLIENT));
    }

    private List<Certificate> certificates(String digest) {
        return PemFile.onHost(digest, contents.get(digest)).certificates();
    }
}

package io.etcdtls.planner;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One member's files, settings and peer URLs, as the steps planned so far will leave them. */
final class MemberFiles {
    record Snapshot(List<Url> peerUrls, Map<String, FileState> files, Settings settings) {}

    private final Node node;
    private final Map<String, Blob> contents;
    private final Map<String, FileState> originals = new LinkedHashMap<>();
    private final Map<String, FileState> current = new HashMap<>();
    private final Map<String, Blob> written = new HashMap<>();
    final Set<String> keys = new TreeSet<>();
    Editor editor;
    List<Url> peerUrls;

    /** @param contents gains every file that a step names, by digest */
    MemberFiles(Node node, String tlsFolder, Map<String, Blob> contents) {
        this.contents = contents;
        this.node = node;
        this.editor = node.editor(tlsFolder);
        this.peerUrls = node.registered();
    }

    FileSnapshot view() {
        return node.files().with(written);
    }

    /** An existing file keeps its mode and owner, and a link keeps pointing at it. */
    void write(String path, Blob content, boolean secret) {
        HostFile entry = node.files().get(path);
        if (entry.exists() && (!entry.isFile() || entry.realPath().equals("/dev/null"))) {
            throw new Refusal(
                    Refusal.Reason.DEPLOYMENT,
                    node.name(),
                    path,
                    "This path is in the way: it is not a regular file of ordinary size.",
                    "Move it aside.");
        }
        if (!entry.exists()) {
            makeFolder(HostFile.parent(path));
        }
        originals.putIfAbsent(entry.realPath(), FileState.of(entry.realPath(), entry));
        contents.put(entry.content().sha256(), entry.content());
        contents.put(content.sha256(), content);
        written.put(path, content);
        // The environment file may repeat a variable, such as DAEMON_ARGS, from a file that others cannot read.
        String mode = secret || path.endsWith(".env") ? "600" : "644";
        current.put(
                entry.realPath(),
                new FileState(
                        entry.realPath(),
                        content.sha256(),
                        entry.isFile() ? entry.mode() : mode,
                        entry.isFile() ? entry.owner() : secret ? node.facts().owner() : ""));
    }

    void remove(String path) {
        HostFile entry = node.files().get(path);
        originals.putIfAbsent(entry.realPath(), FileState.of(entry.realPath(), entry));
        contents.put(entry.content().sha256(), entry.content());
        current.put(entry.realPath(), FileState.of(entry.realPath(), HostFile.absent(path)));
    }

    private void makeFolder(String path) {
        if (!path.equals("/")
                && !originals.containsKey(path)
                && !node.files().get(path).exists()) {
            makeFolder(HostFile.parent(path));
            originals.put(path, FileState.of(path, HostFile.absent(path)));
            current.put(path, FileState.of(path, HostFile.folder(path, List.of())));
        }
    }

    Snapshot snapshot() {
        return new Snapshot(peerUrls, Map.copyOf(current), editor.deployment().settings());
    }

    /** Every state lists all that the run manages on the member, so each one is complete on its own. */
    MemberState state(Snapshot snapshot) {
        Map<String, String> values = new TreeMap<>();
        keys.forEach(key -> values.put(key, snapshot.settings().value(key)));
        values.values().removeIf(value -> value.contains(SourceText.UNKNOWN));
        return new MemberState(
                snapshot.peerUrls(),
                originals.values().stream()
                        .map(file -> snapshot.files().getOrDefault(file.path(), file))
                        .toList(),
                values);
    }
}

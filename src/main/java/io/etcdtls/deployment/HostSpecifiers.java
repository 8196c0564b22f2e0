package io.etcdtls.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A host's files, together with the values that only the running host has for specifiers such as %H. Each is read like
 * a file named "%H", so that a deployment records it with all else that it depends on. So is the answer to a question that no file settles, such as what an image starts.
 */
public final class HostSpecifiers implements HostFiles {
    private static final String QUESTION = "%?";

    private final HostFiles files;
    private final Function<String, HostFile> values;

    HostSpecifiers(HostFiles files, Function<String, HostFile> values) {
        this.files = files;
        this.values = values;
    }

    public static Script script() {
        Script script = new Script().then(Script.resource(HostSpecifiers.class, "specifiers.sh"));
        Deployments.KINDS.forEach(kind -> script.then(kind.hostValues()));
        return script;
    }

    /** Takes the values from a round trip that ran {@link #script}. */
    public static HostFiles over(HostFiles files, Output output) {
        Map<String, HostFile> values = new HashMap<>();
        output.rows("specifier").stream().filter(row -> row.size() == 2).forEach(row -> {
            String key = "%" + row.get(0);
            // The kernel writes the boot ID with dashes, and systemd without.
            values.put(
                    key,
                    HostFile.file(key, Blob.of(key.equals("%b") ? row.get(1).replace("-", "") : row.get(1))));
        });
        return new HostSpecifiers(files, key -> values.getOrDefault(key, HostFile.absent(key)));
    }

    /** As {@link #over(HostFiles, Output)}, and each question is put to the host once, when a deployment asks it. */
    public static HostFiles over(HostFiles files, Output output, RemoteFiles.Shell host) {
        HostFiles specified = over(files, output);
        Map<String, HostFile> answers = new ConcurrentHashMap<>();
        return new HostSpecifiers(
                files,
                key -> key.startsWith(QUESTION)
                        ? answers.computeIfAbsent(key, question -> ask(host, question))
                        : specified.get(key));
    }

    private static HostFile ask(RemoteFiles.Shell host, String key) {
        String words = new String(Base64.getUrlDecoder().decode(key.substring(QUESTION.length())), UTF_8);
        try {
            Output output = host.run(Script.of("timeout 10 {} </dev/null 9>&-", List.of(words.split("\0", -1))));
            return output.ok() ? HostFile.file(key, Blob.of(output.out())) : HostFile.absent(key);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What a command that changes nothing prints on the host. Empty if it fails, and for a copy of a host. */
    public static Optional<String> answer(HostFiles files, String... command) {
        byte[] words = String.join("\0", command).getBytes(UTF_8);
        return value(files, "?" + Base64.getUrlEncoder().encodeToString(words))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    /** Empty for a copy of a host. */
    public static Optional<String> value(HostFiles files, String letter) {
        return Optional.of(files.get("%" + letter))
                .filter(HostFile::isFile)
                .map(file -> file.content().text());
    }

    @Override
    public HostFile get(String path) {
        return path.startsWith("%") ? values.apply(path) : files.get(path);
    }

    @Override
    public void prefetch(Collection<String> paths) {
        files.prefetch(paths);
    }
}

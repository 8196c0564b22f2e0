package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * A member as its files, and its binary or image, would start it now.
 *
 * @param node it has no process, so every check judges the settings of the files by the release that would start
 * @param otherData whether the files lead to another data folder than the one that the process has open
 * @param silentBinary a new binary that does not tell its release
 */
public record NextStart(Node now, Node node, boolean otherData, Optional<String> silentBinary) {
    /** By the files alone, with the release that runs now. */
    public static NextStart of(Node now, HostFiles files) {
        return new NextStart(now, started(now, files, now.version()), false, Optional.empty());
    }

    /** Asks the host too. */
    public static NextStart of(LiveMember member, Node now) throws IOException {
        Output output = compare(member, now.health().serving());
        Optional<String> binary = output.value("replaced").map(Output::decode);
        Optional<Version> release = release(member, output);
        return new NextStart(
                now,
                started(now, member.files(), release.or(now::version)),
                output.value("moved").isPresent(),
                release.isPresent() ? Optional.empty() : binary);
    }

    private static Node started(Node now, HostFiles files, Optional<Version> release) {
        return now.startedBy(
                release.map(found -> imageRelease(now.deployment(), found).orElse(found)), files);
    }

    /** A tag such as "3.5" says nothing new of a member on 3.5, and one such as "1.0" is not etcd's release. */
    private static Optional<Version> imageRelease(Deployment deployment, Version running) {
        return deployment.version().filter(tag -> tag.major() == 3 && (tag.exact() || tag.minor() != running.minor()));
    }

    /** The release of the binary that has taken the place of the running one, if there is one and it tells. */
    public static Optional<Version> newRelease(LiveMember member) throws IOException {
        return release(member, compare(member, false));
    }

    private static Output compare(LiveMember member, boolean data) throws IOException {
        if (member.runtime().process().isEmpty()) {
            return new Output(0, "", "");
        }
        EtcdProcess process = member.runtime().process().get();
        Deployment deployment = member.deployment();
        String binary = deployment
                .binary()
                .filter(path -> !path.contains(SourceText.UNKNOWN))
                .orElse(process.command().arguments().get(0).text());
        String folder =
                HostFile.resolve(process.workingFolder(), deployment.settings().dataFolder());
        return member.host()
                .run(Script.resource(
                        NextStart.class,
                        "next-start.sh",
                        process.pid(),
                        process.ownRoot() ? "" : binary,
                        data && deployment.knowsHostPath(process, folder) ? deployment.hostPath(folder) : ""));
    }

    private static Optional<Version> release(LiveMember member, Output compared) throws IOException {
        Optional<String> binary = compared.value("replaced").map(Output::decode);
        if (binary.isEmpty()) {
            return Optional.empty();
        }
        String owner = member.runtime().process().orElseThrow().owner();
        return member.host()
                .run(Script.resource(HostQuestions.class, "facts.sh", "/", owner, binary.get(), List.of()))
                .value("version")
                .flatMap(Version::find);
    }

    /** Whether it is proved not to serve. */
    public boolean down() {
        return !now.health().serving() && !now.health().unknown();
    }

    /** Whether its process still tells what it started with. /proc does not show what a config file held. */
    public boolean comparable() {
        if (now.runtime().process().isEmpty()) {
            return false;
        }
        EtcdProcess process = now.runtime().process().get();
        String config = now.settings().value("config-file");
        return config.isEmpty()
                || !process.predates(now.fileSeenAt(config))
                || now.files().get(process.configCopy()).isFile();
    }

    /** Whether the process may trust a CA on this port that its CA file has lost since. */
    public boolean mayDropCa(Side side) {
        LoadedCas loaded = now.facts().loadedCas();
        if (loaded.differFromFile(now.runtime(), side).isEmpty()) {
            return LoadedCas.writtenSinceStart(now.runtime(), side, now.files()::get);
        }
        return !fingerprints(node.credentials(side).authorities())
                .containsAll(loaded.fingerprints().getOrDefault(side, Set.of()));
    }

    /** A phrase for each thing that a restart would change. Only numbers and switches are quoted, since other values may be secret. */
    public List<String> edits() {
        List<String> edits = new ArrayList<>();
        Settings files = node.settings();
        for (String key : now.settings().differences(files)) {
            String value = files.value(key).matches("\\d+[a-z]{0,2}|true|false") ? "=" + files.value(key) : "";
            edits.add(files.has(key) ? key + value + " (" + files.where(key, "") + ")" : "no " + key);
        }
        if (!node.version().equals(now.version())) {
            node.version().ifPresent(release -> edits.add("etcd " + release.label()));
        }
        if (now.runtime().process().isPresent() && !comparable()) {
            edits.add("the new content of " + files.value("config-file"));
        }
        for (Side side : Side.values()) {
            Credentials read = now.credentials(side);
            Credentials next = node.credentials(side);
            if (!read.chain().equals(next.chain())) {
                edits.add("another " + side.label() + " certificate");
            }
            if (!read.authorities().equals(next.authorities())
                    || now.facts()
                            .loadedCas()
                            .differFromFile(now.runtime(), side)
                            .orElse(false)) {
                edits.add("other " + side.label() + " CAs");
            }
        }
        now.deployment().problems().stream()
                .filter(problem -> problem.kind() == ConfigProblem.Kind.PENDING)
                .forEach(problem -> edits.add("the service as " + problem.where() + " gives it"));
        return edits;
    }

    /**
     * A digest of each thing that the audit of a start goes by, under its name. An edit since then shows as a difference.
     *
     * @param fromFiles the settings by the files alone
     */
    public static Map<String, String> digests(Deployment deployment, Settings fromFiles, MemberRuntime runtime) {
        Map<String, String> digests = new TreeMap<>();
        BiConsumer<String, Object> put = (name, value) ->
                digests.put(name, Blob.of(name + "=" + value).sha256().substring(0, 16));
        fromFiles.all().keySet().forEach(key -> put.accept(key, fromFiles.value(key)));
        put.accept(
                "the binary or image",
                deployment.binary().orElse("")
                        + deployment.version().map(Version::label).orElse(""));
        put.accept("the data folder", deployment.hostPath(fromFiles.dataFolder()));
        for (Side side : Side.values()) {
            Credentials files = runtime.credentials(side);
            put.accept(
                    "the " + side.label() + " port's certificates",
                    List.of(
                            fingerprints(files.chain()),
                            fingerprints(files.authorities()),
                            files.defects().size()));
        }
        return digests;
    }

    private static List<String> fingerprints(List<Certificate> certificates) {
        return certificates.stream().map(Certificate::fingerprint).toList();
    }
}

package io.etcdtls.report;

import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.Schedule;
import io.etcdtls.report.ReportPage.CertificateItem;
import io.etcdtls.report.ReportPage.CertificatePart;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Certificates, each once, with all that the members use it for. */
final class CertificateList {
    // The members' names, by certificate and then by use.
    private final Map<Certificate, Map<String, Set<String>>> uses = new LinkedHashMap<>();

    /** The certificates as they were found, and as they were left or would be. */
    static List<CertificatePart> parts(CommandRecord seen) {
        if (seen.found.isEmpty()) {
            return List.of();
        }
        Survey survey = seen.found.get();
        Optional<RunSummary> ended = seen.lastEnded();
        CertificatePart before = new CertificatePart(
                ended.isPresent() ? "Certificates before" : "Certificates in place",
                "",
                present(survey).items(certificate -> false));
        if (ended.isPresent()) {
            CertificateList after = running(ended.get().members());
            // A run may also write pairs that etcd's settings do not name, such as kube-apiserver's.
            seen.last()
                    .filter(log -> log.summary.filter(RunSummary::finished).isPresent())
                    .ifPresent(log -> after.addMissing(written(log.schedule)));
            return List.of(
                    before,
                    new CertificatePart(
                            "Certificates after", "As last read from the hosts.", after.items(certificate -> false)));
        }
        CertificateList intended = seen.judged
                .map(judged -> intended(judged).without(present(judged.survey())))
                .orElseGet(CertificateList::new);
        CertificateList coming = seen.last().map(log -> written(log.schedule)).orElse(intended);
        if (seen.judged
                .flatMap(Outlook::wanted)
                .filter(wanted -> wanted.supply().onHosts())
                .isPresent()) {
            coming.addMissing(intended);
        }
        // A rollback's files come from the hosts, and only a run that was judged here can have issued any.
        Optional<Set<Certificate>> lasting = seen.judged.map(judged -> lasting(judged, seen.certificateFolder));
        List<CertificateItem> items = coming.items(certificate ->
                lasting.filter(kept -> !kept.contains(certificate)).isPresent());
        return items.isEmpty()
                ? List.of(before)
                : List.of(
                        before,
                        new CertificatePart(
                                "Certificates that would be installed",
                                items.stream().anyMatch(CertificateItem::throwAway)
                                        ? "Those marked throw-away were made for this report only. A real run issues them afresh, with the same names and with other keys, dates and fingerprints."
                                        : "",
                                items));
    }

    /** What the members' settings name now. */
    private static CertificateList present(Survey survey) {
        CertificateList list = new CertificateList();
        survey.readable().forEach(node -> list.add(node.name(), node.runtime()::credentials));
        return list;
    }

    /** What the members would use once the intended work is done. */
    private static CertificateList intended(Outlook outlook) {
        CertificateList list = new CertificateList();
        outlook.survey().readable().forEach(node -> list.add(node.name(), side -> outlook.given(node, side)));
        return list;
    }

    private static CertificateList running(List<ConnectedCluster.RunningMember> members) {
        CertificateList list = new CertificateList();
        members.forEach(member ->
                list.add(member.name(), side -> member.credentials().getOrDefault(side, Credentials.NONE)));
        return list;
    }

    /** What the files that these steps change hold at the end. A bundle that only bridges two steps is left out. */
    private static CertificateList written(Schedule schedule) {
        Map<String, Map<String, FileState>> last = new LinkedHashMap<>();
        schedule.steps()
                .forEach(step -> step.after().files().stream()
                        .filter(file -> step.before().files().stream()
                                .noneMatch(old -> old.path().equals(file.path())
                                        && old.content().equals(file.content())))
                        .forEach(file -> last.computeIfAbsent(step.member(), name -> new TreeMap<>())
                                .put(file.path(), file)));
        CertificateList list = new CertificateList();
        last.forEach((member, files) -> files.forEach((path, file) -> Optional.ofNullable(
                        schedule.contents().get(file.content()))
                .ifPresent(content -> PemFile.onHost(path, content)
                        .certificates()
                        .forEach(certificate ->
                                list.add(certificate, path.substring(path.lastIndexOf('/') + 1), member)))));
        return list;
    }

    /** The certificates that outlast this process: those on the hosts, and in files on this machine. */
    private static Set<Certificate> lasting(Outlook outlook, Optional<Path> folder) {
        Set<Certificate> lasting = new HashSet<>(present(outlook.survey()).uses.keySet());
        outlook.wanted()
                .map(Wanted::supply)
                .ifPresent(supply -> supply.members().values().stream()
                        .flatMap(sides -> sides.values().stream())
                        .flatMap(files ->
                                Stream.concat(files.pair().map(Pair::certificate).stream(), files.trust().stream()))

                        // A renewal's pairs bear the names of files that hold the present ones, so it is the disk that
                        // counts.
                        .filter(file -> supply.onHosts() || new File(file.where()).exists())
                        .forEach(file -> lasting.addAll(
                                (supply.onHosts() ? file : PemFile.local(Path.of(file.where()))).certificates())));
        folder
                .map(path -> path.toAbsolutePath()
                        .toFile()
                        .listFiles(file -> file.isFile() && file.getName().endsWith(".pem")))
                .stream()
                .flatMap(Arrays::stream)
                .forEach(file -> lasting.addAll(PemFile.local(file.toPath()).certificates()));
        return lasting;
    }

    private void addMissing(CertificateList other) {
        other.uses.forEach(uses::putIfAbsent);
    }

    private CertificateList without(CertificateList other) {
        uses.keySet().removeAll(other.uses.keySet());
        return this;
    }

    /** CAs come first. */
    private List<CertificateItem> items(Predicate<Certificate> throwAway) {
        return uses.entrySet().stream()
                .sorted(Comparator.comparing(entry -> !entry.getKey().maySign()))
                .map(entry -> item(entry.getKey(), entry.getValue(), throwAway.test(entry.getKey())))
                .toList();
    }

    private static CertificateItem item(Certificate certificate, Map<String, Set<String>> uses, boolean throwAway) {
        return new CertificateItem(
                uses.entrySet().stream()
                        .map(use -> String.join(", ", use.getValue()) + ": " + use.getKey())
                        .collect(Collectors.joining("\n")),
                certificate.subject(),
                certificate.names().isEmpty() ? "" : certificate.describeNames(),
                certificate.selfIssued() ? "itself" : certificate.issuer(),
                Words.time(certificate.notBefore()),
                Words.time(certificate.notAfter()),
                HexFormat.ofDelimiter(":")
                        .withUpperCase()
                        .formatHex(HexFormat.of().parseHex(certificate.fingerprint())),
                throwAway);
    }

    private void add(String member, Function<Side, Credentials> credentials) {
        for (Side side : Side.values()) {
            List<Certificate> chain = credentials.apply(side).chain();
            chain.stream().limit(1).forEach(leaf -> add(leaf, side.label() + " port", member));
            chain.stream().skip(1).forEach(link -> add(link, side.label() + " chain", member));
            credentials.apply(side).authorities().forEach(authority -> add(authority, side.label() + " CA", member));
        }
    }

    private void add(Certificate certificate, String use, String member) {
        uses.computeIfAbsent(certificate, added -> new LinkedHashMap<>())
                .computeIfAbsent(use, added -> new TreeSet<>())
                .add(member);
    }
}

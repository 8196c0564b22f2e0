package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Puts what an outside CA sent back beside the keys that it is for. Everything is judged before anything is written. */
public final class Answers {
    /**
     * The outcome of an import.
     *
     * @param trusted the CAs that it put into ca.pem
     * @param awaited the files that the folder still lacks
     */
    public record Imported(List<Path> written, List<Certificate> trusted, List<String> awaited) {}

    /** A leaf for the folder's key NAME-key.pem, and the file that it came in. */
    private record Answer(String name, Path source, Certificate leaf) {}

    private final CertificateFolder folder;
    private final List<AnswerFile> files;
    private final List<Certificate> trusted;

    /** The folder's pairs and requests. A peer pair counts as a name of its own. */
    private final List<String> names;

    private final KnownCas known;

    public Answers(CertificateFolder folder, List<AnswerFile> files) {
        this.folder = folder;
        this.files = files;
        for (PemFile file : List.of(folder.read("ca", ""), folder.store().read(folder.rootsFile()))) {
            if (file.present() && file.certificates().isEmpty()) {
                throw Failure.invalid(
                        file.where(),
                        "This CA file cannot be used: " + file.certificateProblem() + ".",
                        "Move it out of the folder, and import it with the answers.");
            }
        }
        trusted = folder.trusted();
        names = LocalFiles.entries(folder.folder()).stream()
                .map(file -> String.valueOf(file.getFileName()))
                .filter(file -> file.endsWith("-key.pem") || file.endsWith(".csr"))
                .map(file -> file.replaceFirst("(-key\\.pem|\\.csr)$", ""))
                .filter(name -> !name.matches("(peer-|root-)?ca"))
                .distinct()
                .toList();
        if (names.isEmpty()) {
            throw Failure.invalid(
                    folder.folder().toString(),
                    "This folder holds no key that a certificate could be for.",
                    "Name the folder that \"etcdtls certs issue --csr\" wrote.");
        }
        known = new KnownCas(Stream.of(
                        trusted.stream(),
                        folder.roots().stream(),
                        files.stream().flatMap(file -> file.certificates().stream()))
                .flatMap(some -> some)
                .filter(Certificate::maySign)
                .distinct()
                .toList());
    }

    public Imported save() {
        Map<String, Answer> answers = matched();
        Map<String, Answer> all = new TreeMap<>(answers);
        names.forEach(name -> folder.pair(name)
                .leaf()
                .ifPresent(leaf -> all.putIfAbsent(name, new Answer(name, folder.certificateFile(name), leaf))));
        List<Answer> underCa =
                all.values().stream().filter(answer -> !underPeerCa(answer)).toList();
        List<Certificate> nextTrusted = nextTrusted(underCa);

        Map<Path, List<Certificate>> contents = new LinkedHashMap<>();
        List<Certificate> related = known.related(nextTrusted);
        contents.put(folder.rootsFile(), Authorities.without(related, nextTrusted));
        contents.put(folder.path("ca", ""), nextTrusted);
        for (Answer answer : all.values()) {
            // An answer that came before any CA's certificate has its chain judged and completed now.
            if (answers.containsKey(answer.name()) || (trusted.isEmpty() && !underPeerCa(answer))) {
                contents.put(
                        folder.certificateFile(answer.name()),
                        judged(
                                answer,
                                underPeerCa(answer) ? folder.read("peer-ca", "").certificates() : nextTrusted));
            }
        }
        for (AnswerFile file : files) {
            if (file.certificates().stream()
                    .noneMatch(one -> related.contains(one)
                            || contents.values().stream().anyMatch(chain -> chain.contains(one)))) {
                throw fitsNoKey(file, file.certificates().get(0));
            }
        }

        contents.entrySet()
                .removeIf(entry -> entry.getValue().isEmpty()
                        || entry.getValue()
                                .equals(folder.store().read(entry.getKey()).certificates()));
        write(contents);
        ClientRecord.remember(folder, List.of());
        return new Imported(
                List.copyOf(contents.keySet()),
                Authorities.without(nextTrusted, trusted),
                Stream.concat(
                                names.stream().filter(name -> !all.containsKey(name)),
                                nextTrusted.isEmpty() ? Stream.of("ca") : Stream.empty())
                        .map(name -> name + ".pem")
                        .toList());
    }

    /** Every file or none. */
    private void write(Map<Path, List<Certificate>> contents) {
        Map<Path, List<Certificate>> before = new HashMap<>();
        try {
            contents.forEach((file, chain) -> {
                List<Certificate> earlier = folder.store().read(file).certificates();
                folder.store().write(file, Certificate.pem(chain), false);
                before.put(file, earlier);
            });
        } catch (Failure failure) {
            before.forEach((file, earlier) -> {
                if (earlier.isEmpty()) {
                    LocalFiles.discard(file);
                } else {
                    folder.store().write(file, Certificate.pem(earlier), false);
                }
            });
            throw failure;
        }
    }

    private Map<String, Answer> matched() {
        Map<String, Answer> answers = new TreeMap<>();
        for (AnswerFile file : files) {
            for (Certificate certificate : file.certificates()) {
                List<String> owners =
                        names.stream().filter(name -> fits(name, certificate)).toList();
                if (owners.isEmpty() && !certificate.maySign()) {
                    throw fitsNoKey(file, certificate);
                }
                for (String name : owners) {
                    Answer other = answers.put(name, new Answer(name, file.file(), certificate));
                    if (other != null && !other.leaf().equals(certificate)) {
                        throw Failure.invalid(
                                file.file().toString(),
                                "This file and " + other.source() + " hold different certificates for " + name + ".",
                                "Give only the one that you want to use.");
                    }
                }
            }
        }
        return answers;
    }

    /** An application's key may have been handed out, and then its request stands in for it. */
    private boolean fits(String name, Certificate certificate) {
        return folder.pair(name)
                .key()
                .key()
                .map(key -> key.matches(certificate))
                .orElseGet(() -> Asked.of(folder, name, certificate).isPresent());
    }

    /**
     * etcd lets in every certificate under a CA that it trusts, so ca.pem gets the issuing CA and not the company's root.
     * It gets a second one only from under the same root, and never once the folder can be in use.
     */
    private List<Certificate> nextTrusted(List<Answer> answers) {
        List<List<Certificate>> paths = answers.stream()
                .map(answer -> known.path(answer.leaf()))
                .filter(path -> path.size() > 1)
                .toList();
        boolean mayBeInUse = folder.has("client-cert", "")
                && answers.stream()
                        .anyMatch(answer -> !answer.name().equals("client")
                                && folder.pair(answer.name())
                                        .leaf()
                                        .filter(leaf -> !leaf.names().isEmpty())
                                        .isPresent());
        if (!trusted.isEmpty()
                && (mayBeInUse
                        || folder.roots().isEmpty()
                        || paths.stream().allMatch(path -> Authorities.vouchFor(trusted, path)))) {
            return trusted.stream().map(known::newest).distinct().toList();
        }
        Optional<Certificate> root = Stream.concat(trusted.stream(), folder.roots().stream())
                .findFirst()
                .or(() -> paths.stream().findFirst().map(path -> path.get(0)))
                .map(known::top);
        List<Certificate> issuers = paths.stream()
                .map(path -> path.get(1))
                .filter(issuer -> known.top(issuer).sameKey(root.orElseThrow()))
                .distinct()
                .toList();
        return issuers.isEmpty() ? trusted : issuers;
    }

    /** The chain to store. A root that is served along would outlast its place in the CA file. */
    private List<Certificate> judged(Answer answer, List<Certificate> anchors) {
        Certificate leaf = answer.leaf();
        List<Certificate> path = known.path(leaf);
        Asked asked = Asked.of(folder, answer.name(), leaf).orElseGet(() -> asBefore(answer.name()));
        if (anchors.isEmpty()
                ? !known.authorities().isEmpty() || leaf.signedBy(leaf)
                : !Authorities.vouchFor(anchors, path)) {
            throw Failure.refused(
                    answer.source().toString(),
                    "The certificate for " + answer.name() + " is from " + leaf.issuer()
                            + ", and its chain does not lead to this folder's CA.",
                    "Give the certificates of that CA and of those above it in the same command. If the cluster is to trust another CA, put its certificate into "
                            + folder.path(underPeerCa(answer) ? "peer-ca" : "ca", "") + " yourself.");
        }
        // Clients built on OpenSSL go on to the root, so the dates above ca.pem count too.
        Optional<String> problem = asked.problem(path, anchors)
                .or(() -> path.stream()
                        .filter(link -> link.notAfter().isBefore(Instant.now()))
                        .findFirst()
                        .map(link -> "Its CA " + link.subject() + " expired on " + link.notAfter() + "."));
        if (problem.isPresent()) {
            throw Failure.refused(
                    answer.source().toString(),
                    "The certificate for " + answer.name() + " cannot be used. " + problem.get(),
                    "Have " + folder.requestFile(answer.name()) + " signed again, with all of its names and usages.");
        }
        return path.stream()
                .filter(link -> link.equals(leaf) || !link.selfIssued())
                .toList();
    }

    /** With no request to go by, a certificate has to do what the one before it did. */
    private Asked asBefore(String name) {
        Optional<Certificate> before = folder.pair(name).leaf();
        return before.filter(leaf -> !leaf.names().isEmpty() && leaf.allows(Usage.SERVER))
                .map(leaf -> new Asked(Set.of(Usage.values()), leaf.names(), ""))
                .orElseGet(() -> new Asked(
                        Set.of(Usage.CLIENT),
                        List.of(),
                        before.map(Certificate::commonName).orElse("")));
    }

    private boolean underPeerCa(Answer answer) {
        return answer.name().endsWith("-peer") && folder.has("peer-ca", "");
    }

    private Failure fitsNoKey(AnswerFile file, Certificate certificate) {
        return Failure.invalid(
                file.file().toString(),
                "The certificate " + certificate.subject() + " fits no key in " + folder.folder()
                        + ", and is no CA of a certificate there.",
                "Leave this file out, or name the folder whose request it answers. A CA that made a key of its own has to sign the request instead.");
    }
}

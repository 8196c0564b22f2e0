package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The client certificates that a folder has held, and which of them are revoked. Their files get replaced, pruned or
 * left in a colleague's clone while they are still valid, so this record lies in the folder, where git sees it.
 */
public record ClientRecord(Set<Entry> entries) {
    public static final String FILE = ".etcdtls-clients";
    /** The name of the operator's own pair. */
    public static final String OPERATOR = "client";

    private static final String FORMAT = "etcdtls clients 1";
    private static final Pattern LINE = Pattern.compile("(issued|revoked) (-?[0-9a-f]+) (\\S+) (.+)");

    /** One certificate. A revoked one has an entry of each kind, so that a record only ever gains lines. */
    public record Entry(boolean revoked, BigInteger serial, Instant notAfter, String name) {
        public static Entry of(Application application) {
            Certificate leaf = application.leaf();
            return new Entry(false, leaf.holder().getSerialNumber(), leaf.notAfter(), application.name());
        }

        private String line() {
            return (revoked ? "revoked " : "issued ") + serial.toString(16) + " " + notAfter + " " + name + "\n";
        }
    }

    /** What the folder's file says, and no more. */
    public static ClientRecord of(CertificateFolder folder) {
        return read(folder.store(), folder.folder().resolve(FILE));
    }

    /** The same, with every client pair that lies in the folder or below it. */
    public static ClientRecord withFiles(CertificateFolder folder) {
        return of(folder)
                .plus(read(folder.store(), EarlierFiles.undoneClients(folder)).entries.stream())
                .plus(pairs(folder).stream().map(Entry::of));
    }

    /** The applications' and the operator's pairs, first the folder's own and then those that runs have replaced. */
    public static List<Application> pairs(CertificateFolder folder) {
        return folder.withEarlier().flatMap(place -> clients(place, List.of())).toList();
    }

    /** Brings the file up to date with the pairs at hand, and with these files, which may not be on disk yet. */
    public static void remember(CertificateFolder folder, Collection<Path> added) {
        withFiles(folder).plus(clients(folder, added).map(Entry::of)).saveIn(folder);
    }

    private static Stream<Application> clients(CertificateFolder folder, Collection<Path> added) {
        return Stream.of(
                        Application.in(folder, List.of()).stream(),
                        added.stream()
                                .map(file -> String.valueOf(file.getFileName()))
                                .filter(file -> file.endsWith(".pem") && !file.equals("client.pem"))
                                .map(file -> Application.named(folder, file.replaceFirst("\\.pem$", "")))
                                .filter(found -> found.isClientOf(folder)),
                        Stream.of(new Application(OPERATOR, folder.client())))
                .flatMap(some -> some)
                .filter(found -> found.pair().leaf().isPresent() && found.name().matches(".+"));
    }

    static ClientRecord read(FolderStore store, Path file) {
        try {
            // Where two colleagues have added lines, the lines of both are right. So git's conflict marks are skipped.
            List<String> lines = store.text(file)
                    .orElse(FORMAT)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.matches("[<=>|]{7}.*"))
                    .toList();
            if (!lines.contains(FORMAT)) {
                throw new IOException("it is damaged, or from a later release");
            }
            Set<Entry> entries = new HashSet<>();
            for (String line : lines) {
                Matcher fields = LINE.matcher(line);
                if (fields.matches()) {
                    entries.add(new Entry(
                            fields.group(1).equals("revoked"),
                            new BigInteger(fields.group(2), 16),
                            Instant.parse(fields.group(3)),
                            fields.group(4)));
                } else if (!line.equals(FORMAT)) {
                    throw new IOException("it has a line that names no certificate");
                }
            }
            return new ClientRecord(entries);
        } catch (IOException | DateTimeParseException e) {
            // Going on without it could let a revoked client back in.
            throw Failure.invalid(
                    file.toString(),
                    "This record of issued and revoked certificates cannot be read: " + Failure.reason(e) + ".",
                    "Use the release that wrote it, or restore it from git or a backup.");
        }
    }

    public ClientRecord plus(Stream<Entry> more) {
        return new ClientRecord(Stream.concat(entries.stream(), more).collect(Collectors.toSet()));
    }

    /** Only the entries of one client. */
    public ClientRecord about(String name) {
        return new ClientRecord(
                entries.stream().filter(entry -> entry.name().equals(name)).collect(Collectors.toSet()));
    }

    /** With every certificate revoked that has yet to expire. */
    public ClientRecord revokedAt(Instant now) {
        return plus(entries.stream()
                .filter(entry -> entry.notAfter().isAfter(now))
                .map(entry -> new Entry(true, entry.serial(), entry.notAfter(), entry.name())));
    }

    public RevocationList revoked() {
        return RevocationList.of(entries.stream().filter(Entry::revoked).map(Entry::serial));
    }

    /** Adds these entries to the folder's file. */
    public void saveIn(CertificateFolder folder) {
        addTo(folder.store(), folder.folder().resolve(FILE));
    }

    void addTo(FolderStore store, Path file) {
        ClientRecord saved = read(store, file);
        if (!saved.entries.containsAll(entries)) {
            store.write(
                    file,
                    saved.plus(entries.stream()).entries.stream()
                            .sorted(Comparator.comparing(Entry::name)
                                    .thenComparing(Entry::notAfter)
                                    .thenComparing(Entry::line))
                            .map(Entry::line)
                            .collect(Collectors.joining("", FORMAT + "\n", "")),
                    false);
        }
    }
}

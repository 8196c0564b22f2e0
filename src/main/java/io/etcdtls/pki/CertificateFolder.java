package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where each certificate lies in a folder. The usual names apply unless a path is given for a role, in which
 * "{name}" stands for the member. Peer files fall back to the server's, so one pair may serve both ports.
 *
 * @param signer what signs for this folder in place of a CA's key
 */
public record CertificateFolder(
        Path folder, Map<String, String> paths, FolderStore store, Optional<SignCommand> signer) {
    public static final List<String> ROLES =
            List.of("ca", "cert", "key", "peer-ca", "peer-cert", "peer-key", "client-cert", "client-key");

    private static final Pattern OUTSIDE_ASCII_NAME = Pattern.compile("[^\\w.-]|^\\.");
    private static final Pattern OUTSIDE_NAME = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_.-]|^\\.");

    public CertificateFolder {
        paths = Map.copyOf(paths);
    }

    public CertificateFolder(Path folder, Map<String, String> paths) {
        this(folder, paths, new EncryptingStore(folder, CaPassphrase.NONE));
    }

    public CertificateFolder(Path folder, Map<String, String> paths, FolderStore store) {
        this(folder, paths, store, Optional.empty());
    }

    public CertificateFolder signedBy(Optional<SignCommand> other) {
        return new CertificateFolder(folder, paths, store, other);
    }

    /** The same folder on disk, with its CA keys under this passphrase. */
    public CertificateFolder under(CaPassphrase passphrase) {
        return keptIn(new EncryptingStore(folder, passphrase));
    }

    CertificateFolder keptIn(FolderStore other) {
        return new CertificateFolder(folder, paths, other, signer);
    }

    /** This folder, and then what each run has replaced in it, newest first. */
    public Stream<CertificateFolder> withEarlier() {
        return Stream.concat(Stream.of(this), EarlierFiles.of(this).stream().map(EarlierFiles::before));
    }

    public CaPassphrase passphrase() {
        return store instanceof EncryptingStore disk ? disk.passphrase() : CaPassphrase.NONE;
    }

    public boolean isAt(Path other) {
        return folder.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
    }

    public boolean has(String role, String member) {
        return store.exists(path(role, member));
    }

    /** Whether issuing for members would make a new CA here. */
    public boolean awaitsAuthority() {
        return signer.isEmpty()
                && !has("ca", "")
                && (!Files.isDirectory(folder) || leafNames().isEmpty());
    }

    public PemFile read(String role, String member) {
        return store.read(path(role, member));
    }

    /** The CAs in ca.pem. */
    public List<Certificate> trusted() {
        return read("ca", "").certificates();
    }

    public static CertificateFolder at(Path folder) {
        return new CertificateFolder(folder, Map.of());
    }

    /** A member's name is its own to choose, so it must not steer a path. */
    public static String fileName(String member) {
        return OUTSIDE_ASCII_NAME.matcher(member).replaceAll("_");
    }

    /** Whether the files of this name are a CA's, the operator's, a key or a peer pair. */
    public static boolean isReserved(String name) {
        return name.matches("(peer-|root-)?ca|client|.*-key|.*-peer");
    }

    /** As {@link #fileName}, but with the letters of every script, so that two such names do not share a file. */
    static String wholeName(String name) {
        return OUTSIDE_NAME.matcher(name).replaceAll("_");
    }

    /** The NAME of NAME.pem. A folder that was issued with "_" for each letter outside ASCII stays in use. */
    String stem(String member) {
        String whole = wholeName(member);
        String ascii = fileName(member);
        String certificate = paths.getOrDefault("cert", "{name}.pem");
        return !whole.equals(ascii)
                        && !store.exists(folder.resolve(certificate.replace("{name}", whole)))
                        && store.exists(folder.resolve(certificate.replace("{name}", ascii)))
                ? ascii
                : whole;
    }

    public Credentials credentials(String member, Side side) {
        boolean peerPair = side == Side.PEER && (paths.containsKey("peer-cert") || has("peer-cert", member));
        boolean peerCa = side == Side.PEER && (paths.containsKey("peer-ca") || has("peer-ca", member));
        return Credentials.of(
                pair(path(peerPair ? "peer-cert" : "cert", member), path(peerPair ? "peer-key" : "key", member)),
                read(peerCa ? "peer-ca" : "ca", member));
    }

    public Pair client() {
        return pair(path("client-cert", ""), path("client-key", ""));
    }

    /**
     * A leaf's files. Where git holds the folder, a pull brings the certificate that a colleague has renewed and leaves
     * the earlier key beside it. That key counts as missing, as it would be in a new clone.
     */
    private Pair pair(Path certificate, Path key) {
        Pair pair = new Pair(store.read(certificate), store.read(key));
        return pair.mismatched() && GitIgnore.shows(folder, List.of("ca-key.pem"))
                ? new Pair(
                        pair.certificate(),
                        PemFile.unreadable(key.toString(), "it is the key of an earlier certificate"))
                : pair;
    }

    /** The pair that one member's host keeps for a client: its own, or else one for all hosts. */
    public Optional<Pair> client(String member, String name) {
        return Stream.of(stem(member) + "-" + name, name)
                .filter(file -> store.exists(certificateFile(file)))
                .findFirst()
                .map(this::pair);
    }

    /** The pair that has the usual file names, whatever paths are given for the roles. */
    public Pair pair(String name) {
        return pair(certificateFile(name), keyFile(name));
    }

    public Path certificateFile(String name) {
        return folder.resolve(name + ".pem");
    }

    public Path keyFile(String name) {
        return folder.resolve(name + "-key.pem");
    }

    Path requestFile(String name) {
        return folder.resolve(name + ".csr");
    }

    /** Whether either file of that pair exists. */
    boolean hasPair(String name) {
        return store.exists(certificateFile(name)) || store.exists(keyFile(name));
    }

    /**
     * The CAs above the one in ca.pem, up to a company's root. Clients built on OpenSSL need them. etcd must not trust
     * them, since it would then let in every certificate of the company.
     */
    public List<Certificate> roots() {
        return store.read(rootsFile()).certificates();
    }

    public Path rootsFile() {
        return folder.resolve("root-ca.pem");
    }

    /** The folder without these members' pairs, so that issuing into it replaces them. */
    public CertificateFolder without(List<String> members) {
        Set<Path> hidden = members.stream()
                .flatMap(member ->
                        Stream.of("cert", "key", "peer-cert", "peer-key").map(role -> path(role, member)))
                .collect(Collectors.toSet());
        return hidden.isEmpty() ? this : keptIn(store.hiding(hidden::contains));
    }

    /** The CA of one side, with its key. Only a folder that issues has that key. */
    public Pair authority(Side side) {
        return new Pair(store.read(authorityFile(side)), store.read(authorityKey(side)));
    }

    public Path authorityKey(Side side) {
        Path certificate = authorityFile(side);
        return certificate.resolveSibling(
                String.valueOf(certificate.getFileName()).replaceFirst("(\\.\\w+)?$", "-key.pem"));
    }

    private Path authorityFile(Side side) {
        return side == Side.PEER && has("peer-ca", "") ? path("peer-ca", "") : path("ca", "");
    }

    public Path path(String role, String member) {
        String usual = switch (role) {
            case "cert" -> "{name}.pem";
            case "key" -> "{name}-key.pem";
            case "peer-cert" -> "{name}-peer.pem";
            case "peer-key" -> "{name}-peer-key.pem";
            case "client-cert" -> "client.pem";
            default -> role + ".pem";
        };
        return folder.resolve(paths.getOrDefault(role, usual).replace("{name}", stem(member)));
    }

    /** The names of the leaves in the folder, for judging it with no cluster at hand. */
    public List<String> leafNames() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.endsWith(".pem"))
                    .map(name -> name.replaceFirst("(-peer)?(-key)?\\.pem$", ""))
                    .filter(name -> !name.matches("(peer-|root-)?ca"))
                    .distinct()
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw Failure.invalid(
                    folder.toString(),
                    "This certificate folder cannot be read: " + Failure.reason(e) + ".",
                    "Name a folder that holds ca.pem and a pair for each member.");
        }
    }
}

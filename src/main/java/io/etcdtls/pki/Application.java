package io.etcdtls.pki;

import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** An application's pair in a certificate folder, as "certs issue --client" writes it. The key may have been handed out. */
public record Application(String name, Pair pair) {

    /**
     * Every application of a folder, by name.
     *
     * @param keptOnHosts the names of client pairs that the members' hosts keep, which a rotation installs itself
     */
    public static List<Application> in(CertificateFolder folder, Collection<String> keptOnHosts) {
        return candidates(folder)
                .filter(found -> found.isClientOf(folder))
                .filter(found -> keptOnHosts.stream()
                        .noneMatch(kept ->
                                found.name().equals(kept) || found.name().endsWith("-" + kept)))
                .toList();
    }

    /** The certificate files beside a key that hold no certificate. Any of them may be an application's. */
    public static List<PemFile> unreadable(CertificateFolder folder) {
        return candidates(folder)
                .map(Application::pair)
                .filter(pair -> pair.certificate().present()
                        && pair.key().present()
                        && pair.chain().isEmpty())
                .map(Pair::certificate)
                .toList();
    }

    public static Application named(CertificateFolder folder, String name) {
        return new Application(name, folder.pair(name));
    }

    private static Stream<Application> candidates(CertificateFolder folder) {
        return (Files.isDirectory(folder.folder()) ? folder.leafNames() : List.<String>of())
                .stream()
                        .filter(name -> !name.equals("client")
                                && !folder.certificateFile(name).equals(folder.path("client-cert", "")))
                        .map(name -> named(folder, name));
    }

    boolean isClientOf(CertificateFolder folder) {
        return pair.leaf()
                .filter(leaf -> !leaf.maySign()
                        && (!leaf.allows(Usage.SERVER) || leaf.names().isEmpty() || askedForAsClient(folder)))
                .isPresent();
    }

    /** A profile or an outside CA may add names and usages. The subject or the request then tells it from a member's. */
    public boolean askedForAsClient(CertificateFolder folder) {
        return pair.leaf()
                .filter(leaf -> leaf.unit().equals("client")
                        || Asked.of(folder, name, leaf)
                                .filter(asked -> !asked.usages().contains(Usage.SERVER))
                                .isPresent())
                .isPresent();
    }

    public Certificate leaf() {
        return pair.leaf().orElseThrow();
    }

    /** By signature alone, so an expired pair counts. */
    public boolean isUnder(List<Certificate> authorities) {
        return Authorities.vouchFor(authorities, pair.chain());
    }

    /** The arguments of "certs issue" that give a pair with this name and user. */
    public List<String> issueArguments() {
        String user = leaf().commonName();
        return issueArguments(user.isEmpty() ? name : user, !user.isEmpty());
    }

    public static List<String> issueArguments(String name, boolean commonName) {
        return commonName ? List.of("--client", name) : List.of("--client", name, "--no-common-name");
    }
}

package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.pki.CertificateFolder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A member's own folder on its host, and the names of the certificates that go there. */
public record MemberFolder(String path) {
    private static final int USUAL_PEER_PORT = 2380;

    /**
     * Clusters that share a host may share member names too, so the folder that bears the name alone is not for
     * everyone. A member keeps the folder that it uses.
     *
     * @param tlsFolder the plan's, or empty for the deployment's usual one
     */
    static MemberFolder of(Deployment deployment, String tlsFolder, String member, FileSnapshot files) {
        List<MemberFolder> candidates = candidates(deployment, tlsFolder, member);
        MemberFolder plain = candidates.get(0);
        // The port tells most such clusters apart even before either has written a file.
        boolean free =
                deployment.settings().listeners(Side.PEER).stream().anyMatch(url -> url.port() == USUAL_PEER_PORT)
                        && Stream.concat(plain.files().stream(), plain.settingsFiles(deployment))
                                .noneMatch(file -> files.get(file).isFile());
        return candidates.stream()
                .filter(folder -> folder.usedBy(deployment, files))
                .findFirst()
                .orElse(free ? plain : candidates.get(1));
    }

    /** The folder that bears the name alone, then the one that no other etcd on the host can have. */
    static List<MemberFolder> candidates(Deployment deployment, String tlsFolder, String member) {
        String plain =
                (tlsFolder.isEmpty() ? deployment.tlsFolder() : tlsFolder) + "/" + CertificateFolder.fileName(member);
        // A relative data folder may be the same text for two, but they cannot listen at one address.
        // Containers with published ports can have both alike, but not the same data on the host.
        String identity = deployment.hostPath(deployment.settings().dataFolder())
                + deployment.settings().listeners(Side.PEER).stream()
                        .map(url -> " " + url.host() + ":" + url.port())
                        .sorted()
                        .distinct()
                        .collect(Collectors.joining());
        String own = Stream.concat(deployment.paths().stream(), deployment.settings().tlsPaths().stream())
                .map(HostFile::parent)
                .filter(folder -> folder.startsWith(plain + "-")
                        && folder.substring(plain.length()).matches("-[0-9a-f]{8}"))
                .findFirst()
                .orElse(plain + "-" + Blob.of(identity).sha256().substring(0, 8));
        return List.of(new MemberFolder(plain), new MemberFolder(own));
    }

    /** Settings that were copied from another member may name its certificates, so the place of our settings file decides. */
    private boolean usedBy(Deployment deployment, FileSnapshot host) {
        List<String> settings = settingsFiles(deployment)
                .filter(file -> host.get(file).isFile())
                .toList();
        return settings.isEmpty()
                ? deployment.settings().tlsPaths().stream()
                        .map(deployment::hostPath)
                        .anyMatch(files()::contains)
                : deployment.paths().containsAll(settings);
    }

    private Stream<String> settingsFiles(Deployment deployment) {
        return deployment.editedFiles(path).stream()
                .filter(file -> HostFile.parent(file).equals(path));
    }

    public String certificate(Side side) {
        return path + (side == Side.PEER ? "/peer.pem" : "/server.pem");
    }

    public String key(Side side) {
        return path + (side == Side.PEER ? "/peer-key.pem" : "/server-key.pem");
    }

    public String authorities(Side side) {
        return path + (side == Side.PEER ? "/peer-ca.pem" : "/ca.pem");
    }

    public String revocationList(Side side) {
        return path + "/revoked-" + side.label() + "s.crl";
    }

    /** Whether a client port's list is one that a run wrote, and not the operator's own. */
    public static boolean isOurRevocationList(String file) {
        return file.equals(new MemberFolder(HostFile.parent(file)).revocationList(Side.CLIENT));
    }

    public List<String> files() {
        return Arrays.stream(Side.values())
                .flatMap(side -> Stream.of(certificate(side), key(side), authorities(side), revocationList(side)))
                .toList();
    }
}

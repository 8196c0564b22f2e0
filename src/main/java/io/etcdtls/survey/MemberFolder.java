package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.pki.CertificateFolder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A member's own folder on its host, and the names of the certificates that go there. */
public record MemberFolder(String path) {
    /** @param tlsFolder the plan's, or empty for the deployment's usual one */
    static MemberFolder of(Deployment deployment, String tlsFolder, String member) {
        return new MemberFolder(
                (tlsFolder.isEmpty() ? deployment.tlsFolder() : tlsFolder) + "/" + CertificateFolder.fileName(member));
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

    List<String> files() {
        return Arrays.stream(Side.values())
                .flatMap(side -> Stream.of(certificate(side), key(side), authorities(side)))
                .toList();
    }
}

package io.etcdtls.host;

import com.hierynomus.sshj.userauth.certificate.Certificate;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Base64;
import java.util.Optional;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;

/** A public key or a certificate of SSH's, with the bytes that it travels as. */
record SshKey(PublicKey key, Blob encoded) {
    static SshKey of(PublicKey key) {
        return new SshKey(
                key, Blob.of(new Buffer.PlainBuffer().putPublicKey(key).getCompactData()));
    }

    static SshKey of(byte[] encoded) throws IOException {
        try {
            return new SshKey(new Buffer.PlainBuffer(encoded).readPublicKey(), Blob.of(encoded));
        } catch (RuntimeException e) {
            throw new IOException(e);
        }
    }

    /** The key in a file such as id_ed25519.pub, if there is one that sshj can read. */
    static Optional<SshKey> in(Path file) {
        try {
            String[] fields = LocalFiles.read(file).text().strip().split("\\s+");
            return fields.length < 2
                    ? Optional.empty()
                    : Optional.of(of(Base64.getDecoder().decode(fields[1])));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    Optional<Certificate<?>> certificate() {
        return key instanceof Certificate<?> signed ? Optional.of(signed) : Optional.empty();
    }

    /** The key itself, without what a certificate says of it. */
    SshKey plain() {
        return certificate().map(signed -> of(signed.getKey())).orElse(this);
    }

    boolean same(SshKey other) {
        return encoded.equals(other.encoded);
    }

    KeyType type() {
        return KeyType.fromKey(key);
    }

    String fingerprint() {
        return "SHA256:"
                + Base64.getEncoder()
                        .withoutPadding()
                        .encodeToString(Blob.newSha256().digest(plain().encoded.bytes()));
    }

    String line() {
        return type() + " " + encoded.base64();
    }
}

package io.etcdtls.pki;

import io.etcdtls.cluster.OutputKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Saves what is issued into a certificate folder, and lists it. A pair or a request is made only if it is missing. */
final class NewFiles {
    private final CertificateFolder folder;
    private final List<Path> written = new ArrayList<>();

    NewFiles(CertificateFolder folder) {
        this.folder = folder;
    }

    List<Path> written() {
        return List.copyOf(written);
    }

    /** A CA's certificate without its key. */
    void authority(String role, List<Certificate> chain) {
        folder.store().write(folder.path(role, ""), Certificate.pem(chain), false);
        written.add(folder.path(role, ""));
    }

    void pair(String name, Supplier<Pair> make) {
        if (!folder.hasPair(name)) {
            Pair pair = make.get();
            save(
                    folder.keyFile(name),
                    pair.key().key().orElseThrow().pem(),
                    folder.certificateFile(name),
                    Certificate.pem(pair.chain()));
        }
    }

    void request(String name, Supplier<Issuer.Request> make) {
        Path key = folder.keyFile(name);
        if (!folder.store().exists(key)) {
            // A request whose key is gone may be with the CA already, and is the only record of what was asked for.
            new OutputKind("a new request", text -> false).requireRoomAt(folder.requestFile(name));
            Issuer.Request request = make.get();
            save(key, request.keyPem(), folder.requestFile(name), request.requestPem());
        }
    }

    /** A key alone would never be replaced or completed. The store is staged, and saves both or neither. */
    private void save(Path key, String keyText, Path other, String otherText) {
        folder.store().write(key, keyText, true);
        folder.store().write(other, otherText, false);
        written.addAll(List.of(key, other));
    }
}

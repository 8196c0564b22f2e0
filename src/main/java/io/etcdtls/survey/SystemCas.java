package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.PemFile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The CAs that Go trusts where etcd is given no CA file: the first bundle that exists, and every file in two folders. */
final class SystemCas {
    private static final List<String> BUNDLES = List.of(
            "/etc/ssl/certs/ca-certificates.crt",
            "/etc/pki/tls/certs/ca-bundle.crt",
            "/etc/ssl/ca-bundle.pem",
            "/etc/pki/tls/cacert.pem",
            "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
            "/etc/ssl/cert.pem");
    private static final List<String> FOLDERS = List.of("/etc/ssl/certs", "/etc/pki/tls/certs");

    private SystemCas() {}

    /** Whether this member's peers are judged by them. */
    static boolean apply(Settings settings) {
        return !settings.has(settings.caKey(Side.PEER))
                && !AutoTls.applies(settings, Side.PEER)
                && (settings.has(Side.PEER.certFile())
                        || settings.listeners(Side.PEER).stream().anyMatch(Url::secure));
    }

    /**
     * Empty if there is no store to be seen, as in a copy of a host that leaves it out.
     *
     * @param onHost where the host keeps a path of the process
     */
    static Optional<List<Certificate>> read(
            Map<String, SourceText> variables, HostFiles files, UnaryOperator<String> onHost) {
        List<String> bundles = named(variables, "SSL_CERT_FILE").map(List::of).orElse(BUNDLES).stream()
                .map(onHost)
                .toList();
        List<String> folders =
                named(variables, "SSL_CERT_DIR").map(list -> List.of(list.split(":"))).orElse(FOLDERS).stream()
                        .map(onHost)
                        .toList();
        files.prefetch(Stream.concat(bundles.stream(), folders.stream()).toList());
        Set<String> paths = new LinkedHashSet<>();
        bundles.stream().filter(path -> files.get(path).isFile()).findFirst().ifPresent(paths::add);
        for (String folder : folders) {
            files.get(folder).children().forEach(name -> paths.add(folder + "/" + name));
        }
        files.prefetch(paths);
        List<Certificate> trusted = paths.stream()
                .map(path -> files.get(path).content())
                .distinct()
                .flatMap(content -> PemFile.onHost("", content).soundCertificates().stream())
                .distinct()
                .toList();
        return paths.isEmpty() ? Optional.empty() : Optional.of(trusted);
    }

    private static Optional<String> named(Map<String, SourceText> variables, String name) {
        return Optional.ofNullable(variables.get(name)).map(SourceText::text).filter(text -> !text.isEmpty());
    }
}

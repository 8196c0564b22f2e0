package io.etcdtls.audit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Version;
import io.etcdtls.lab.LoneEtcd;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.TlsClient;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The verifier and real etcd agree on generated chains, which a client shows. -Dagreement.chains sets how many. */
class ChainAgreementIT {
    // The names of all roots must fit into one handshake message.
    private static final int BATCH = 250;
    private static final int CHAINS = Integer.getInteger("agreement.chains", 100);
    private static final int PORT = 12_379;

    static Stream<String> releases() {
        return LoneEtcd.releases("3.3", "3.4", "3.5");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void etcdAcceptsExactlyTheChainsThatTheAuditDoes(String line, @TempDir Path folder) throws Exception {
        String versions = LoneEtcd.ask(line, "--version");
        Version go = Version.find(versions.substring(versions.indexOf("go1"))).orElseThrow();
        GoRelease release = new GoRelease(go.minor(), true).in(Version.find(versions));
        OpensslPki.sound(folder, 1);
        List<String> disagreements = new ArrayList<>();
        int accepted = 0;
        for (int first = 0; first < CHAINS; first += BATCH) {
            List<GeneratedChain> chains = new ArrayList<>();
            for (int seed = first; seed < Math.min(CHAINS, first + BATCH); seed++) {
                chains.add(GeneratedChain.of(go.minor() * 1_000_000 + seed));
            }
            Files.writeString(
                    folder.resolve("roots.pem"),
                    GeneratedChain.pem(chains.stream().map(GeneratedChain::root).toList()));
            try (LoneEtcd etcd = start(line, folder)) {
                assertThat(etcd.serves(PORT + 2)).as(etcd.log()).isTrue();
                for (GeneratedChain chain : chains) {
                    PemFile sent = PemFile.of("sent", GeneratedChain.pem(chain.sent()));
                    List<Defect> defects = new Verifier(
                                    PemFile.of("root", GeneratedChain.pem(List.of(chain.root())))
                                            .certificates(),
                                    Instant.now(),
                                    release)
                            .judge("", sent.certificates(), Set.of(Usage.CLIENT));
                    boolean admitted = admits(new Pair(sent, PemFile.of("key", new Key(chain.key()).pem())));
                    accepted += admitted ? 1 : 0;
                    if (admitted != defects.isEmpty()) {
                        disagreements.add("\n" + chain.oddities() + ": etcd " + (admitted ? "accepts" : "refuses")
                                + ", and the audit has " + defects);
                    }
                }
            }
        }

        System.out.printf(
                "Chains on etcd %s with Go %s: %d of %d verdicts agree; %d are accepted.%n",
                line, go, CHAINS - disagreements.size(), CHAINS, accepted);
        assertThat(disagreements).isEmpty();
        assertThat(accepted).isBetween(CHAINS / 10, CHAINS * 9 / 10);
    }

    private static LoneEtcd start(String line, Path folder) {
        String client = "https://127.0.0.1:" + PORT;
        return new LoneEtcd(
                line,
                folder,
                List.of(
                        "--listen-client-urls=" + client + ",http://127.0.0.1:" + (PORT + 2),
                        "--advertise-client-urls=" + client,
                        "--listen-peer-urls=http://127.0.0.1:" + (PORT + 1),
                        "--cert-file=m1.pem",
                        "--key-file=m1-key.pem",
                        "--trusted-ca-file=roots.pem",
                        "--client-cert-auth"),
                Map.of());
    }

    /** Any failure but etcd's refusal fails the test. */
    private static boolean admits(Pair pair) throws IOException {
        try (Socket socket = TlsClient.context(Optional.of(pair), shown -> Optional.empty())
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), PORT)) {
            socket.setSoTimeout(30_000);
            socket.setTcpNoDelay(true);
            socket.getOutputStream().write("GET /version HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(US_ASCII));
            return socket.getInputStream().read() == 'H';
        } catch (SSLException | SocketException e) {
            assertThat(e.toString()).containsPattern("Received fatal alert|reset|Broken pipe");
            return false;
        }
    }
}

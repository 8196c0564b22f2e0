package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.RevocationGaps;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.MemoryStore;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planner.Planner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Port;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Members that exist only as config files. Their addresses are never dialled. */
class RevocationsTest {
    private static final String OURS = "/etc/etcdtls/m1/revoked-clients.crl";

    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private final Pair authority = issuer.authority("clients");
    private final CertificateFolder folder = new CertificateFolder(Path.of("pki"), Map.of(), new MemoryStore());

    private static RevocationList list(int... serials) {
        return RevocationList.of(IntStream.of(serials).mapToObj(BigInteger::valueOf));
    }

    /** Its list, unless that path is empty, has serial number 7. */
    private Node member(int n, Pair peerCa, String ownList) {
        Map<String, String> files = new HashMap<>();
        StringBuilder config = new StringBuilder("name: m" + n + "\ndata-dir: /var/lib/etcd\n");
        for (Side side : Side.values()) {
            Pair ca = side == Side.PEER ? peerCa : authority;
            Pair pair = issuer.leaf(new Issuer.Subject("peer", "m" + n, List.of("192.0.2." + n)), ca);
            files.put(
                    "/" + side.label() + ".pem",
                    Certificate.pem(pair.chain())
                            + pair.key().key().orElseThrow().pem());
            files.put("/" + side.label() + "-ca.pem", Certificate.pem(ca.chain()));
            String url = "https://192.0.2." + n + (side == Side.PEER ? ":2380" : ":2379");
            config.append(side.listen() + ": " + url + "\n" + side.advertise() + ": " + url + "\n")
                    .append("@-transport-security: {cert-file: /@.pem, key-file: /@.pem, trusted-ca-file: /@-ca.pem}\n"
                            .replace("@", side.label()));
        }
        if (!ownList.isEmpty()) {
            config.append("ClientTLSInfo:\n  CRLFile: " + ownList + "\n");
            files.put(
                    ownList, "-----BEGIN X509 CRL-----\n" + list(7).encoded().base64() + "\n-----END X509 CRL-----\n");
        }
        files.put("/etc/etcd.yaml", config.toString());
        files.put(
                "/etc/systemd/system/etcd.service",
                "[Service]\nExecStart=/usr/bin/etcd --config-file /etc/etcd.yaml\n");
        return MemoryHosts.node(
                new Member("a" + n, "m" + n, Url.parseList("https://192.0.2." + n + ":2380"), List.of(), false),
                MemoryHosts.files(files),
                Health.down("it was not asked"));
    }

    private static Survey cluster(Node... nodes) {
        return TlsMembers.cluster("c", Optional.empty(), nodes);
    }

    private static Blob written(Schedule schedule, Step step, String end) {
        return schedule.contents()
                .get(step.after().files().stream()
                        .filter(file -> file.path().endsWith(end))
                        .findFirst()
                        .orElseThrow()
                        .content());
    }

    @Test
    void aListIsWrittenBeforeItsSettingAndKeepsTheOperatorsSerials() {
        Survey survey = cluster(member(1, issuer.authority("peers"), "/own.crl"));
        Schedule schedule =
                Planner.plan(survey, Revocations.revoking(TlsMembers.asObserved(survey), survey.nodes(), list(9)));

        assertThat(schedule.steps()).hasSize(1).allMatch(Step::restart);
        Step step = schedule.steps().get(0);
        assertThat(step.fileOrder(true).stream()
                        .map(place -> step.after().files().get(place).path()))
                .containsSubsequence(OURS, "/etc/etcd.yaml");
        assertThat(RevocationList.parse(written(schedule, step, OURS))).contains(list(7, 9));
        assertThat(RevocationList.isDerVersion2(written(schedule, step, OURS))).isTrue();
        assertThat(written(schedule, step, "etcd.yaml").text())
                .contains("ClientTLSInfo:\n  CRLFile: \"" + OURS)
                .doesNotContain("PeerTLSInfo");
    }

    @Test
    void aPeerPortUnderTheClientsCaGetsTheListToo() {
        Survey survey = cluster(member(1, authority, ""));
        Schedule schedule =
                Planner.plan(survey, Revocations.revoking(TlsMembers.asObserved(survey), survey.nodes(), list(9)));

        assertThat(RevocationList.parse(written(schedule, schedule.steps().get(0), "revoked-peers.crl")))
                .contains(list(9));
        assertThat(written(schedule, schedule.steps().get(0), "etcd.yaml").text())
                .contains("PeerTLSInfo:", "ClientTLSInfo:");
    }

    @ParameterizedTest
    @CsvSource({OURS + ", 1", "/own.crl, 0"})
    void onlyOurListSpreadsToAMemberWithoutIt(String path, int changed) {
        Pair peers = issuer.authority("peers");
        Survey survey = cluster(member(1, peers, path), member(2, peers, ""));

        assertThat(new Revocations(folder, survey)
                        .upheldIn(TlsMembers.asObserved(survey))
                        .changed())
                .hasSize(changed);
        assertThat(new Revocations(folder, survey).all()).isEqualTo(list(7));
    }

    @Test
    void theFolderGivesAListToMembersThatHaveLostIt() {
        new ClientRecord(Set.of(new ClientRecord.Entry(true, BigInteger.TEN, Instant.EPOCH, "billing"))).saveIn(folder);
        Node node = member(1, authority, "");
        Survey survey = cluster(node);

        assertThat(new Revocations(folder, survey)
                        .upheldIn(TlsMembers.asObserved(survey))
                        .to(node)
                        .policy()
                        .revoked(Side.CLIENT))
                .isEqualTo(list(10));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "https://192.0.2.1:2379                       |                        | CERTIFIED |",
                "https://192.0.2.1:2379,http://127.0.0.1:2379 |                        | CERTIFIED |",
                "https://192.0.2.1:2379,http://192.0.2.1:2379 |                        | CERTIFIED | Plaintext is open",
                "https://192.0.2.1:2379                       |                        | ANYONE    | demands no certificate",
                "https://192.0.2.1:2379                       | https://192.0.2.1:2382 | CERTIFIED | on the gRPC port"
            })
    void aWayPastTheListIsAnError(String listen, String http, Port.Admission admits, String error) {
        Port port = new Port(
                Url.parseList(listen),
                http == null ? List.of() : Url.parseList(http),
                List.of(),
                Credentials.NONE,
                admits);

        assertThat(RevocationGaps.of(member(1, authority, ""), port, Finding.Severity.ERROR).stream()
                        .filter(Finding::error))
                .hasSize(error == null ? 0 : 1)
                .allMatch(finding -> finding.message().contains(error));
    }
}

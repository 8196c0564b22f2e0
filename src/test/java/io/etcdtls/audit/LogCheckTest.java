package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Link;
import io.etcdtls.survey.LoadedCas;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a switch of peer URLs leaves in the log is no finding once the links work. */
class LogCheckTest {
    private static List<Finding> findings(String line, Link.State inwards) {
        String logged =
                line.replace('\'', '"').replace("ERROR", "tls: first record does not look like a TLS handshake");
        List<Node> nodes = List.of(
                MemoryHosts.having(TlsMembers.plain(1), List.of(logged), LoadedCas.UNKNOWN), TlsMembers.plain(2));
        List<Link> links = List.of(new Link("m1", "m2", Link.State.WORKS, ""), new Link("m2", "m1", inwards, ""));
        Survey survey = new Survey(
                true, nodes, Optional.empty(), links, List.of(), Patroni.NONE, Optional.empty(), Optional.empty());
        List<Finding> findings = new ArrayList<>();
        new LogCheck().run(Outlook.of(survey), new Report("", findings::add));
        return findings;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'caller':'rafthttp/peer_status.go:66','msg':'peer became inactive','error':'failed to dial 6b on stream Message (ERROR)'}",
                "{'ts':'2026-01-01T05:26:52Z','msg':'rejected connection on peer endpoint','remote-addr':'192.0.2.2:53946','error':'ERROR'}",
                "I | embed: rejected connection from '192.0.2.2:53946' (error 'ERROR', ServerName '')"
            })
    void aLineAboutAPeerCountsOnlyWhileALinkIsNotProved(String line) {
        assertThat(findings(line, Link.State.WORKS)).isEmpty();
        assertThat(findings(line, Link.State.FAILS)).extracting(Finding::id).containsExactly(FindingId.LOG_TLS);
        assertThat(findings(line, Link.State.UNKNOWN)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'msg':'rejected connection on client endpoint','remote-addr':'192.0.2.2:53946','error':'ERROR'}",
                "{'msg':'rejected connection on peer endpoint','remote-addr':'192.0.2.50:53946','error':'ERROR'}",
                "I | embed: rejected connection from '192.0.2.50:53946' (error 'ERROR', ServerName '')"
            })
    void aClientOrAStrangerAlwaysCounts(String line) {
        assertThat(findings(line, Link.State.WORKS)).extracting(Finding::id).containsExactly(FindingId.LOG_TLS);
    }
}

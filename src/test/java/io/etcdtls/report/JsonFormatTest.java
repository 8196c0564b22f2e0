package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.clients.ClientChange;
import io.etcdtls.cluster.Json;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.report.JsonDocument.AuditDocument;
import io.etcdtls.report.JsonDocument.CertificateItem;
import io.etcdtls.report.JsonDocument.CheckDocument;
import io.etcdtls.report.JsonDocument.ClientItem;
import io.etcdtls.report.JsonDocument.ExpiryDocument;
import io.etcdtls.report.JsonDocument.FindingItem;
import io.etcdtls.report.JsonDocument.IssueDocument;
import io.etcdtls.report.JsonDocument.LinkItem;
import io.etcdtls.report.JsonDocument.MemberItem;
import io.etcdtls.report.JsonDocument.PlanDocument;
import io.etcdtls.report.JsonDocument.StatusDocument;
import io.etcdtls.report.JsonEvent.AuditEvent;
import io.etcdtls.report.JsonEvent.ErrorEvent;
import io.etcdtls.report.JsonEvent.ExitEvent;
import io.etcdtls.report.JsonEvent.JournalEvent;
import io.etcdtls.report.JsonEvent.OutcomeEvent;
import io.etcdtls.report.JsonEvent.Position;
import io.etcdtls.report.JsonEvent.ResultEvent;
import io.etcdtls.report.JsonEvent.SnapshotEvent;
import io.etcdtls.report.JsonEvent.StepItem;
import io.etcdtls.report.JsonEvent.StepsEvent;
import io.etcdtls.report.JsonEvent.WaitingEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Scripts read these names, so one may be added but none changed. */
class JsonFormatTest {
    private static final List<FindingItem> FINDINGS = List.of(new FindingItem("i", "error", null, "m", "w", "r"));
    private static final List<MemberItem> MEMBERS = List.of(new MemberItem("m1", "h", "down", null, "http", null));
    private static final List<LinkItem> LINKS = List.of(new LinkItem("m1", "m2", "works", "d"));
    private static final AuditDocument AUDIT = new AuditDocument(FINDINGS, null, MEMBERS, LINKS);

    private static final List<JsonDocument> DOCUMENTS = List.of(
            AUDIT,
            new JsonDocument.ReviewDocument(
                    AUDIT,
                    List.of(new JsonDocument.PortItem(
                            "m1",
                            "peer",
                            2380,
                            List.of("u"),
                            false,
                            new JsonDocument.PolicyItem(
                                    "TLS1.2",
                                    null,
                                    false,
                                    List.of("s"),
                                    true,
                                    List.of(),
                                    List.of(new JsonDocument.IdentityItem("s", "f", "e")),
                                    "l",
                                    2,
                                    false),
                            new JsonDocument.HandshakeItem("u", "TLS1.3", "s", null, true, null)))),
            new PlanDocument("p", AUDIT),
            new StatusDocument(
                    "c",
                    MEMBERS,
                    LINKS,
                    null,
                    "none",
                    null,
                    List.of(new JsonDocument.DifferenceItem("t", null)),
                    Map.of("m1", "done"),
                    List.of(new ClientItem("m1", "a", 2379, 2, "http", null, null, null)),
                    "n"),
            new JsonDocument.ClientsDocument(
                    List.of(new ClientItem("m1", "a", 2379, 2, "unknown", "p", "r", "d")),
                    List.of(new JsonDocument.GapItem("m1", "r", "d")),
                    List.of(new ClientChange(
                            "m1",
                            "p",
                            null,
                            "i",
                            List.of(new ClientChange.Copy("a", "b")),
                            "u",
                            List.of(new ClientChange.Edit("k", null, "t")),
                            null,
                            List.of("n"),
                            "a",
                            "d",
                            List.of("o")))),
            new CheckDocument(FINDINGS),
            new IssueDocument(List.of("ca.pem")),
            new ExpiryDocument(List.of(new CertificateItem(null, "r", "disk", "w", "e", "s", "f")), List.of("u"), "n"),
            new JsonDocument.FleetDocument(List.of(
                    new JsonDocument.ClusterItem("n", "p", 0, null, new ExpiryDocument(List.of(), List.of(), "n")),
                    new JsonDocument.ClusterItem("p", "p", 2, new JsonDocument.ErrorItem("w", "m", "r"), null))));

    private static final List<JsonEvent> EVENTS = List.of(
            new AuditEvent(FINDINGS),
            new StepsEvent(List.of(new StepItem("m1", "t", true, "u", null))),
            new StepsEvent(List.of(new StepItem("m1", "t", false, "u", ""))),
            new SnapshotEvent("f"),
            new JournalEvent("taken-up", "r", "forward", null, "", ""),
            new JournalEvent("intent", "r", "back", new Position(1, 9, "m1"), "a", "d"),
            new WaitingEvent("m1", "d"),
            new OutcomeEvent("stopped", "r", List.of("l")),
            new ResultEvent(true, 6, 2, "e", false),
            new ErrorEvent("w", "m", "r"),
            new ExitEvent(0, "m"));

    @Test
    void documentsKeepTheirFieldsNullsAndOrder() throws IOException {
        assertThat(documents()).containsExactlyElementsOf(sample("documents"));
    }

    @Test
    void eventsKeepTheirFieldsNullsAndOrder() throws IOException {
        assertThat(events()).containsExactlyElementsOf(sample("events"));
    }

    @Test
    void everyKindHasASample() {
        assertThat(DOCUMENTS.stream().<Class<?>>map(Object::getClass))
                .contains(JsonDocument.class.getPermittedSubclasses());
        assertThat(EVENTS.stream().<Class<?>>map(Object::getClass)).contains(JsonEvent.class.getPermittedSubclasses());
    }

    @Test
    void namesThatComeFromEnumsStay() {
        assertThat(Arrays.stream(Event.Type.values()).map(Words::word))
                .contains(
                        "taken-up",
                        "intent",
                        "succeeded",
                        "failed",
                        "unknown",
                        "repeat",
                        "passed",
                        "rolling-back",
                        "ended");
        assertThat(Arrays.stream(Ending.values()).map(Words::word))
                .contains("rolled-back", "stopped", "paused", "interrupted", "needs-operator");
    }

    @Test
    void theManualNamesEveryField() throws IOException {
        String manual = Files.readString(Path.of("docs/automation.md"));
        assertThat(Stream.concat(documents(), events())
                        .flatMap(line ->
                                Pattern.compile("\"(\\w+)\":").matcher(line).results())
                        .map(match -> match.group(1))
                        .filter(key -> !key.equals("m1")))
                .isNotEmpty()
                .allMatch(field -> manual.contains("`" + field + "`"));
    }

    @Test
    void textFromAHostStaysOnItsLine() throws IOException {
        String text = "a\"b\\\n\u001B[2J é";
        String line = new ErrorEvent("w", text, "r").line(Instant.EPOCH);
        assertThat(line).hasLineCount(1);
        assertThat(Json.parse(line).path("message").asText()).isEqualTo(text);
    }

    private static Stream<String> documents() {
        return DOCUMENTS.stream().map(JsonDocument::line);
    }

    private static Stream<String> events() {
        return EVENTS.stream().map(event -> event.line(Instant.EPOCH));
    }

    private static List<String> sample(String name) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/output", name + ".jsonl"));
    }
}

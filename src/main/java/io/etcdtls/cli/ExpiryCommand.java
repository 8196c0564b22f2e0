package io.etcdtls.cli;

import io.etcdtls.host.Parallel;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.Expiry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "expiry",
        header = "List when every certificate expires, on disk and as served.",
        description =
                "Each date is the earliest on the chain. It works with the cluster down. It exits 3 if one has expired, is within --warn, or a host cannot be read. -o prometheus suits node_exporter's textfile collector.",
        footer = {"  etcdtls certs expiry -f plan.yaml --warn 30d", "  etcdtls certs expiry --host m1 -o prometheus"})
final class ExpiryCommand extends BaseCommand {
    @Option(
            names = "--warn",
            paramLabel = "TIME",
            description = "Exit 3 if anything expires within this time, such as 30d.")
    Duration warn = Duration.ZERO;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "Also list this folder's client certificate. Default: the plan's.")
    @Nullable
    Path certs;

    @Mixin
    ClusterOptions cluster;

    @Override
    List<String> formats() {
        return List.of("text", "json", "prometheus");
    }

    @Override
    Exit run(Outputs outputs) {
        List<Expiry.Gap> gaps = new CopyOnWriteArrayList<>();
        List<Expiry> all = new ArrayList<>();
        Optional<CertificateFolder> folder = Optional.ofNullable(certs)
                .map(CertificateFolder::at)
                .or(() -> cluster.plan().map(plan -> plan.certificates().folder()));
        try (Session session = cluster.connect(folder.stream().toList())) {
            Parallel.map(session.clusterHosts().members(), member -> Expiry.of(member, gaps::add))
                    .forEach(all::addAll);
            session.clusterHosts()
                    .problems()
                    .forEach(problem -> gaps.add(new Expiry.Gap(
                            "", problem.where(), problem.problem().replaceFirst("\\.$", ""))));
        }
        folder.filter(local -> !local.client().chain().isEmpty())
                .ifPresent(local -> all.add(new Expiry(
                        "",
                        false,
                        "operator",
                        local.client().certificate().where(),
                        Expiry.limiting(
                                local.client().chain(),
                                new Verifier(
                                        PemFile.local(local.path("ca", "")).certificates(),
                                        Instant.now(),
                                        GoRelease.LENIENT)))));
        Instant limit = Instant.now().plus(warn);
        switch (format) {
            case "json" -> json(outputs, all, gaps);
            case "prometheus" -> prometheus(outputs.out(), all, gaps);
            default -> text(outputs.out(), all, limit);
        }
        gaps.forEach(gap -> outputs.err()
                .line("Not read: " + (gap.member() + " " + gap.place()).strip() + ": " + gap.problem() + "."));
        // A listener that is down hides nothing that its files do not show.
        boolean blind = gaps.stream().anyMatch(gap -> !gap.place().startsWith("https://"));
        return blind
                        || all.stream()
                                .anyMatch(expiry -> expiry.limiting().notAfter().isBefore(limit))
                ? Exit.REFUSED
                : Exit.DONE;
    }

    private static String source(Expiry expiry) {
        return expiry.served() ? "served" : "disk";
    }

    private static void text(Screen out, List<Expiry> all, Instant limit) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "SOURCE", "EXPIRES", "DAYS", "WHERE")));
        for (Expiry expiry : all) {
            Instant end = expiry.limiting().notAfter();
            String days = end.isBefore(Instant.now())
                    ? "expired"
                    : String.valueOf(Duration.between(Instant.now(), end).toDays());
            rows.add(List.of(
                    expiry.member().isEmpty() ? "-" : expiry.member(),
                    expiry.role(),
                    source(expiry),
                    end.toString().substring(0, 10),
                    Screen.tone(end.isBefore(limit) ? Screen.Tone.BAD : Screen.Tone.PLAIN, days),
                    expiry.place()));
        }
        if (all.isEmpty()) {
            out.line("No certificate was found.");
        } else {
            out.table(rows);
        }
    }

    private static void prometheus(Screen out, List<Expiry> all, List<Expiry.Gap> gaps) {
        UnaryOperator<String> label =
                text -> "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
        out.line(
                "# HELP etcdtls_certificate_expiry_timestamp_seconds The earliest end date on the certificate's chain.\n# TYPE etcdtls_certificate_expiry_timestamp_seconds gauge");
        // Two series may not have the same labels, so a bundle gives its earliest date.
        Map<String, Long> series = new LinkedHashMap<>();
        all.forEach(expiry -> series.merge(
                "member=" + label.apply(expiry.member()) + ",role=" + label.apply(expiry.role()) + ",source="
                        + label.apply(source(expiry)) + ",where=" + label.apply(expiry.place()),
                expiry.limiting().notAfter().getEpochSecond(),
                Math::min));
        series.forEach((labels, seconds) ->
                out.line("etcdtls_certificate_expiry_timestamp_seconds{" + labels + "} " + seconds));
        out.line(
                "# HELP etcdtls_certificate_unread Hosts, files and listeners that could not be read.\n# TYPE etcdtls_certificate_unread gauge\netcdtls_certificate_unread "
                        + gaps.size());
    }

    private static void json(Outputs outputs, List<Expiry> all, List<Expiry.Gap> gaps) {
        outputs.document(json -> {
            json.writeArrayFieldStart("certificates");
            for (Expiry expiry : all) {
                json.writeStartObject();
                json.writeStringField("member", expiry.member().isEmpty() ? null : expiry.member());
                json.writeStringField("role", expiry.role());
                json.writeStringField("source", source(expiry));
                json.writeStringField("where", expiry.place());
                json.writeStringField("expires", expiry.limiting().notAfter().toString());
                json.writeStringField("subject", expiry.limiting().subject());
                json.writeStringField("sha256", expiry.limiting().fingerprint());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeFieldName("unread");
            json.writeArray(
                    gaps.stream()
                            .map(gap -> (gap.member() + " " + gap.place()).strip() + ": " + gap.problem())
                            .toArray(String[]::new),
                    0,
                    gaps.size());
        });
    }
}

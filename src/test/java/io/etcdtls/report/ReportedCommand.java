package io.etcdtls.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.Waivers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.text.StringEscapeUtils;

/** A command with --report, and no terminal. */
public final class ReportedCommand {
    private static final StopRequests NEVER = new StopRequests() {
        @Override
        public void defer() {
            // No signal comes.
        }

        @Override
        public boolean requested() {
            return false;
        }
    };

    private ReportedCommand() {}

    /** The words of the page that the command leaves. */
    public static String page(Path file, Operation operation, boolean dryRun, Function<Reporter, Exit> command)
            throws IOException {
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
        Outputs outputs = new Outputs(nowhere, nowhere, false);
        List<String> connection = List.of("--ssh-config", "my ssh");
        HtmlReport report = HtmlReport.to(
                file,
                new Invocation(
                        operation.command(),
                        List.of(operation.command()),
                        connection,
                        "root on desk",
                        Path.of("/srv"),
                        "1",
                        Instant.now()));
        report.about(operation.plan(), new Waivers(Set.of("quorum"), false), dryRun);
        report.write(outputs, command.apply(new TerminalReporter(outputs, report, Optional.empty(), NEVER)));
        return words(file);
    }

    /** The words that the command prints, on both streams. */
    public static String said(Function<Reporter, Exit> command) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream stream = new PrintStream(printed, true, UTF_8);
        Outputs outputs = new Outputs(stream, stream, false);
        outputs.finish(command.apply(new TerminalReporter(outputs, HtmlReport.none(), Optional.empty(), NEVER)));
        return printed.toString(UTF_8).replaceAll("\\s+", " ");
    }

    public static String words(Path page) throws IOException {
        return StringEscapeUtils.unescapeHtml4(Files.readString(page).replaceAll("(?s)<style>.*</style>|<[^>]*>", " "))
                .replaceAll("\\s+", " ");
    }

    /** As OpenSSL prints a SHA-256. */
    public static String fingerprint(String hex) {
        return hex.toUpperCase(Locale.ROOT).replaceAll("..(?!$)", "$0:");
    }
}

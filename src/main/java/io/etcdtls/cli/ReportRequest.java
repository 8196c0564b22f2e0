package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.report.HtmlReport;
import io.etcdtls.report.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Reads from a parsed command line what its report has to know. */
final class ReportRequest {
    private ReportRequest() {}

    static HtmlReport of(CommandSpec command, Path file) {
        ParseResult parsed = command.commandLine().getParseResult();
        // The page is written even when the command fails, and must never take the place of the plan or a key.
        if (parsed.matchedOptions().stream()
                .anyMatch(option -> !option.longestName().equals("--report")
                        && option.getValue() instanceof Path other
                        && same(file, other))) {
            throw Failure.invalid(
                    file.toString(),
                    "The report would overwrite a file that the command uses.",
                    "Give --report a file of its own.");
        }
        return HtmlReport.to(file, Invocation.now(command.name(), parsed.originalArgs(), connection(parsed)));
    }

    /** The connection options as they were typed, for the commands that the report suggests. */
    static List<String> connection(ParseResult parsed) {
        return parsed.matchedOptionsSet().stream()
                .filter(ConnectionOptions::declares)
                .flatMap(ReportRequest::words)
                .toList();
    }

    private static Stream<String> words(OptionSpec option) {
        return option.arity().max() == 0
                ? Stream.of(option.longestName())
                : option.originalStringValues().stream().flatMap(value -> Stream.of(option.longestName(), value));
    }

    private static boolean same(Path one, Path other) {
        try {
            return Files.isSameFile(
                    one.toAbsolutePath().normalize(), other.toAbsolutePath().normalize());
        } catch (IOException absent) {
            return false;
        }
    }
}

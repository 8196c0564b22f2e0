package io.etcdtls.operation;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.plan.PlanWriter;
import io.etcdtls.rollout.RunStart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and rewrites the "certificates" section of a plan file, and leaves the rest of the file as it is. */
final class PlanCertificates {
    private static final Pattern SECTION =
            Pattern.compile("(?m)^certificates[ \\t]*:.*(?:\\R(?:[ \\t]++.*|(?=\\R[ \\t])))*");
    // A comment starts at a # after a space, outside quotes.
    private static final Pattern COMMENT =
            Pattern.compile("(?:(?<!\\w)\"(?:[^\"\\\\]|\\\\.)*+\"|(?<!\\w)'[^']*+'|(?<=\\S)#|[^#])*+(#.*)");

    private PlanCertificates() {}

    static RunStart.CertificateChange change(Plan plan, Plan.Certificates after) {
        Path folder = after.folder().folder();
        if (plan.certificates().folder().isAt(folder)) {
            return RunStart.CertificateChange.NONE;
        }
        String section = "certificates:\n  folder: " + Yaml.quote(PlanWriter.relative(plan.file(), folder))
                + (after.issue() ? "\n  issue: true" : "");
        // A layout that this edit would break is refused now, and not once the members have changed.
        read(plan, section);
        return new RunStart.CertificateChange(
                SECTION.matcher(text(plan))
                        .results()
                        .map(found -> found.group())
                        .findFirst()
                        .orElse("certificates:"),
                section);
    }

    static Plan.Certificates read(Plan plan, String section) {
        return PlanReader.parse(plan.file(), withSection(plan, section)).certificates();
    }

    static void write(Plan plan, String section) {
        save(plan, withSection(plan, section));
    }

    /** Records a sign command that the operator has typed. True if the plan had another, or none. */
    static boolean writeSigner(Plan plan, SignCommand signer) {
        String text = text(plan);
        return save(plan, withSigner(plan, text, Optional.of(signer.from(Plan.folderOf(plan.file())))));
    }

    /** The plan keeps its own sign command. A section may come from a host's record, and no host may choose what runs here. */
    private static String withSection(Plan plan, String section) {
        String text = text(plan);
        return withSigner(
                plan,
                replaced(plan, text, section),
                PlanReader.parse(plan.file(), text).certificates().folder().signer());
    }

    private static String withSigner(Plan plan, String text, Optional<SignCommand> signer) {
        Plan.Certificates named = PlanReader.parse(plan.file(), text).certificates();
        return named.folder().signer().equals(signer)
                ? text
                : replaced(plan, text, PlanWriter.certificates(plan.with(named.signedBy(signer))));
    }

    private static boolean save(Plan plan, String changed) {
        if (changed.equals(text(plan))) {
            return false;
        }
        // A plan in a layout that this edit would break is left alone, and the reader says why.
        PlanReader.parse(plan.file(), changed);
        LocalFiles.write(plan.file(), changed, false);
        return true;
    }

    /** Only a rotation of format 1 has such a file. An empty "after" stood for no change. */
    static RunStart.CertificateChange sideFile(Plan plan, String runId) {
        Path file = plan.file().resolveSibling("." + plan.file().getFileName() + "." + runId + ".certificates");
        try {
            if (!Files.exists(file)) {
                return RunStart.CertificateChange.NONE;
            }
            Yaml stored = Yaml.parse(LocalFiles.read(file).text());
            String after = stored.at("after").text();
            return after.isEmpty()
                    ? RunStart.CertificateChange.NONE
                    : new RunStart.CertificateChange(stored.at("before").text(), after);
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    file.toString(),
                    "This file cannot be read: " + Failure.reason(e) + ".",
                    "Move it aside, and set certificates.folder in the plan yourself afterwards.");
        }
    }

    private static String replaced(Plan plan, String text, String section) {
        Matcher present = SECTION.matcher(text);
        boolean found = present.find();
        String lines = withCommentsOf(
                        found ? present.group() : "",
                        PlanWriter.certificates(PlanReader.parse(plan.file(), text)),
                        section)
                .replaceAll("\\R", text.contains("\r\n") ? "\r\n" : "\n");
        return found
                ? text.substring(0, present.start()) + lines + text.substring(present.end())
                : text.stripTrailing() + "\n" + lines + "\n";
    }

    /** The operator's comments outlast the keys that they stood beside. Our own go with theirs. */
    private static String withCommentsOf(String earlier, String asWeWriteIt, String section) {
        List<String> kept = comments(section + "\n" + asWeWriteIt).toList();
        return section
                + comments(earlier)
                        .filter(comment -> !kept.contains(comment))
                        .map(comment -> "\n  " + comment)
                        .collect(Collectors.joining());
    }

    private static Stream<String> comments(String section) {
        return section.lines().map(COMMENT::matcher).filter(Matcher::matches).map(line -> line.group(1));
    }

    private static String text(Plan plan) {
        try {
            return LocalFiles.text(LocalFiles.read(plan.file()));
        } catch (IOException e) {
            throw Failure.invalid(
                    plan.file().toString(), "The plan cannot be read: " + Failure.reason(e) + ".", "Put it back.");
        }
    }
}

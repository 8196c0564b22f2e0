package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.plan.PlanWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the plan's "certificates" section in step with a rotation. Both versions of the section are saved beside the
 * plan before the run, so that a later resume or rollback can finish the job.
 */
final class PlanCertificates {
    private static final Pattern SECTION =
            Pattern.compile("(?m)^certificates[ \\t]*:.*(?:\\R(?:[ \\t]++.*|(?=\\R[ \\t])))*");

    private PlanCertificates() {}

    static void remember(Plan plan, String runId, Plan.Certificates after) {
        String before = SECTION.matcher(text(plan))
                .results()
                .map(found -> found.group())
                .findFirst()
                .orElse("certificates:");
        LocalFiles.write(
                memo(plan, runId),
                "version: 1\nbefore: " + Yaml.quote(before) + "\nafter: " + Yaml.quote(section(plan, after)) + "\n",
                false);
    }

    /** Called when a run has finished or has been undone. Only a rotation has a memo. */
    static void settle(Plan plan, String runId, boolean finished) {
        Path memo = memo(plan, runId);
        try {
            if (Files.exists(memo)) {
                replace(
                        plan,
                        Yaml.parse(LocalFiles.read(memo).text())
                                .at(finished ? "after" : "before")
                                .text());
            }
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    memo.toString(),
                    "This file cannot be read: " + Failure.reason(e) + ".",
                    "Set certificates.folder in the plan yourself.");
        }
    }

    static void record(Plan plan, Plan.Certificates certificates) {
        replace(plan, section(plan, certificates));
    }

    private static String section(Plan plan, Plan.Certificates certificates) {
        if (certificates
                .folder()
                .folder()
                .toAbsolutePath()
                .normalize()
                .equals(plan.certificates().folder().folder().toAbsolutePath().normalize())) {
            return "";
        }
        return "certificates:\n  folder: "
                + Yaml.quote(
                        PlanWriter.relative(plan.file(), certificates.folder().folder()))
                + (certificates.issue() ? "\n  issue: true" : "");
    }

    private static void replace(Plan plan, String section) {
        String text = text(plan);
        Matcher present = SECTION.matcher(text);
        String lines = section.replaceAll("\\R", text.contains("\r\n") ? "\r\n" : "\n");
        String changed = present.find()
                ? text.substring(0, present.start()) + lines + text.substring(present.end())
                : text.stripTrailing() + "\n" + lines + "\n";
        if (!section.isEmpty() && !changed.equals(text)) {
            // A plan in a layout that this edit would break is left alone, and the reader says why.
            PlanReader.parse(plan.file(), changed);
            LocalFiles.write(plan.file(), changed, false);
        }
    }

    private static Path memo(Plan plan, String runId) {
        return plan.file().resolveSibling("." + plan.file().getFileName() + "." + runId + ".certificates");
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

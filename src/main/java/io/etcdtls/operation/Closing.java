package io.etcdtls.operation;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.survey.ClientList;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The last stage of a migration: whether plaintext can close, and the edit of the plan that closes it. */
public final class Closing {
    public enum Verdict {
        CLEAR,
        /** Nobody was seen on plaintext, but a client's scheme or a member's traffic could not be read. */
        UNSURE,
        IN_USE
    }

    private Closing() {}

    /** A plan that skips the canary still needs a look, since a person decides by it. */
    public static Duration watch(Plan plan) {
        return plan.canary().isZero() ? Plan.DEFAULT_CANARY : plan.canary();
    }

    /** Those who are not known to be safe. The run moves a deployment's own health checks itself. */
    public static ClientList remaining(ClientList seen) {
        return new ClientList(
                seen.clients().stream()
                        .filter(client -> client.unknown() || (client.plaintext() && !client.mayBeProbe()))
                        .toList(),
                seen.gaps(),
                seen.watched());
    }

    public static Verdict verdict(ClientList seen) {
        List<ClientList.Client> left = remaining(seen).clients();
        if (left.stream().anyMatch(ClientList.Client::plaintext)) {
            return Verdict.IN_USE;
        }
        return left.isEmpty() && seen.gaps().isEmpty() ? Verdict.CLEAR : Verdict.UNSURE;
    }

    /** The plan as {@link #record} would leave it. Nothing is written. */
    public static Plan of(Plan plan) {
        LocalFiles.requireWritable(plan.file());
        return PlanReader.parse(plan.file(), edited(plan.file()));
    }

    /** Sets the plan's "plaintext" key, and leaves the rest of its text. */
    public static void record(Plan plan) {
        LocalFiles.write(plan.file(), edited(plan.file()), false);
    }

    private static String edited(Path file) {
        try {
            Blob content = LocalFiles.read(file);
            return (content.text().startsWith("\uFEFF") ? "\uFEFF" : "")
                    + YamlEdit.set(LocalFiles.text(content), List.of("plaintext"), Goal.Plaintext.CLOSE.label());
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    file.toString(),
                    "The plan cannot be edited: " + Failure.reason(e) + ".",
                    "Set \"plaintext: close\" in it yourself, and migrate again.");
        }
    }
}

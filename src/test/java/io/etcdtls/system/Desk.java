package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The operator's folder for one lab: a plan, its certificates, and the commands that use them. */
record Desk(Lab lab, Path folder, Map<String, String> environment) {
    Desk(Lab lab, Path folder) {
        this(lab, folder, Map.of());
    }

    Path planFile() {
        return folder.resolve("plan.yaml");
    }

    Path pki() {
        return folder.resolve("pki");
    }

    /** Writes the plan, starting from m1. */
    Result plan(String... options) {
        return tool(List.of("plan", "--host", "m1", "--out", planFile().toString()), options)
                .finish()
                .expect(0);
    }

    /** Takes a playbook as the plan, with nothing changed but the cluster's ID. */
    void adopt(String playbook) throws IOException {
        String id = new ObjectMapper()
                .readTree(lab.etcdctl("member", "list", "-w", "json").expect(0).out())
                .at("/header/cluster_id")
                .bigIntegerValue()
                .toString(16);
        Files.copy(Path.of("playbooks", playbook), planFile());
        edit("cluster-id: \"0\"", "cluster-id: \"" + id + "\"");
    }

    void edit(String from, String to) throws IOException {
        String plan = Files.readString(planFile());
        assertThat(plan).contains(from);
        Files.writeString(planFile(), plan.replace(from, to));
    }

    /** Runs migrate, rollback or status on the plan, unattended. */
    Result run(String command, String... options) {
        return start(command, options).finish();
    }

    Running start(String command, String... options) {
        return tool(List.of(command, "-f", planFile().toString(), "--yes"), options);
    }

    void assertRollsBackTo(List<String> fingerprint, String... options) {
        run("rollback", options).expect(0);
        lab.assertUnchanged(fingerprint);
    }

    void assertRefused(String... phrases) {
        List<String> before = lab.fingerprint();
        assertThat(words(run("migrate").expect(3))).contains(phrases);
        lab.assertUnchanged(before);
    }

    /** Runs etcdctl against one URL, with the folder's client pair. */
    Result etcdctl(String url, String... command) {
        List<String> arguments = new ArrayList<>(List.of("--endpoints=" + url));
        if (url.startsWith("https")) {
            arguments.addAll(List.of(
                    "--cacert=" + pki().resolve("ca.pem"),
                    "--cert=" + pki().resolve("client.pem"),
                    "--key=" + pki().resolve("client-key.pem")));
        }
        arguments.addAll(List.of(command));
        return lab.etcdctl(arguments.toArray(String[]::new));
    }

    String url(String scheme, int n) {
        return scheme + "://" + lab.address(n) + ":2379";
    }

    /** The peer URLs that the cluster has registered, read over plain HTTP. */
    List<String> peerUrls() throws IOException {
        List<String> urls = new ArrayList<>();
        new ObjectMapper()
                .readTree(etcdctl(url("http", 1), "member", "list", "-w", "json")
                        .expect(0)
                        .out())
                .findValues("peerURLs")
                .forEach(list -> list.forEach(url -> urls.add(url.asText())));
        return urls;
    }

    /** Runs a bash script in the folder, on the operator's machine. */
    Result shell(String script) {
        return Tool.run(Path.of("bash"), environment, "-ec", "cd \"$0\"\n" + script, folder.toString());
    }

    /** Both streams, without the line breaks that wrapping puts into a message. */
    static String words(Result result) {
        return (result.out() + " " + result.err()).replaceAll("\\s+", " ");
    }

    static void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > Duration.ofMinutes(2).toNanos()) {
                throw new AssertionError("Gave up waiting until " + what);
            }
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
    }

    private Running tool(List<String> command, String... options) {
        return Tool.start(
                environment, Stream.concat(command.stream(), Stream.of(options)).toArray(String[]::new));
    }
}

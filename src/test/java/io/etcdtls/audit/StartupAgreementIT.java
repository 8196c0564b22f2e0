package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Setting;
import io.etcdtls.lab.LoneEtcd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The audit and real etcd agree on whether generated settings start. -Dagreement.cases sets how many, for each release. */
class StartupAgreementIT {
    private static final int CASES = Integer.getInteger("agreement.cases", 60);
    private static final int AT_ONCE = 6;

    private record Verdict(boolean starts, Optional<String> disagreement) {}

    @TempDir
    Path folder;

    static Stream<String> releases() {
        return LoneEtcd.releases("3.2", "3.3", "3.4", "3.5");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theAuditHasAnErrorExactlyWhereEtcdDoesNotStart(String line) throws InterruptedException, ExecutionException {
        Version release = Version.find(LoneEtcd.ask(line, "--version")).orElseThrow();
        ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
        List<Verdict> verdicts = new ArrayList<>();
        try {
            for (Future<Verdict> verdict : pool.invokeAll(IntStream.range(0, CASES)
                    .<Callable<Verdict>>mapToObj(n -> () -> compare(line, release, n))
                    .toList())) {
                verdicts.add(verdict.get());
            }
        } finally {
            pool.shutdownNow();
        }

        List<String> disagreements = verdicts.stream()
                .flatMap(verdict -> verdict.disagreement.stream())
                .toList();
        long started = verdicts.stream().filter(Verdict::starts).count();
        System.out.printf(
                "Settings on etcd %s: %d of %d verdicts agree; %d start.%n",
                release, CASES - disagreements.size(), CASES, started);
        assertThat(disagreements).isEmpty();
        assertThat(started).isBetween(CASES / 10L, CASES * 9L / 10);
        // A flag that the table lacks would be a false error.
        assertThat(Pattern.compile("(?m)^\\s*--([\\w-]+) ('|\\[)")
                        .matcher(LoneEtcd.ask(line, "--help"))
                        .results()
                        .map(flag -> flag.group(1))
                        .toList())
                .hasSizeGreaterThan(30)
                .filteredOn(flag ->
                        KnownSettings.form(flag, Setting.Layer.FLAG, release).isEmpty())
                .allSatisfy(
                        flag -> assertThat(LoneEtcd.ask(line, "--" + flag)).contains("flag provided but not defined"));
    }

    private Verdict compare(String line, Version release, int n) throws IOException {
        int port = 10_000 + 3 * n;
        GeneratedStart start = GeneratedStart.of(
                release.minor() * 1_000_000L + n, port, !release.has(Feature.REFUSES_MALFORMED_VARIABLES));
        Path root = folder.resolve("case" + n);
        // Others, such as a listener on loopback alone, are about the cluster and not about the start.
        List<Finding> errors = start.copy(root).audit(release.toString()).stream()
                .filter(finding -> finding.error()
                        && (finding.message().contains("will not start")
                                || finding.id().id().matches("config-.*|url-invalid|cert-missing")))
                .toList();
        try (LoneEtcd etcd = new LoneEtcd(line, root.resolve("srv"), start.arguments(), start.variables())) {
            boolean starts = etcd.serves(port);
            String said = starts
                    ? "starts"
                    : "ends with "
                            + StartFailureCheck.lastWords(etcd.log().lines().toList())
                                    .orElseGet(etcd::log);
            return new Verdict(
                    starts,
                    Optional.of("\ncase " + n + ": " + start + "\netcd " + said + "\nthe audit has " + errors)
                            .filter(text -> starts != errors.isEmpty()));
        } finally {
            // etcd allocates 128 MB for its log.
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}

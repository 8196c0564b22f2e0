package io.etcdtls.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;

/** Records the classes that real runs load. The launcher makes its class-data archive from that list. */
final class ClassList {
    private static final Path FILE = Path.of("src/packaging/classes.gz");

    private ClassList() {}

    static void record() throws IOException {
        Set<String> lines = new LinkedHashSet<>();
        try (Workplace work = new Workplace();
                Lab lab = Lab.builder()
                        .layout(Layout.DEBIAN, Layout.FLAGS, Layout.SNAP)
                        .start()) {
            // Enough for the snapshot to take its fast way.
            lab.fill(5);
            String plan = work.path("plan.yaml").toString();
            String loaded = work.path("loaded").toString();
            List<List<String>> commands = List.of(
                    List.of("plan", "--host=m1", "--plaintext=close", "--canary=0s", "--out=" + plan),
                    List.of(
                            "audit",
                            "--host=m1",
                            "--certs=" + OpensslPki.sound(work.path("other"), 3).folder()),
                    List.of("migrate", "-f", plan, "--yes"),
                    List.of("audit", "-f", plan, "-o", "json"),
                    List.of("rotate", "-f", plan, "--dry-run", "-o", "json"),
                    List.of("audit", "--root", lab.root(1).toString()),
                    List.of("status", "-f", plan),
                    List.of("clients", "-f", plan, "--watch=1s"),
                    List.of("rotate", "-f", plan, "--yes"),
                    List.of("rollback", "-f", plan, "--yes"));
            for (List<String> command : commands) {
                Tool.run(
                                Map.of("ETCDTLS_JAVA_OPTS", "-Xshare:off -XX:DumpLoadedClassList=" + loaded),
                                command.toArray(String[]::new))
                        .expect(0);
                lines.addAll(Files.readAllLines(Path.of(loaded)));
            }
        }
        // picocli's classes have an old format, and the JVM leaves out of the archive any that an archived lambda
        // names.
        lines.removeIf(line -> line.startsWith("#") || (line.startsWith("@lambda-proxy") && line.contains("picocli")));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(FILE))) {
            out.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
        }
        System.out.println("Wrote " + lines.size() + " lines to " + FILE + ".");
    }
}

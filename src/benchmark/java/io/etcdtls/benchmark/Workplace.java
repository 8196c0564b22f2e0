package io.etcdtls.benchmark;

import static java.util.stream.Collectors.joining;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An operator's folder, from which commands are run and timed. */
final class Workplace implements AutoCloseable {
    private final Path folder;
    private String lastOutput = "";

    Workplace() throws IOException {
        folder = Files.createTempDirectory("etcdtls-benchmark");
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    /** The wall time, and the CPU time and peak memory as the kernel counts them. */
    Map<String, Double> measure(List<String> command, Set<Integer> exits) throws IOException {
        List<String> timed = new ArrayList<>(
                List.of("-q", "-f", "%e %U %S %M", "-o", path("time").toString()));
        timed.addAll(command);
        Map<String, String> environment = Map.of(
                "ANSIBLE_PIPELINING",
                "1",
                "ANSIBLE_HOME",
                path("ansible").toString(),
                "ANSIBLE_SSH_CONTROL_PATH_DIR",
                path("sockets").toString(),
                "LC_ALL",
                "C.UTF-8");
        Result result = Tool.run(Path.of("/usr/bin/time"), environment, timed.toArray(String[]::new));
        if (!exits.contains(result.exit())) {
            throw new AssertionError(command + ": " + result);
        }
        lastOutput = result.out();
        double[] fields = Arrays.stream(Files.readString(path("time")).strip().split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put("seconds", fields[0]);
        figures.put("CPU seconds", Math.rint(100 * (fields[1] + fields[2])) / 100);
        figures.put("peak MB", Math.rint(fields[3] * 1024 / 1e6));
        return figures;
    }

    /** What the command that was last measured printed. */
    String lastOutput() {
        return lastOutput;
    }

    static List<String> etcdtls(Object... arguments) {
        return Stream.concat(Stream.of(Tool.LAUNCHER), Stream.of(arguments))
                .map(Object::toString)
                .toList();
    }

    static String inventory(Lab lab) {
        return IntStream.rangeClosed(1, lab.members())
                .mapToObj(n -> "m" + n + ",")
                .collect(joining());
    }

    /** Ansible leaves its SSH connections open, which would spare the next run its logins. */
    @Override
    public void close() {
        String script = "for socket in \"$0\"/sockets/*; do ssh -q -O exit -S \"$socket\" none; done; rm -rf \"$0\"";
        Tool.run(Path.of("sh"), Map.of(), "-c", script, folder.toString()).expect(0);
    }
}

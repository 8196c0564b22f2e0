package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/** Runs a host's script against stand-ins for programs, for the releases of them that the lab lacks. */
public final class FakePrograms {
    private FakePrograms() {}

    /** Each program is given as shell. Returns what the script prints, and then what the programs write to the file $SAID. */
    public static String run(Script script, Path folder, Map<String, String> programs)
            throws IOException, InterruptedException {
        for (Map.Entry<String, String> program : programs.entrySet()) {
            Files.setPosixFilePermissions(
                    Files.writeString(folder.resolve(program.getKey()), "#!/bin/sh\n" + program.getValue() + "\n"),
                    PosixFilePermissions.fromString("rwx------"));
        }
        Path said = Files.writeString(folder.resolve("said"), "");
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", script.text()).redirectErrorStream(true);
        builder.environment().putAll(Map.of("PATH", folder + ":/usr/bin:/bin", "SAID", said.toString()));
        Process shell = builder.start();
        String printed = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(printed).isZero();
        return printed + Files.readString(said);
    }
}

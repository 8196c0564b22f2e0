package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The script that reads a host's files, run by this machine's shell. */
@EnabledOnOs(OS.LINUX)
class RemoteFilesTest {
    @TempDir
    Path folder;

    private int scripts;

    private Output shell(String text) throws IOException {
        scripts++;
        Process process = new ProcessBuilder("/bin/sh", "-c", text)
                .redirectErrorStream(true)
                .start();
        return new Output(0, new String(process.getInputStream().readAllBytes(), UTF_8), "");
    }

    private String file(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content).toString();
    }

    @Test
    void oneScriptReadsEveryKindOfEntry() throws IOException {
        String odd = file("it's a\nname *", "zero\0inside");
        String empty = file("empty", "");
        String large = file("large", "x".repeat(LocalFiles.MAX_BYTES + 1));
        String dropIns = Files.createDirectory(folder.resolve("unit.d")).toString();
        String dropIn = file("unit.d/a.conf", "[Service]\n");
        String link = Files.createSymbolicLink(folder.resolve("link"), Path.of(dropIn))
                .toString();
        RemoteFiles files = new RemoteFiles(script -> shell(script.text()));

        files.prefetch(List.of(odd, empty, large, dropIns, link, folder + "/absent"));

        assertThat(files.get(odd).content().text()).isEqualTo("zero\0inside");
        assertThat(files.get(empty).isFile()).isTrue();
        assertThat(files.get(large).problem()).isEqualTo(LocalFiles.TOO_LARGE);
        assertThat(files.get(dropIns).children()).containsExactly("a.conf");
        assertThat(files.get(dropIn).content().text()).isEqualTo("[Service]\n");
        assertThat(files.get(link).realPath())
                .isEqualTo(Path.of(dropIn).toRealPath().toString());
        assertThat(files.get(folder + "/absent").exists()).isFalse();
        assertThat(scripts).isEqualTo(1);
    }

    @Test
    void aFileThatGrowsWhileItIsReadSpillsIntoNoOther() throws IOException {
        String first = file("first", "one");
        String second = file("second", "two");
        String growing = "cat() { printf + >>" + Script.quote(first) + "; command cat \"$@\"; }\n";
        RemoteFiles files = new RemoteFiles(script -> shell(growing + script.text()));

        files.prefetch(List.of(first, second));

        assertThat(files.get(first).content().text()).isEqualTo("one++");
        assertThat(files.get(second).content().text()).isEqualTo("two");
    }
}

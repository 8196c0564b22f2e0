package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.journal.JournalFile;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.HtmlReport;
import io.etcdtls.report.Invocation;
import io.etcdtls.report.Outputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No output takes the place of a file of another kind. */
class SparedFilesTest {
    private static final HostFile EXPORTED = HostFile.file("/etc/default/etcd", Blob.of("ETCD_NAME=m1\n"));

    @TempDir
    Path folder;

    static Stream<Named<Consumer<Path>>> outputs() {
        return Stream.of(
                Named.of("report", SparedFilesTest::report),
                Named.of("export", file -> Export.save(Map.of(file, EXPORTED), written -> {})),
                Named.of("journal", file -> new JournalFile(file).read()));
    }

    @ParameterizedTest
    @MethodSource("outputs")
    void anotherFileALinkOrAFolderIsRefusedBeforehand(Consumer<Path> output) throws IOException {
        Path password = Files.writeString(folder.resolve("password"), "one line with no end");
        List<Path> inTheWay = List.of(
                password,
                Files.writeString(folder.resolve("page"), "<!DOCTYPE html>\n<title>etcdtls notes</title>\n"),
                Files.createSymbolicLink(folder.resolve("link"), password),
                Files.createSymbolicLink(folder.resolve("broken"), folder.resolve("absent")),
                Files.createSymbolicLink(folder.resolve("device"), Path.of("/dev/null")),
                Files.createDirectory(folder.resolve("folder")));

        for (Path file : inTheWay) {
            assertThatThrownBy(() -> output.accept(file))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining(file.toString());
        }
        assertThat(password).hasContent("one line with no end");
    }

    @Test
    void aReportReplacesAnEmptyFileOrAReportButNoKeyThatAppearedMeanwhile() throws IOException {
        Path file = Files.createFile(folder.resolve("out"));
        report(file).write(Outputs.standard(false), Exit.DONE);
        report(file).write(Outputs.standard(false), Exit.REFUSED);
        assertThat(file).content().contains("Exit 3");

        HtmlReport late = report(file);
        Files.writeString(file, "a key");
        late.write(Outputs.standard(false), Exit.DONE);
        assertThat(file).hasContent("a key");
    }

    @Test
    void anExportCanBeRepeatedAndWritesNothingOnceAFileWasEdited() throws IOException {
        Map<Path, HostFile> files = new TreeMap<>(Map.of(folder.resolve("a"), EXPORTED, folder.resolve("b"), EXPORTED));
        Export.save(files, written -> {});
        Export.save(files, written -> {});
        Files.delete(folder.resolve("a"));
        Files.writeString(folder.resolve("b"), "ETCD_NAME=m1\n# mine\n");

        assertThatThrownBy(() -> Export.save(files, written -> {})).isInstanceOf(Failure.class);
        assertThat(folder.resolve("a")).doesNotExist();
        assertThat(folder.resolve("b")).content().contains("# mine");
    }

    @Test
    void nothingIsAppendedThroughALinkAndABrokenOneStays() throws IOException {
        Path other = Files.writeString(folder.resolve("plan.yaml"), "version: 1\n");
        Files.createSymbolicLink(folder.resolve(GitIgnore.FILE), other);
        Path broken = Files.createSymbolicLink(folder.resolve("ca-key.pem"), folder.resolve("unmounted/key"));

        assertThatThrownBy(() -> GitIgnore.keys(folder)).isInstanceOf(Failure.class);
        assertThatThrownBy(() -> LocalFiles.write(broken, "new", true)).isInstanceOf(Failure.class);
        assertThat(other).hasContent("version: 1\n");
        assertThat(broken).isSymbolicLink();
    }

    private static HtmlReport report(Path file) {
        return HtmlReport.to(file, Invocation.now("audit", List.of("audit"), List.of()));
    }
}

package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import java.util.List;
import java.util.Optional;

/**
 * What a host's files say about one etcd. Every kind of deployment reads one with a {@link CommandTracer}.
 *
 * @param command empty when the files do not lead to etcd
 * @param workingFolder where a relative path starts, as etcd sees it, or empty if no file tells
 * @param files every file that was read
 * @param paths those files, and the places where a file would have counted
 */
public record Configuration(
        Optional<StartCommand> command,
        Settings settings,
        List<ConfigProblem> problems,
        Optional<Container> container,
        String workingFolder,
        String tlsFolder,
        FileSnapshot files,
        List<String> paths) {

    /** A path of the process's, from its root. It stays relative if no file tells the working folder. */
    String absolute(String path) {
        return HostFile.resolve(workingFolder, path);
    }

    String hostPath(String path) {
        return container.isPresent() ? container.get().hostPath(absolute(path)) : absolute(path);
    }

    /** The command that makes its container, where there is one. */
    public Optional<ContainerRun> run() {
        return container.flatMap(Container::run);
    }

    /** The text of a file that is to be edited in place. */
    public String editable(String path) throws NotInControl {
        HostFile file = files.get(path);
        if (!file.isFile() || !Blob.of(file.content().text()).equals(file.content())) {
            throw new NotInControl(path + " is not a UTF-8 file at an absolute path");
        }
        if (file.realPath().matches("/(var/)?run/.*")) {
            throw new NotInControl(path + " lies under /run, so something else writes it at each boot");
        }
        return file.content().text();
    }
}

package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which of etcd's files its user could not read, by the owners and modes in a copy of a host. */
final class CopyPermissions {
    private static final int READ = 4;
    private static final int ENTER = 1;

    private CopyPermissions() {}

    /** A copy may have lost its owners, so they count only when it has the service user in its passwd file. */
    static Set<String> unreadable(HostFiles files, Deployment deployment) {
        Optional<String[]> user = entries(files, "/etc/passwd")
                .filter(fields -> (fields[0].equals(deployment.user()) || fields[2].equals(deployment.user()))
                        && !fields[2].equals("0"))
                .findFirst();
        if (user.isEmpty()) {
            return Set.of();
        }
        Set<String> groups = new HashSet<>(Set.of(user.get()[3]));
        entries(files, "/etc/group")
                .filter(fields -> List.of(fields[3].split(",")).contains(user.get()[0])
                        || deployment.groups().contains(fields[0])
                        || deployment.groups().contains(fields[2]))
                .forEach(fields -> groups.add(fields[2]));
        BiPredicate<HostFile, Integer> allowed = (file, right) -> {
            String[] owner = file.owner().split(":");
            int shift = owner[0].equals(user.get()[2]) ? 6 : groups.contains(owner[1]) ? 3 : 0;
            return (Integer.parseInt(file.mode(), 8) & (right << shift)) != 0;
        };
        Settings settings = deployment.settings();
        List<String> opened = new ArrayList<>(settings.tlsPaths());
        opened.add(settings.value("config-file"));
        return deployment.openedOnHost(opened).stream()
                .filter(path -> path.startsWith("/") && files.get(path).isFile())
                .filter(path -> !allowed.test(files.get(path), READ)
                        || foldersAbove(path, files).anyMatch(folder -> !allowed.test(folder, ENTER)))
                .collect(Collectors.toSet());
    }

    /** Those of the path and, if it is a link, of its target. */
    private static Stream<HostFile> foldersAbove(String path, HostFiles files) {
        return Stream.of(path, files.get(path).realPath())
                .flatMap(end -> Stream.iterate(HostFile.parent(end), up -> !up.equals("/"), HostFile::parent))
                .map(files::get)
                .filter(folder -> folder.kind() == HostFile.Kind.FOLDER);
    }

    private static Stream<String[]> entries(HostFiles files, String path) {
        return files.get(path)
                .content()
                .text()
                .lines()
                .map(line -> line.split(":", -1))
                .filter(fields -> fields.length > 3);
    }
}

package io.etcdtls.rollout;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A host's files as they would be, were those of one member brought to a state of the run. A file that somebody else
 * has written stays as it is, as it would in a real step.
 *
 * @param stored gives a file that the run has stored, by its digest
 */
public record FilesAtState(
        HostFiles present, Run run, String member, MemberState state, Function<String, HostFile> stored)
        implements HostFiles {
    @Override
    public HostFile get(String path) {
        HostFile now = present.get(path);
        Set<String> children = new TreeSet<>(now.children());
        for (FileState file : state.files()) {
            if (file.path().equals(path) || file.path().equals(now.realPath())) {
                if (file.holdsFile()
                        && !(now.isFile() && (now.content().sha256().equals(file.content()) || !ours(now)))) {
                    return stored.apply(file.content());
                } else if (file.content().isEmpty() && now.isFile() && ours(now)) {
                    return HostFile.absent(path);
                }
            } else if (HostFile.parent(file.path()).equals(path)
                    || HostFile.parent(file.path()).equals(now.realPath())) {
                if (file.content().isEmpty()) {
                    children.remove(HostFile.name(file.path()));
                } else {
                    children.add(HostFile.name(file.path()));
                }
            }
        }
        return children.equals(Set.copyOf(now.children()))
                ? now
                : HostFile.folder(now.realPath(), List.copyOf(children));
    }

    @Override
    public void prefetch(Collection<String> paths) {
        present.prefetch(paths);
    }

    private boolean ours(HostFile file) {
        String digest = file.content().sha256();
        return run.steps().stream()
                .filter(step -> step.member().equals(member))
                .flatMap(step -> Stream.concat(step.before().files().stream(), step.after().files().stream()))
                .anyMatch(known -> known.content().equals(digest));
    }
}

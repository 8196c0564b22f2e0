package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Which of a host's files the checks and the planner need. They cannot ask the host, so the survey reads these for them. */
final class SurveyedPaths {
    private SurveyedPaths() {}

    /** @param tlsFolder the plan's, or empty for the deployment's usual one */
    static List<String> of(String member, Deployment deployment, MemberRuntime runtime, String tlsFolder) {
        List<String> paths = new ArrayList<>();
        List<String> inUse = Stream.of(
                        runtime.settings().tlsPaths(),
                        AutoTls.peerFiles(runtime.settings()),
                        List.of(deployment.settings().value("config-file")))
                .flatMap(List::stream)
                .filter(path -> !path.isEmpty())
                .toList();
        runtime.process().ifPresent(process -> inUse.forEach(path -> paths.add(process.hostPath(path))));

        if (runtime.settings().has("config-file")) {
            runtime.process().ifPresent(process -> paths.add(process.configCopy()));
        }
        // A run may write these, so it must know their originals, and which folders it would have to make.
        List<String> written =
                new ArrayList<>(inUse.stream().map(deployment::hostPath).toList());
        for (MemberFolder folder : MemberFolder.candidates(deployment, tlsFolder, member)) {
            written.addAll(folder.files());
            written.addAll(deployment.editedFiles(folder.path()));
        }
        written.stream()
                .flatMap(path -> Stream.iterate(path, up -> !up.equals("/"), HostFile::parent))
                .forEach(paths::add);
        if (runtime.process().isEmpty()) {
            deployment.settings().stateFolders().forEach(folder -> paths.add(deployment.hostPath(folder)));
        }
        deployment.kubeadmPaths().ifPresent(kept -> paths.addAll(kept.paths()));
        return paths.stream().distinct().toList();
    }
}

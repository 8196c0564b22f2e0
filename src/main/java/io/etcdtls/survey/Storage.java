package io.etcdtls.survey;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a running etcd really keeps its data, which its files alone may not tell.
 *
 * @param open the folders in which it has its database and its log open, as it sees them
 * @param misplaced its folders that are not the lasting ones on the host that the files would give the next process
 */
public record Storage(List<String> open, List<DataLoss> misplaced) {
    static final Storage UNKNOWN = new Storage(List.of(), List.of());

    static Script script(Deployment deployment, MemberRuntime runtime) {
        if (runtime.process().isEmpty()) {
            return Script.of(":");
        }
        EtcdProcess process = runtime.process().get();
        List<String> folders = DataLoss.folders(runtime.settings(), process.workingFolder()).stream()
                .filter(folder -> deployment.knowsHostPath(process, folder))
                .flatMap(folder -> Stream.of(folder, deployment.hostPath(folder)))
                .toList();
        return Script.resource(Storage.class, "storage.sh", process.pid(), folders);
    }

    static Storage parse(Output output) {
        List<DataLoss> misplaced = new ArrayList<>();
        for (String folder : folders(output, "store-elsewhere")) {
            misplaced.add(new DataLoss(folder, "the files would give the next process another folder at that path"));
        }
        for (String folder : folders(output, "store-in-memory")) {
            misplaced.add(new DataLoss(folder, "its volume is a tmpfs, which is emptied when the container stops"));
        }
        return new Storage(folders(output, "store"), List.copyOf(misplaced));
    }

    private static List<String> folders(Output output, String kind) {
        return output.rows(kind).stream()
                .map(row -> Output.decode(row.get(0)))
                .distinct()
                .toList();
    }
}

package io.etcdtls.survey;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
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
        return runtime.process()
                .map(process -> Script.resource(
                        Storage.class,
                        "storage.sh",
                        process.pid(),
                        DataLoss.folders(runtime.settings(), process.workingFolder()).stream()
                                .filter(folder -> deployment.knowsHostPath(process, folder))
                                .flatMap(folder -> Stream.of(folder, deployment.hostPath(folder)))
                                .toList()))
                .orElse(Script.of(":"));
    }

    static Storage parse(Output output) {
        return new Storage(
                folders(output, "store").toList(),
                Stream.concat(
                                folders(output, "store-elsewhere")
                                        .map(folder -> new DataLoss(
                                                folder,
                                                "the files would give the next process another folder at that path")),
                                folders(output, "store-in-memory")
                                        .map(folder -> new DataLoss(
                                                folder,
                                                "its volume is a tmpfs, which is emptied when the container stops")))
                        .toList());
    }

    private static Stream<String> folders(Output output, String kind) {
        return output.rows(kind).stream().map(row -> Output.decode(row.get(0))).distinct();
    }
}

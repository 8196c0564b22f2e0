package io.etcdtls.survey;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.KeptCertificates;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.PemFile;
import java.io.IOException;
import java.util.List;

/** Finds the kube-apiservers on a member's host. */
public final class ApiServers {
    private static final int USUAL_PORT = 6443;

    private ApiServers() {}

    public static List<ApiServer> on(LiveMember member) throws IOException {
        String kept = member.deployment()
                .keptCertificates()
                .map(KeptCertificates::authority)
                .orElse("");
        return parse(member.host().run(Script.resource(ApiServers.class, "api-servers.sh", kept)));
    }

    static List<ApiServer> parse(Output output) {
        return output.rows("api").stream()
                .filter(row -> row.size() == 9)
                .map(row -> {
                    String address = Output.decode(row.get(6)).strip();
                    String port = row.get(5);
                    return new ApiServer(
                            Integer.parseInt(row.get(0)),
                            new Url(
                                            "https",
                                            Addresses.literal(address).isPresent() ? address : "127.0.0.1",
                                            port.matches("\\d{1,5}") ? Integer.parseInt(port) : USUAL_PORT)
                                    .local(),
                            row.get(1).equals("pod"),
                            Output.decode(row.get(4)).strip(),
                            PemFile.of(Output.decode(row.get(7)).strip(), Output.decode(row.get(8))),
                            row.get(2).equals("shared"),
                            row.get(3).equals("stale"));
                })
                .toList();
    }
}

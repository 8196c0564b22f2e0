package io.etcdtls.clients;

import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientSetup;

/** Moves APISIX to TLS. It has one CA setting, for etcd and for its plugins. */
final class ApisixHelp extends ClientHelp {
    ApisixHelp(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        super(setup, cluster, entry);
    }

    @Override
    void edit() {
        // Before APISIX 3 the section was at the top.
        String section = setup.values().containsKey("etcd.host") ? "etcd." : "deployment.etcd.";
        String present = setup.values()
                .getOrDefault(
                        section + "host",
                        wasSeen() ? "http://127.0.0.1:2379" : cluster.all().replace("https:", "http:"));
        secure = present.contains("https://") && !present.contains("http://");

        if (!secure) {
            edits.add(new ClientChange.Edit(
                    section + "host",
                    setup.values().containsKey(section + "host") ? yamlList(present) : null,
                    yamlList(wasSeen() ? cluster.secured(present) : cluster.all())));
        }
        login(section + "user", section + "password");
        // OpenResty looks for an address among a certificate's DNS names only.
        if (!secure && setup.value(section + "tls.sni").isEmpty() && present.matches(".*//(\\[|[\\d.]+(:|,|$)).*")) {
            cluster.sharedName()
                    .ifPresentOrElse(
                            shared -> set(section + "tls.sni", shared),
                            () -> notes.add(
                                    "APISIX cannot verify an IP address. Name each member by a DNS name in its certificate."));
        } else if (setup.value(section + "tls.sni").isEmpty()) {
            checkNames(present);
        }
        String trust = "apisix.ssl.ssl_trusted_certificate";
        boolean taken = !setup.value(trust).isEmpty() && !setup.value(trust).contains(entry.caFile());
        files("", section + "tls.cert", section + "tls.key");
        if (!files.isEmpty() && setup.value(trust).isEmpty()) {
            set(trust, entry.caFile());
        }
        if (taken) {
            notes.add("Plugins rely on what " + trust + " names now, " + setup.value(trust)
                    + ". Make it a file with both those CAs and " + entry.caFile()
                    + ", and have the entry's reload join them again.");
        } else {
            notes.add(
                    "Plugins verify their servers by ssl_trusted_certificate too. If they need the system's CAs, have the entry's reload join the two files.");
        }
    }
}

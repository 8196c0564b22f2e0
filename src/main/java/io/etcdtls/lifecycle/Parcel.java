package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ApplicationHost;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.PlannedApplication;
import java.util.List;
import java.util.Set;

/**
 * What one of an application's hosts is to get.
 *
 * @param files the names of those that change
 */
record Parcel(
        ApplicationHost host,
        ApplicationHost.Found found,
        List<Certificate> authorities,
        ApplicationPairs.Offer offer,
        List<String> files) {
    /** With those files that the host lacks, or does not guard as it should. */
    static Parcel of(
            ApplicationHost host,
            ApplicationHost.Found found,
            List<Certificate> authorities,
            ApplicationPairs.Offer offer) {
        Pair deployed = found.files().pair();
        boolean hasCas = found.guarded()
                && Set.copyOf(authorities)
                        .equals(Set.copyOf(found.files().authorities().certificates()));
        boolean hasPair = found.guarded()
                && deployed.defects().isEmpty()
                && deployed.chain().equals(offer.preview().chain());
        return new Parcel(host, found, authorities, offer, lacking(host.application(), hasCas, hasPair));
    }

    /** Without what an earlier parcel for the same host brings. */
    Parcel after(Parcel earlier) {
        boolean hasCas = Set.copyOf(authorities).equals(Set.copyOf(earlier.authorities));
        boolean hasPair = offer.preview().chain().equals(earlier.offer.preview().chain());
        return new Parcel(
                host,
                new ApplicationHost.Found(found.files(), found.owner(), false),
                authorities,
                offer,
                lacking(host.application(), hasCas, hasPair));
    }

    private static List<String> lacking(PlannedApplication application, boolean hasCas, boolean hasPair) {
        return application.files().stream()
                .filter(path -> path.equals(application.caFile()) ? !hasCas : !hasPair)
                .map(HostFile::name)
                .toList();
    }

    boolean due() {
        return !files.isEmpty() || found.reloadDue();
    }

    /** What delivering it would do. */
    String forecast() {
        String reload = host.application().reload();
        return sentence(" keeps its files", " gets ") + (reload.isEmpty() ? "." : " and is reloaded with: " + reload);
    }

    /** What delivering it has done. */
    String receipt() {
        return sentence(" had its files already", " got ")
                + (host.application().reload().isEmpty() ? "." : " and was reloaded.");
    }

    /** Why it is due. */
    String reason() {
        return sentence(" has not been reloaded since its files changed", " is not current: ") + ".";
    }

    private String sentence(String withoutFiles, String beforeFiles) {
        return host.application().name() + " on " + host.place()
                + (files.isEmpty() ? withoutFiles : beforeFiles + String.join(", ", files));
    }
}

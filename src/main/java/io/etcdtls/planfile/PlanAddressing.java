package io.etcdtls.planfile;

import com.google.common.net.InetAddresses;
import io.etcdtls.cluster.Addresses;
import io.etcdtls.survey.Addressing;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads certificates.names and the members' addresses. */
final class PlanAddressing {
    private static final String LABEL = "[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?";

    private PlanAddressing() {}

    static Addressing read(PlanSection certificates, List<PlanSection> members) {
        Map<String, String> addresses = new TreeMap<>();
        for (PlanSection member : members) {
            member.text("address").ifPresent(text -> addresses.put(member.required("name"), address(member, text)));
        }
        return new Addressing(
                certificates.optionalTexts("names").stream()
                        .map(text -> name(certificates, text))
                        .distinct()
                        .toList(),
                addresses);
    }

    private static String address(PlanSection member, String text) {
        InetAddress address = Addresses.literal(text)
                .filter(found -> !text.contains("%"))
                .orElseThrow(
                        () -> member.invalid(
                                "address",
                                "\"" + text + "\" is not an IP address.",
                                "Give the address alone, with no scheme, port, brackets or zone. etcd cannot listen on a name."));
        if (address.isAnyLocalAddress() || address.isLoopbackAddress() || address.isMulticastAddress()) {
            throw member.invalid(
                    "address",
                    "No peer can reach a member at " + text + ".",
                    "Give an address of one of its host's network interfaces.");
        }
        return InetAddresses.toAddrString(address);
    }

    private static String name(PlanSection section, String text) {
        String name = Addresses.canonical(text);
        boolean valid = Addresses.literal(text)
                .map(address -> !address.isAnyLocalAddress() && !text.contains("%"))
                // A name that ends in a number is a mistyped address.
                .orElse(name.length() <= 253 && name.matches("(" + LABEL + "\\.)*(?!\\d+$)" + LABEL));
        if (!valid) {
            throw section.invalid(
                    "names",
                    "\"" + text + "\" is not a host name or an IP address that a client could dial.",
                    remedy(text));
        }
        return name;
    }

    private static String remedy(String text) {
        if (text.contains("*")) {
            return "List each name in full. With a wildcard, a member's key would pass for every other service of that domain.";
        }
        if (!text.matches("\\p{ASCII}*")) {
            return "Write it in its ASCII form, which begins with xn--, as clients do in a handshake.";
        }
        return "Give each name alone, with no scheme, port or path, as in names: [etcd.example.com, 192.0.2.10].";
    }
}

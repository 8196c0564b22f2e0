package io.etcdtls.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Everything that a refused or rolled-back run must leave as it was. */
final class Fingerprint {
    private static final String FIND = "find $(ls -d /etc /srv /var/snap /run/systemd/system 2>/dev/null) ";

    private Fingerprint() {}

    static List<String> take(List<Host> hosts) {
        List<String> lines = new ArrayList<>(memberList(hosts.size()));
        hosts.forEach(host -> lines.addAll(files(host)));
        return List.copyOf(lines);
    }

    static void assertSame(List<String> before, List<String> after) {
        if (!before.equals(after)) {
            throw new AssertionError("The lab changed:\n" + only(before, after, "- ") + only(after, before, "+ "));
        }
    }

    private static String only(List<String> lines, List<String> others, String mark) {
        Set<String> common = Set.copyOf(others);
        return lines.stream()
                .filter(line -> !common.contains(line))
                .map(line -> mark + line + "\n")
                .collect(Collectors.joining());
    }

    private static List<String> memberList(int members) {
        Result listed = new Clients(members).etcdctl(List.of("member", "list"));
        return listed.exit() == 0
                ? listed.out().lines().sorted().map(line -> "member " + line).toList()
                : List.of("no member list over plain HTTP");
    }

    private static List<String> files(Host host) {
        Map<String, String> entries = new TreeMap<>();
        for (String entry :
                host.run(FIND + "-printf '%p\\t%M %u:%g %l\\0'").expect(0).out().split("\0")) {
            int tab = entry.lastIndexOf('\t');
            entries.put(entry.substring(0, tab), entry.substring(tab + 1));
        }
        for (String entry : host.run(FIND + "-type f -exec sha256sum --zero {} +")
                .expect(0)
                .out()
                .split("\0")) {
            String[] hashAndPath = entry.split("  ", 2);
            entries.merge(hashAndPath[1], hashAndPath[0], String::concat);
        }
        return entries.entrySet().stream()
                .map(entry -> host.name() + " " + entry.getKey() + " "
                        + entry.getValue().strip())
                .toList();
    }
}

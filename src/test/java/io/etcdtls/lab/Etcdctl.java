package io.etcdtls.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** etcd's own client, from the lab's root, so that checks share no code with the product. */
final class Etcdctl {
    private Etcdctl() {}

    static List<String> plain(List<Integer> members) {
        return List.of(endpoints("http", members));
    }

    static List<String> secure(List<Integer> members, Path certFolder) {
        return List.of(
                endpoints("https", members),
                "--cacert=" + certFolder.resolve("ca.pem"),
                "--cert=" + certFolder.resolve("client.pem"),
                "--key=" + certFolder.resolve("client-key.pem"));
    }

    static Result run(List<String> options, List<String> args) {
        List<String> command = new ArrayList<>();
        command.add(Cache.ROOTFS.resolve("usr/bin/etcdctl").toString());
        command.addAll(options);
        command.addAll(args);
        return Command.run(command);
    }

    private static String endpoints(String scheme, List<Integer> members) {
        return members.stream()
                .map(n -> scheme + "://" + Host.address(n) + ":" + Http.CLIENT_PORT)
                .collect(Collectors.joining(",", "--endpoints=", ""));
    }
}

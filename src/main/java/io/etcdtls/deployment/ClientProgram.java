package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Script;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A kube-apiserver or a gRPC proxy that a member's host starts, as its files describe it. Its key is never read.
 *
 * @param certificate what it shows to etcd, if it is given one
 * @param authorities the CA file by which it judges etcd, if it is given one
 */
public record ClientProgram(
        boolean grpcProxy,
        String where,
        List<Url> endpoints,
        Optional<HostFile> certificate,
        Optional<HostFile> authorities) {

    /** Prints a "client" row with the name of each unit or manifest that may start one. Most hosts have none, and are asked no more. */
    public static Script candidates() {
        return Script.resource(ClientProgram.class, "client-programs.sh");
    }

    static boolean startedBy(StartCommand call) {
        List<String> words = call.arguments().stream()
                .limit(2)
                .map(word -> HostFile.name(word.text()))
                .toList();
        return words.contains("kube-apiserver")
                || (words.contains("grpc-proxy") && words.get(0).startsWith("etcd"));
    }

    static ClientProgram of(StartCommand call, Configuration found, HostFiles files) {
        SourceText program = call.arguments().get(0);
        boolean proxy = HostFile.name(program.text()).startsWith("etcd");
        Map<String, String> flags = StartCommand.flags(
                call.arguments().stream().map(SourceText::text).toList());
        Function<String, Optional<HostFile>> file = key -> Optional.ofNullable(flags.get(key))
                .filter(path -> !path.isEmpty())
                .map(found::hostPath)
                .map(files::get);
        Optional<HostFile> certificate = file.apply(proxy ? "cert" : "etcd-certfile");
        Optional<HostFile> authorities = file.apply(proxy ? "cacert" : "etcd-cafile");
        String endpoints = proxy
                ? flags.getOrDefault("endpoints", flags.containsKey("discovery-srv") ? "" : "127.0.0.1:2379")
                : flags.getOrDefault("etcd-servers", "");
        String scheme = certificate.isPresent() || authorities.isPresent() ? "https://" : "http://";
        return new ClientProgram(proxy, program.where(), urls(endpoints, scheme), certificate, authorities);
    }

    public String label() {
        return grpcProxy ? "The gRPC proxy" : "The API server";
    }

    /** Empty if the files do not tell them all. */
    private static List<Url> urls(String list, String scheme) {
        try {
            return Arrays.stream(list.split(","))
                    .map(item -> Url.parse(item.contains("://") ? item : scheme + item))
                    .toList();
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }
}

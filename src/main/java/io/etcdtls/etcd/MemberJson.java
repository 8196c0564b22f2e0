package io.etcdtls.etcd;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.util.List;

/** A member as etcd's HTTP answers give it. */
final class MemberJson {
    private MemberJson() {}

    static Member member(String id, JsonNode member) throws IOException {
        return new Member(
                id,
                member.path("name").asText(),
                urls(texts(member.path("peerURLs"))),
                urls(texts(member.path("clientURLs"))),
                member.path("isLearner").asBoolean());
    }

    static List<Url> urls(List<String> texts) throws IOException {
        try {
            return texts.stream().map(Url::parse).toList();
        } catch (IllegalArgumentException e) {
            throw new IOException("the member list has a malformed URL: " + e.getMessage());
        }
    }

    /** etcd stores whatever an update sends, so each URL has to pass the strict parser first. */
    static List<String> checked(List<Url> urls) {
        return urls.stream().map(url -> Url.parse(url.toString()).toString()).toList();
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}

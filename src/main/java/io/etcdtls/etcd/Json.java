package io.etcdtls.etcd;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The JSON of etcd's HTTP answers. */
final class Json {
    /** Apart, because it is slow to build and most runs read no JSON. */
    private static final class Lazy {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private Json() {}

    static JsonNode read(String text) throws IOException {
        return Lazy.MAPPER.readTree(text);
    }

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

    private static List<String> texts(JsonNode array) {
        List<String> texts = new ArrayList<>();
        array.forEach(item -> texts.add(item.asText()));
        return texts;
    }
}

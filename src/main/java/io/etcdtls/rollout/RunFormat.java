package io.etcdtls.rollout;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.FileState;
import io.etcdtls.plan.MemberState;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A run as JSON, in the journal and on the hosts. The field names are a stored format, so they are spelt out here. */
final class RunFormat {
    static final int VERSION = 1;

    private RunFormat() {}

    static void write(JsonGenerator json, Run run) throws IOException {
        json.writeStringField("kind", run.kind().name());
        json.writeStringField("cluster", run.membership().clusterId());
        json.writeBooleanField("allowDowntime", run.allowDowntime());
        json.writeStringField("ignoredChecks", String.join(",", run.ignoredChecks()));
        json.writeArrayFieldStart("members");
        for (Member member : run.membership().members()) {
            json.writeStartObject();
            json.writeStringField("id", member.id());
            json.writeStringField("name", member.name());
            json.writeStringField("peerUrls", Url.join(member.peerUrls()));
            json.writeStringField("clientUrls", Url.join(member.clientUrls()));
            json.writeBooleanField("learner", member.learner());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("steps");
        for (Step step : run.steps()) {
            json.writeStartObject();
            json.writeStringField("member", step.member());
            json.writeStringField("title", step.title());
            json.writeNumberField("stage", step.stage());
            json.writeStringField("guard", step.guard().name());
            json.writeBooleanField("restart", step.restart());
            json.writeBooleanField("handOver", step.handOver());
            json.writeStringField("canary", step.canary().name());
            json.writeBooleanField("gateway", step.gateway());
            write(json, "before", step.before());
            write(json, "after", step.after());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, String name, MemberState state) throws IOException {
        json.writeObjectFieldStart(name);
        json.writeStringField("peerUrls", Url.join(state.peerUrls()));
        json.writeArrayFieldStart("files");
        for (FileState file : state.files()) {
            json.writeArray(new String[] {file.path(), file.content(), file.mode(), file.owner()}, 0, 4);
        }
        json.writeEndArray();
        json.writeObjectFieldStart("settings");
        for (Map.Entry<String, String> setting : state.settings().entrySet()) {
            json.writeStringField(setting.getKey(), setting.getValue());
        }
        json.writeEndObject();
        json.writeEndObject();
    }

    static Run read(JsonNode run) {
        List<Member> members = run.required("members")
                .valueStream()
                .map(member -> new Member(
                        text(member, "id"),
                        text(member, "name"),
                        Url.parseList(text(member, "peerUrls")),
                        Url.parseList(text(member, "clientUrls")),
                        member.required("learner").asBoolean()))
                .toList();
        List<Step> steps = run.required("steps")
                .valueStream()
                .map(step -> new Step(
                        text(step, "member"),
                        text(step, "title"),
                        step.required("stage").asInt(),
                        Step.Guard.valueOf(text(step, "guard")),
                        step.required("restart").asBoolean(),
                        step.required("handOver").asBoolean(),
                        Step.Canary.valueOf(text(step, "canary")),
                        step.required("gateway").asBoolean(),
                        state(step.required("before")),
                        state(step.required("after"))))
                .toList();
        return new Run(
                text(run, "run"),
                Intent.Kind.valueOf(text(run, "kind")),
                new Membership(text(run, "cluster"), members),
                steps,
                run.required("allowDowntime").asBoolean(),
                Arrays.stream(text(run, "ignoredChecks").split(","))
                        .filter(id -> !id.isEmpty())
                        .toList());
    }

    private static MemberState state(JsonNode state) {
        Map<String, String> settings = new TreeMap<>();
        state.required("settings")
                .properties()
                .forEach(setting ->
                        settings.put(setting.getKey(), setting.getValue().asText()));
        return new MemberState(
                Url.parseList(text(state, "peerUrls")),
                state.required("files")
                        .valueStream()
                        .map(file -> new FileState(
                                file.required(0).asText(),
                                file.required(1).asText(),
                                file.required(2).asText(),
                                file.required(3).asText()))
                        .toList(),
                settings);
    }

    static String text(JsonNode node, String field) {
        return node.required(field).asText();
    }
}

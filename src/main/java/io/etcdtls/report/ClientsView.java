package io.etcdtls.report;

import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.Recipe;
import io.etcdtls.cluster.Durations;
import io.etcdtls.survey.ClientList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Who is connected to which member, and on which scheme. */
public final class ClientsView {
    private ClientsView() {}

    public static void show(Outputs outputs, ClientList list, List<ClientChange> changes) {
        if (outputs.json()) {
            outputs.document(new JsonDocument.ClientsDocument(
                    items(list),
                    list.gaps().stream()
                            .map(gap -> new JsonDocument.GapItem(gap.member(), gap.reason(), gap.remedy()))
                            .toList(),
                    changes));
            list.gaps().forEach(gap -> outputs.err().paragraph(gap.reason() + " " + gap.remedy()));
        } else {
            text(outputs.out(), list);
            changes(outputs.out(), changes);
        }
    }

    static void changes(Screen out, List<ClientChange> changes) {
        for (Recipe recipe : Recipe.of(changes)) {
            out.blank();
            for (String line : recipe.lines()) {
                if (line.startsWith(" ")) {
                    out.line(line);
                } else {
                    out.paragraph(line);
                }
            }
        }
    }

    static List<List<String>> rows(ClientList list) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "CLIENT", "PORT", "CONNECTIONS", "SCHEME", "PROCESS")));
        items(list)
                .forEach(client -> rows.add(List.of(
                        client.member(),
                        client.address(),
                        String.valueOf(client.port()),
                        String.valueOf(client.connections()),
                        Screen.tone(
                                client.scheme().equals("https") ? Screen.Tone.PLAIN : Screen.Tone.WARN,
                                client.scheme()),
                        Objects.requireNonNullElse(client.process(), ""))));
        return rows;
    }

    static void text(Screen out, ClientList list) {
        if (list.clients().isEmpty()) {
            out.line(
                    list.watched().isZero()
                            ? "No client is connected just now."
                            : "No client was seen in " + Durations.format(list.watched()) + ".");
        } else {
            out.table(rows(list));
        }
        doubts(list).forEach(text -> out.paragraph(text));
    }

    /** What could not be seen, and what to do about it. */
    static Stream<String> doubts(ClientList list) {
        return Stream.concat(
                        list.gaps().stream(),
                        list.clients().stream()
                                .filter(ClientList.Client::unknown)
                                .map(client -> list.doubt(client.member())))
                .map(gap -> gap.reason() + " " + gap.remedy())
                .distinct();
    }

    static List<JsonDocument.ClientItem> items(ClientList list) {
        return list.clients().stream()
                .map(client -> {
                    Optional<ClientList.Gap> doubt =
                            client.unknown() ? Optional.of(list.doubt(client.member())) : Optional.empty();
                    return new JsonDocument.ClientItem(
                            client.member(),
                            client.address(),
                            client.dialled().port(),
                            client.connections(),
                            client.scheme(),
                            client.process().map(ClientList.LocalProcess::label).orElse(null),
                            doubt.map(ClientList.Gap::reason).orElse(null),
                            doubt.map(ClientList.Gap::remedy).orElse(null));
                })
                .toList();
    }
}

package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines are those of etcd 3.3 to 3.5, without their times and stack traces. */
class StartFailureCheckTest {
    private static final String READY = "I | embed: ready to serve client requests";
    private static final String PANIC = """
            {"level":"panic","caller":"backend/backend.go:201","msg":"failed to open database","path":"d/member/snap/db","error":"invalid database"}""";

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            flag provided but not defined: -experimental-initial-corrupt-check => refuses one of its settings => -experimental-initial-corrupt-check
            0 C | etcdmain: listen tcp 127.0.0.1:2379: bind: address already in use => has that port => 127.0.0.1:2379
            0 C | etcdmain: open /pki/a.pem: no such file or directory => is missing => /pki/a.pem
            0 C | mvcc/backend: cannot open database at d/member/snap/db (invalid database) => damaged => d/member/snap/db
            0 C | etcdmain: couldn't find local name "default" in the initial cluster configuration => does not fit its name => "default"
            0 E | etcdmain: error verifying flags, --election-timeout[1000ms] should be at least as 5 times as --heartbeat-interval[900ms]. See 'etcd --help'. => refuses one of its settings => [900ms]
            {"level":"fatal","caller":"etcdmain/etcd.go:204","msg":"discovery failed","error":"listen tcp 192.0.2.1:2380: bind: cannot assign requested address"} => this host does not have => discovery failed: listen tcp 192.0.2.1:2380
            {"level":"fatal","caller":"flags/flag.go:85","msg":"conflicting environment variable is shadowed by corresponding command-line flag (either unset environment variable or disable flag))","environment-variable":"ETCD_NAME"} => refuses one of its settings => ETCD_NAME
            """)
    void quotesTheFatalLineAndExplainsIt(String line, String meaning, String quoted) {
        assertThat(messages(READY, line, "etcd.service: Failed with result 'exit-code'."))
                .singleElement()
                .satisfies(message -> assertThat(message).containsSubsequence(meaning, "It logged: ", quoted));
    }

    @Test
    void aPanicIsQuotedWithItsDetails() {
        assertThat(messages(PANIC, "panic: failed to open database", "goroutine 133 [running]:"))
                .containsExactly(
                        "etcd ended. Its data is damaged or incomplete. It logged: failed to open database: d/member/snap/db: invalid database");
    }

    @Test
    void aFailureBeforeTheMemberLastServedIsNotQuoted() {
        assertThat(messages(PANIC, READY)).isEmpty();
    }

    private static List<String> messages(String... log) {
        List<String> messages = new ArrayList<>();
        StartFailureCheck.explain(List.of(log), new Report("a", finding -> messages.add(finding.message())));
        return messages;
    }
}

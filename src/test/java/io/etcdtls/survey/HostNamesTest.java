package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.host.Output;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostNamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DB-Two          | db-two.example.test.  | db-two db-two.example.test
            db.example.test | db.example.test       | db.example.test
            db              | localhost.localdomain | db
            db              | ''                    | db
            localhost       | localhost.localdomain | ''
            (none)          | ''                    | ''
            192.0.2.1       | 192.0.2.1             | ''
            """)
    void onlyTheHostsOwnNamesAreKept(String kernel, String resolved, String expected) {
        Output output = new Output(0, "hostname " + kernel + "\nfullname " + resolved + "\n", "");
        assertThat(String.join(" ", HostQuestions.hostNames(output))).isEqualTo(expected);
    }
}

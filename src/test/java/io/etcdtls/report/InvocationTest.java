package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InvocationTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    -f,my plan.yaml,--password-file,pw    | -f 'my plan.yaml' --password-file pw
    --user,root:hunter2,--yes             | --user root:(hidden) --yes
    --user,root:hunter 2,--yes            | --user 'root:(hidden) --yes
    --user=root:hunter2                   | '--user=root:(hidden)
    --restart-command,TOKEN=hunter2 kick  | --restart-command 'TOKEN=(hidden)'
    """)
    void theCommandLineIsQuotedAndHoldsNoSecret(String arguments, String shown) {
        assertThat(Invocation.now("migrate", List.of(arguments.split(",")), List.of())
                        .line())
                .isEqualTo("etcdtls " + shown);
    }
}

package io.etcdtls.deployment.compose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.deployment.SourceText;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
    private static Optional<String> variable(String name) {
        return Optional.ofNullable(Map.of("SET", "v", "EMPTY", "").get(name));
    }

    @ParameterizedTest
    @CsvSource({
        "a$SET/${SET}b, av/vb",
        "$$SET, $SET",
        "[$UNSET], []",
        "${EMPTY:-d}, d",
        "[${EMPTY-d}], []",
        "${UNSET-d}, d",
        "${SET:-d}, v",
        "${UNSET:-${EMPTY:-$SET}}x, vx",
        "${SET:+r}, r",
        "[${EMPTY:+r}], []",
        "${EMPTY+r}, r",
        "${SET:?no}, v",
        "5$ $1, 5$ $1"
    })
    void interpolates(String text, String expected) {
        assertThat(Syntax.interpolate(text, SyntaxTest::variable)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"${EMPTY:?no}", "${UNSET?no}", "${SET", "${SET/a/b}"})
    void stopsWhereComposeDoes(String text) {
        assertThatThrownBy(() -> Syntax.interpolate(text, SyntaxTest::variable))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void readsAFileOfVariablesAsPeopleSaveIt() {
        Map<String, SourceText> read = Syntax.variables(
                "f",
                "\uFEFFA=1 # note\r\n# B=2\r\nexport C='$A # x'\r\nD=\"$A\\\"\nE=\\$A\"\r\nF: a#b\r\nSET\r\nUNSET\r\nG=",
                SyntaxTest::variable);

        assertThat(read)
                .containsOnly(
                        Map.entry("A", new SourceText("1", "f:1")),
                        Map.entry("C", new SourceText("$A # x", "f:3")),
                        Map.entry("D", new SourceText("1\"\nE=$A", "f:4")),
                        Map.entry("F", new SourceText("a#b", "f:6")),
                        Map.entry("SET", new SourceText("v", "f:7")),
                        Map.entry("G", new SourceText("", "f:9")));
    }

    @Test
    void splitsACommand() {
        assertThat(Syntax.words("etcd  --name 'a b'\n--x=\"c d\"e\\ f ''"))
                .containsExactly("etcd", "--name", "a b", "--x=c de f", "");
    }
}

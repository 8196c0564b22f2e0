package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest {
    @Test
    void anAliasHasItsAnchorsValueAndItsOwnLine() throws Yaml.Malformed {
        Yaml root = Yaml.parse("a: &s {k: &v x}\nb:\n  <<: *s\nc:\n- y\n- *v\n");
        assertThat(root.at("b", "k").text()).isEqualTo("x");
        assertThat(root.at("c").items())
                .extracting(item -> item.text() + ":" + item.line())
                .containsExactly("y:5", "x:6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"b: &b [*b]", "b: *none", "[k]: v", "b: \"hunter2\" x"})
    void whatCannotBeReadGetsItsLineAndIsNotQuoted(String line) {
        assertThatThrownBy(() -> Yaml.parse("a: 1\n" + line + "\n"))
                .hasMessageNotContaining("hunter2")
                .isInstanceOfSatisfying(
                        Yaml.Malformed.class,
                        malformed -> assertThat(malformed.line()).isEqualTo(2));
    }
}

package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlEditTest {
    /** Each row is before, path and after, with ~ for a line break. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `# top~a: 1 # why~b: 2~`          | a   | `# top~a: new # why~b: 2~`
            `a: 'x y'~b: 2`                   | b   | `a: 'x y'~b: new`
            `a:~~# next~b: 2~`                | a   | `a: new~~# next~b: 2~`
            `a: # unset~b: 2~`                | a   | `a: new # unset~b: 2~`
            `a: 1~# end~`                     | c   | `a: 1~c: new~# end~`
            `a: 1`                            | c   | `a: 1~c: new~`
            `a:~`                             | c   | `a:~c: new~`
            `---~a: 1~...~`                   | c   | `---~a: 1~c: new~...~`
            `a: >-~  x,~  y~b: 2~`            | a   | `a: new~b: 2~`
            `a: [~  x~]~`                     | c   | `a: [~  x~]~c: new~`
            `# 😀~a: 😀~b: 2~`                 | b   | `# 😀~a: 😀~b: new~`
            `s:~  # cert~  k:~~  j: 1~`       | s.k | `s:~  # cert~  k: new~~  j: 1~`
            `s:~    j: 1~b: 2~`               | s.k | `s:~    j: 1~    k: new~b: 2~`
            `s:~  j:~~# next~b: 2~`           | s.k | `s:~  j:~  k: new~~# next~b: 2~`
            `s:~b: 2~`                        | s.k | `s:~  k: new~b: 2~`
            `b: 2~`                           | s.k | `b: 2~s:~  k: new~`
            `s: {j: 1}~`                      | s.k | `s: {"k": new, j: 1}~`
            `a: &u x~b: *u~c: *u~`            | c   | `a: &u x~b: *u~c: new~`
            `a: &u x~b: [*u]~c: *u # why~`    | d   | `a: &u x~b: [*u]~c: *u # why~d: new~`
            `l:~- a: 1~  b: {}~- c~`          | l.0.k | `l:~- a: 1~  b: {}~  k: new~- c~`
            `l:~- a:~- c~`                    | l.0.a.k | `l:~- a:~    k: new~- c~`
            `a:~  b: 1~`                      | a.s.k | `a:~  b: 1~  s:~    k: new~`
            `a: {}~`                          | c   | `a: {}~c: new~`
            `s: {}~`                          | s.k | `s: {"k": new}~`
            `{"a": 1}`                        | s.k | `{"s": {"k": new}, "a": 1}`
            """)
    void changesOneValueAndNoOtherByte(String before, String path, String after) throws Yaml.Malformed {
        for (String newline : before.contains("~") ? List.of("\n", "\r\n") : List.of("\n")) {
            for (String mark : List.of("", "\uFEFF")) {
                assertThat(YamlEdit.set(mark + before.replace("~", newline), List.of(path.split("\\.", -1)), "new"))
                        .isEqualTo(mark + after.replace("~", newline));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        `l:~- a # why~# next~b: 2~`     | `l:~- a # why~- new~# next~b: 2~`
        `l:~  - a: 1~    b: [x]~c: 2~`  | `l:~  - a: 1~    b: [x]~  - new~c: 2~`
        `l:~  -~    a: 1~`              | `l:~  -~    a: 1~  - new~`
        `l: [a, {b: [c]}] # why~`       | `l: [a, {b: [c]}, new] # why~`
        `{"l": [~  "a"~]}`              | `{"l": [~  "a", new~]}`
        """)
    void appendsAnItemAndRemovesItAgain(String before, String after) throws Yaml.Malformed {
        String longer = YamlEdit.append(before.replace('~', '\n'), List.of("l"), "new");

        assertThat(longer).isEqualTo(after.replace('~', '\n'));
        assertThat(YamlEdit.remove(
                        longer, List.of("l"), Yaml.parse(longer).at("l").items().size() - 1))
                .isEqualTo(before.replace('~', '\n'));
    }
}

package io.etcdtls.deployment;

import java.util.List;

/**
 * One simple command of a script, expanded.
 *
 * @param input the file that "&lt;" gives it, or empty
 * @param joiner the "|", "||" or "&amp;&amp;" that ties the next command to it, or empty
 */
record ShellCommand(List<SourceText> words, String input, String joiner) {
    List<String> texts() {
        return words.stream().map(SourceText::text).toList();
    }
}

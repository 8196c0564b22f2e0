package io.etcdtls.lab;

/** How a process ended. */
public record Result(int exit, String out, String err) {
    /** Returns this result, or fails the test with everything that the process printed. */
    public Result expect(int wanted) {
        if (exit != wanted) {
            throw new AssertionError("Expected exit " + wanted + " but got " + this);
        }
        return this;
    }

    @Override
    public String toString() {
        return "exit " + exit + "\n--- stdout\n" + out + "\n--- stderr\n" + err;
    }
}

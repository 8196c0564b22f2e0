package io.etcdtls.audit;

/** To which runs an error matters. It is excused in any other. */
public enum Matters {
    ALWAYS,
    /** Only if its member restarts or, where the whole cluster is meant, any member. */
    TO_A_RESTART,
    /** Unless a step gives the member's files the settings that it runs with. */
    UNTIL_RESTORED,
    /** Only while the members have certificates, so not on the way back to plain HTTP. */
    TO_CERTIFICATES,
    /** It is true of every host that has yet to join, and so says nothing about one that is being enrolled. */
    TO_A_MEMBER
}

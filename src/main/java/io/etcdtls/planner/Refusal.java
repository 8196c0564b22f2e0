package io.etcdtls.planner;

/** Why no steps can be planned. The judge shows it as a finding that --ignore-check cannot lower. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        DEPLOYMENT,
        DATA_LOSS,
        CERTIFICATE,
        LINK,
        MEMBERSHIP
    }

    public final Reason reason;
    public final String member;
    public final String where;
    public final String problem;
    public final String remedy;

    public Refusal(Reason reason, String member, String where, String problem, String remedy) {
        super(where + ": " + problem + " " + remedy, null, false, false);
        this.reason = reason;
        this.member = member;
        this.where = where;
        this.problem = problem;
        this.remedy = remedy;
    }
}

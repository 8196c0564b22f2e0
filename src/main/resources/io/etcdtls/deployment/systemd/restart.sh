# UNIT SECONDS [OPTION]: starts a new process of this unit, and of no other.
unit=$1 seconds=$2
shift 2
case $(timeout 10 systemctl is-active -- "$unit") in
  # A start brings up what the unit needs, such as a mount, and is not passed on to the units that need it.
  inactive | failed) set -- start "$@" ;;
  # A plain restart is passed on to them. This one is not, and it waits for no other job, so it cannot stay queued and
  # fire after the step is over or undone. What the unit needs is up already.
  *) set -- restart --job-mode=ignore-dependencies "$@" ;;
esac
timeout "$seconds" systemctl "$@" -- "$unit" 2>/dev/null
case $? in 0 | 124) ;; *) printf 'systemd could not start %s\n' "$unit" >&2; exit 1 ;; esac

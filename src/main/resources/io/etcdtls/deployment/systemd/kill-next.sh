# UNIT: until its next reload, systemd stops this unit with SIGKILL and counts that as a clean end.
# A kill from outside a stop job would be a failure: OnFailure= would fire, and Restart= would restart the dependents.
# The file is gone again once systemd has read it, so none is left however the run ends.
folder=/run/systemd/system/$1.d
file=$folder/zzz-etcdtls-kill.conf
trap 'rm -f "$file"; rmdir "$folder" 2>/dev/null || :' EXIT
trap 'exit 1' HUP INT PIPE TERM
umask 022
mkdir -p "$folder" &&
  printf '%s\n' '[Service]' KillSignal=SIGKILL RestartKillSignal=SIGKILL SuccessExitStatus=SIGKILL >"$file" ||
  { printf '%s cannot be written; "stop: graceful" in the plan does without it\n' "$file" >&2; exit 1; }
timeout 60 systemctl daemon-reload

# shellcheck shell=sh
# FOLDER TOKEN HOLDER MODE PARENT: takes the lock on descriptor 9 of the shell, which ends with its connection.
# PARENT is the pid of etcdtls if it runs on this host. Otherwise the shell's sshd stands for it.
# MODE is "peek" to do nothing on a host that no run has touched, "take", or "retake" after a reconnect.
[ "$4" != peek ] || [ -e "$1/lock" ] || return 0
[ ! -e "$1/lock" ] || echo "used yes"
mkdir -p "$1" && : >>"$1/lock" || return 1
exec 9>>"$1/lock"
token='' shell='' daemon=''
if ! flock -n 9; then
  read -r token shell daemon _ <"$1/holder"
  # The holder dates this file ahead before a long script, so the age can be negative.
  age=$(($(date +%s) - $(stat -c %Y "$1/holder")))
  patience=1
  if [ "$token" = "$2" ] || [ "$age" -gt 60 ]; then
    # Our own lost connection, or a holder with no heartbeat: sshd may take hours to notice either.
    # shellcheck disable=SC3013 # dash, bash and BusyBox all have -ef.
    [ ! "/proc/$shell/fd/9" -ef "$1/lock" ] || kill "$shell"
    patience=5
  elif [ ! -d "/proc/$daemon" ]; then
    # The holder is gone, and its last script is finishing.
    patience=15
  fi
  if ! timeout $patience flock 9; then
    read -r _ _ _ holder <"$1/holder"
    echo "held $holder"
    exec 9>&-
    return 0
  fi
  echo "waited yes"
fi
if [ "$4" = retake ] && read -r token _ _ holder <"$1/holder" && [ "$token" != "$2" ]; then
  echo "held $holder"
  exec 9>&-
  return 0
fi
daemon=${5:-$$}
while [ -z "$5" ] && read -r name <"/proc/$daemon/comm" && [ "${name#sshd}" = "$name" ] && [ "$daemon" -gt 1 ]; do
  while read -r field parent _; do [ "$field" != PPid: ] || break; done <"/proc/$daemon/status"
  daemon=$parent
done
# Written in place, so that it needs no new block on a full disk.
printf '%-400s\n' "$2 $$ $daemon $3" 1<>"$1/holder"
echo "locked yes"

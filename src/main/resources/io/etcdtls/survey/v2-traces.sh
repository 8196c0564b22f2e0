# shellcheck shell=sh
# PID SNAP_FOLDER WAL_FOLDER PATTERN: succeeds if the newest snapshot or log file has the pattern.
for snap in "$2"/*.snap; do :; done
for log in "$3"/*.wal; do :; done
# Most of a log file is preallocated zeros. etcd only appends, so what it has written ends where its descriptor stands.
written=0
for open in "/proc/$1/fd"/*; do
  # shellcheck disable=SC3013 # dash, BusyBox and bash all have -ef.
  [ ! "$open" -ef "$log" ] || read -r _ written <"/proc/$1/fdinfo/${open##*/}"
done 2>/dev/null
if [ "${written:-0}" -gt 0 ]; then
  head -c "$written" -- "$log" | timeout 5 grep -qsE -e "$4" - "$snap"
else
  timeout 5 grep -qsE -e "$4" "$log" "$snap"
fi

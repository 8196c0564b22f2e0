# PID: ends a stopping etcd once it has closed its database and its log, and returns at once.
# etcd then waits a second for its peers' connections, which Go's HTTP server takes for busy until five seconds after
# their last request. It serves nobody by then. To systemd SIGHUP is a clean end.
process=/proc/$1
stores() { ls -l "$process/fd" 2>/dev/null | grep -E "/($1)\$"; }
database=$(stores 'member/snap/db' | sed -n '1s/.* \([0-9][0-9]*\) -> .*/\1/p')
# Without the sight of an open database, a closed one proves nothing.
[ -n "$database" ] || exit 0
(
  tries=500
  while [ $((tries -= 1)) -gt 0 ] && [ -d "$process" ]; do
    # Defragmenting closes the database for a moment too. Only a stop closes the write-ahead log as well.
    if [ ! -f "$process/fd/$database" ] && [ -z "$(stores 'member/snap/db[^/]*|[^/]*\.wal')" ]; then
      # Most stops end by themselves within this time, and log their last lines.
      sleep 0.01
      kill -s HUP "$1"
      break
    fi
    sleep 0.01
  done
) </dev/null >/dev/null 2>&1 &

# ETCD BASE [kill]: stops the member whose files start with BASE, and starts it from BASE.env.
if [ -f "$2.pid" ] && read -r pid <"$2.pid" && [ "/proc/$pid/fd/2" -ef "$2.log" ]; then
  if [ "$3" = kill ]; then kill -KILL "$pid"; else kill "$pid"; fi
  while [ -e "/proc/$pid/fd/2" ]; do sleep 0.02; done
fi
[ "$3" != kill ] || exit 0
# A clean environment, because the user's own ETCD_* and proxy variables would reach etcd.
env -i PATH="$PATH" setsid /bin/sh -c 'set -a; . "$2.env"; exec "$1"' - "$1" "$2" </dev/null >>"$2.log" 2>&1 &
echo $! >"$2.pid"

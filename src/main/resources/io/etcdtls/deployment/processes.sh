# PID_FILE: prints a row for the process in that file or, given none, for each one named like etcd, and for k3s.
read -r uptime _ </proc/uptime
echo "uptime $uptime"
echo "now $(date +%s.%N)"
ours=$(sed -n 's/^[^:]*:[^:]*:\(.*[0-9a-f]\{64\}\).*/\1/p' /proc/self/cgroup 2>/dev/null | head -n 1)
show() { # /proc/PID [CONFIG_FILE of an etcd that it embeds]
  read -r stat <"$1/stat" || return
  folder=$1 embedded=${2-}
  # The fields after the command name, whose 20th is the start time.
  set -- ${stat##*) }
  [ "$1" != Z ] || return
  shift 19
  # An embedded etcd starts once its config file is written. Both times are rounded down to a second.
  [ -z "$embedded" ] || set -- $((($(stat -c %Y "$embedded") + 2 - $(sed -n 's/^btime //p' /proc/stat)) * 100))
  while read -r field _ effective _; do
    case $field in Uid:) uid=$effective ;; Gid:) gid=$effective && break ;; esac
  done <"$folder/status"
  group= groups=
  while IFS=: read -r _ controller path; do
    case $controller:$path in *' '*) ;; name=systemd:*.service* | :*.service*) group=$path ;; esac
    # A host that is itself a container has an id in every process's group, ours too.
    groups="$groups ${path#"$ours"}"
  done <"$folder/cgroup"
  root=own
  [ ! "$folder/root/etc" -ef /etc ] || root=host
  [ $root = host ] || [ -e "$folder/root" ] || root=hidden
  printf 'process %s %s %s %s %s ' "${folder#/proc/}" "$1" "$uid:$gid" $root "$group"
  readlink "$folder/cwd" | base64 -w0
  printf ' '
  if [ -z "$embedded" ]; then
    base64 -w0 <"$folder/cmdline"
  else
    printf 'etcd\0--config-file=%s\0' "$embedded" | base64 -w0
  fi
  printf ' '
  base64 -w0 <"$folder/environ"
  network=host
  [ ! -e "$folder/ns/net" ] || [ "$folder/ns/net" -ef /proc/self/ns/net ] || network=own
  printf ' %s ' $network
  printf %s "$groups" | base64 -w0
  echo
}
if [ -n "$1" ]; then
  pid=$(cat "$1")
  case $pid in '' | *[!0-9]*) ;; *) show "/proc/$pid" ;; esac
else
  for process in /proc/[0-9]*; do
    if read -r name <"$process/comm"; then
      case $name in
        etcd*) show "$process" ;;
        # A k3s server works in the folder that holds its etcd's files.
        k3s-server) config=$(readlink -e "$process/cwd/db/etcd/config") && show "$process" "$config" ;;
      esac
    fi
  done
fi 2>/dev/null
exit 0

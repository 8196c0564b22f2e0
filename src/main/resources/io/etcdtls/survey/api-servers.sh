# CA_FILE: prints a row for each kube-apiserver that has an etcd CA file, and tells whether it is this one.
kept=$1
flag() { tr '\0' '\n' <"$process/cmdline" | sed -n -e "s/^--$1=//p" -e "/^--$1\$/{n;p;}" | tail -n 1; }
# BusyBox's date may not know %N, and then whole seconds have to do.
hundredths() { date "$@" +%s.%N00 | sed 's/%N//; s/\.\(..\).*/\1/'; }
read -r uptime _ </proc/uptime
boot=$(($(hundredths) - ${uptime%.*} * 100 - 1${uptime#*.} + 100))
for process in /proc/[0-9]*; do
  read -r name <"$process/comm" && [ "$name" = kube-apiserver ] && read -r stat <"$process/stat" || continue
  # The fields after the command name, whose 20th is the start time.
  set -- ${stat##*) }
  [ "$1" != Z ] || continue
  shift 19
  ca=$(flag etcd-cafile)
  case $ca in '') continue ;; /*) file=$process/root$ca ;; *) file=$process/cwd/$ca ;; esac
  parent=other shared=own age=stale
  # The kubelet mounts that file into every container.
  if [ -e "$process/root/dev/termination-log" ] || grep -q kubepods "$process/cgroup"; then parent=pod; fi
  [ ! "$file" -ef "$kept" ] || shared=shared
  [ ! -f "$file" ] || [ $((boot + $1)) -lt "$(hundredths -r "$file")" ] || age=fresh
  printf 'api %s %s %s %s %s %s %s %s %s\n' "${process#/proc/}" $parent $shared $age \
    "$(sed -n 's,.*/\([^/]*\.service\)$,\1,p' "$process/cgroup" | grep -v '^ssh' | head -n 1 | base64 -w0)" \
    "$(flag secure-port | tr -cd 0-9)" "$(flag bind-address | base64 -w0)" "$(printf %s "$ca" | base64 -w0)" \
    "$(sed -n '/^-----BEGIN CERTIFICATE/,/^-----END/p' "$file" | base64 -w0)"
done 2>/dev/null
exit 0

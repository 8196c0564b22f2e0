# PID UNIT: if the process is a client that we know, prints how it reaches etcd, and where that is set.
# Of its arguments and variables, only the ones named here leave the host.
pid=$1 unit=$2 process=/proc/$1
row() { echo "$1 $(printf %s "$2" | base64 -w0)"; }
words() { tr '\0' '\n' <"$1"; }
flag() { words "$1/cmdline" | sed -n -e "s/^--$2=//p" -e "/^--$2\$/{n;p;}"; }
yaml() { [ ! -f "$process/root$1" ] || echo "$(row yaml "$1") $(head -c 1000000 "$process/root$1" | base64 -w0)"; }
property() { [ -z "$unit" ] || systemctl show -p "$1" -- "$unit" | sed "s/^$1=//"; }
unit_files() {
  { property FragmentPath; property DropInPaths; } | tr ' ' '\n'
  property EnvironmentFiles | sed 's/ (ignore_errors.*//'
  property ExecStart | sed -n 's/^{ path=\([^ ]*\) .*/\1/p'
}
manifests() {
  for kubelet in $(grep -lx kubelet /proc/[0-9]*/comm); do
    flag "${kubelet%/comm}" pod-manifest-path
    flag "${kubelet%/comm}" config | while read -r file; do sed -n 's/^staticPodPath: *//p' "$file" | tr -d "\"'\r"; done
  done | { grep . || echo /etc/kubernetes/manifests; } | while read -r folder; do find -L "$folder" -maxdepth 1 -type f ! -name '.*'; done
}
# PATTERN: the last of the files on standard input that has it outside a comment.
place() { row place "$(while read -r file; do ! grep -Iqs -e "^[^#;]*$1" "$file" || printf '%s\n' "$file"; done | tail -n 1)"; }

{
  read -r name <"$process/comm" || exit 0
  parent=$(sed -n 's/^PPid:[[:space:]]*//p' "$process/status")
  # A client that was started by hand or by a supervisor sits in a unit that must not be restarted for it.
  case $(property MainPID) in
    "$pid") ;;
    "$parent") grep -qxE 'sh|bash|nginx|openresty' "/proc/$parent/comm" || unit= ;;
    *) unit= ;;
  esac
  row unit "$unit"
  user=$(sed -n 's/^Uid:[[:space:]]*\([0-9]*\).*/\1/p' "$process/status")
  echo "user $user"
  echo "owner $(id -nu "$user" | grep . || echo "$user")"
  [ "$process/root" -ef / ] || echo "container yes"
  case $name in
    kube-apiserver)
      echo "program KUBE_APISERVER"
      for key in etcd-servers etcd-servers-overrides etcd-cafile etcd-certfile etcd-keyfile; do
        flag "$process" $key | while read -r value; do row set "--$key=$value"; done
      done
      if [ -e "$process/root/dev/termination-log" ] || grep -q kubepods "$process/cgroup"; then
        echo "pod yes"
        [ ! "$process/root/etc/kubernetes/pki" -ef /etc/kubernetes/pki ] || echo "mounted yes"
        manifests | place --etcd-servers
      else
        unit_files | place --etcd-servers
      fi ;;
    patroni* | python*)
      words "$process/cmdline" | head -n 3 | grep -qE '(^|/)patroni(\.py)?$' || exit 0
      echo "program PATRONI"
      words "$process/environ" | grep -E '^PATRONI_ETCD3?_(HOSTS?|PORT|URL|PROXY|SRV|SRV_SUFFIX|PROTOCOL|USE_PROXIES|USERNAME|CACERT|CERT|KEY)=' |
        while read -r line; do row set "$line"; done
      unit_files | place PATRONI_ETCD
      file=$(words "$process/cmdline" | tail -n 1)
      case $file in patroni | patroni.py | */bin/patroni) exit 0 ;; /*) ;; *) file=$(readlink "$process/cwd")/$file ;; esac
      yaml "$file"
      ls "$process/root$file/" | grep -E '\.ya?ml$' | while read -r part; do yaml "${file%/}/$part"; done ;;
    nginx | openresty)
      # A worker has overwritten its arguments, and its master has kept them.
      prefix=$(cat "$process/cmdline" "/proc/$parent/cmdline" | tr '\0' ' ' | sed -n 's/.* -p \(\/[^ ]*\).*/\1/p')
      grep -qs apisix "$process/root$prefix/conf/nginx.conf" || exit 0
      echo "program APISIX"
      yaml "${prefix%/}/conf/config.yaml" ;;
  esac
} 2>/dev/null
exit 0

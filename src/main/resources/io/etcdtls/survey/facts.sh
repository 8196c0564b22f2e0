# shellcheck shell=sh
# DATA_FOLDER USER BINARY PEER_HOST...
echo "clock $(date +%s)"
df -Pk "$1" 2>/dev/null | { read -r _ && read -r _ _ _ free _ && echo "free $free"; }
if read -r name </proc/sys/kernel/hostname; then
  echo "hostname $name"
  timeout 2 getent ahosts -- "$name" 2>/dev/null | { read -r _ _ full && echo "fullname $full"; }
fi
owner=
case $2 in
  '') ;;
  # A container's user has numbers, and need not be known to the host.
  [0-9]*:[0-9]*) owner=$2 ;;
  *) owner=$(getent passwd "$2" | { IFS=: read -r _ _ uid gid _ && echo "$uid:$gid"; }) ;;
esac
# Where no file names the user, as with a name inside an image, etcd's data shows who wrote it.
[ -n "$owner" ] || owner=$(stat -c %u:%g -- "$1/member" 2>/dev/null)
[ -z "$owner" ] || echo "owner $owner"
if [ -x "$3" ]; then
  # Whoever can write this file must gain nothing by it. It runs as the service's user, or as nobody if that is root,
  # and gets neither our environment, nor our input, nor the lock.
  case $owner in '' | 0:* | *:0) owner=65534:65534 ;; esac
  drop="chroot --userspec=$owner --groups=${owner#*:} /"
  [ "$(id -u)" = 0 ] || drop=
  # shellcheck disable=SC2086 # It is a command of several words, or of none.
  timeout -s KILL 5 $drop env -i "$3" --version </dev/null 2>/dev/null 9>&- | { read -r line && echo "version $line"; }
fi
for tool in readlink sha256sum; do
  command -v $tool >/dev/null || echo "missing $tool"
done
# BusyBox has tools of these names, which know neither --version nor what we need of them: chroot --userspec, date +%N,
# flock -w, and timeout's status 124.
for tool in chroot date flock timeout; do
  $tool --version >/dev/null 2>&1 || echo "missing $tool"
done
shift 3
for peer; do
  case $peer in
    *:*) address=$peer ;;
    *[!0-9.]*) address=$(timeout 3 getent ahosts "$peer") && address=${address%% *} ;;
    *) address=$peer ;;
  esac
  route=$(ip route get "$address" 2>/dev/null)
  case $route in *' src '*) route=${route#* src } && echo "source $peer ${route%%[!0-9a-fA-F:.]*}" ;; esac
done

# shellcheck shell=sh
# PID [FOLDER HOST_FOLDER]...: prints where this etcd has its stores open, and each folder that the host will not keep.
process=/proc/$1
shift
row() { printf '%s %s\n' "$1" "$(printf %s "$2" | base64 -w0)"; }
# One at a time, because uutils' readlink stops at a descriptor that has just been closed, and BusyBox's takes only one.
for open in "$process"/fd/*; do
  [ ! -f "$open" ] || readlink "$open"
done 2>/dev/null | grep -E '^/.*(/snap/db|[0-9a-f]\.wal)$' | while IFS= read -r file; do
  row store "${file%/*}"
done
while [ $# -ge 2 ]; do
  # Without root, a folder may only seem to be missing.
  if [ "$(id -u)" = 0 ] && seen=$(stat -Lc %d:%i -- "$process/root$1" 2>/dev/null); then
    [ "$seen" = "$(stat -Lc %d:%i -- "$2" 2>/dev/null)" ] || row store-elsewhere "$1"
  fi
  # An engine mounts such a volume only while a container uses it.
  if grep -qF " ${2%%/_data*}/_data tmpfs " /proc/mounts; then row store-in-memory "$1"; fi
  shift 2
done

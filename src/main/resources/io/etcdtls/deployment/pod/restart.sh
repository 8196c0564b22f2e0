# MANIFEST WAITING: copies the manifest to a hidden folder beside it, where a step edits it unseen by the kubelet, and
# defines restart_pod. At every moment one of the two is whole, so a later run can finish whatever a kill interrupts.
manifest=$1 waiting=$2 hidden=${2%/*} link=${2%/*}/.${2##*/}.link
move_in() {
  if [ -L "$link" ]; then mv -fT "$link" "$manifest"
  elif [ ! -f "$manifest" ] || [ "$(sha256sum <"$waiting")" != "$(sha256sum <"$manifest")" ]; then mv -fT "$waiting" "$manifest"
  fi
}
tidy() {
  [ -e "$manifest" ] || move_in || return
  rm -f "$waiting" "$link" "$hidden/.${waiting##*/}.etcdtls"
  rmdir "$hidden" 2>/dev/null
}
ended() { # PID START_TICKS
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
  ticks=$2
  set -- ${stat##*) }
  [ "$1" = Z ] || [ "$ticks" != "${20}" ]
}
within() { # SECONDS COMMAND...
  left=$(($1 * 10))
  shift
  until "$@"; do
    [ $((left -= 1)) -gt 0 ] || return
    sleep 0.1
  done
}
restart_pod() { # KUBELET_FOLDER SECONDS [PID START_TICKS]
  uid=$(sed -n 's#.*/pods/\([0-9a-f-]\{32,36\}\)/.*#\1#p' "/proc/$3/mountinfo" 2>/dev/null | head -n 1)
  if [ -L "$manifest" ]; then mv -fT "$manifest" "$link"; else rm -f "$manifest"; fi || return
  [ -z "$3" ] || within "$2" ended "$3" "$4" ||
    { echo "the kubelet did not stop etcd in $2 s after $manifest was moved out" >&2; return 1; }
  # A pod that comes while its namesake is being taken down is put off for ten seconds or more.
  # Its folder goes once its volumes have, and the kubelet polls for that.
  if [ -n "$uid" ]; then within 10 [ ! -d "$1/pods/$uid" ]; sleep 0.6; else sleep 3; fi
  # Logs that are newer than the manifest are the new pod's.
  touch -c "$waiting"
  move_in
}
# An earlier script may outlive its connection, and be in the middle of this.
exec 8<"${manifest%/*}" && flock -w 60 8 || { echo "another restart holds ${manifest%/*}" >&2; exit 1; }
trap '' HUP PIPE
trap 'exit 1' INT TERM
trap 'status=$?; tidy; exit $status' EXIT
if [ -f "$manifest" ]; then
  mkdir -p "$hidden" && rm -f "$waiting" "$link" &&
    if [ -L "$manifest" ]; then ln -s "$(readlink -f "$manifest")" "$waiting"; else cp -a "$manifest" "$waiting"; fi || exit 1
  # Without -d, uutils' sync flushes every file system. GNU's has no -d before 8.24.
  { sync -d -- "$waiting" "$hidden" || sync -- "$waiting" "$hidden"; } 2>/dev/null
elif [ ! -f "$waiting" ]; then
  trap - EXIT
  echo "$manifest is gone" >&2
  exit 1
fi

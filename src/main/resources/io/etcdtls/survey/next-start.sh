# PID BINARY DATA_FOLDER: says whether a new process would have another program, or other data, than this one.
# dash, bash and BusyBox all have -ef.
# shellcheck disable=SC3013
binary=$2
case $binary in
  '' | /*) ;;
  *) binary=$(readlink "/proc/$1/exe") && binary=${binary% (deleted)} ;;
esac
[ -z "$binary" ] || [ "$binary" -ef "/proc/$1/exe" ] || echo "replaced $(printf %s "$binary" | base64 -w0)"
holds_data() {
  for open in "/proc/$1"/fd/*; do
    for file in "$2/member/snap/db" "$2"/member/wal/*.wal; do
      [ ! "$open" -ef "$file" ] || return 0
    done
  done
  return 1
}
[ -z "$3" ] || holds_data "$1" "$3" || echo "moved yes"

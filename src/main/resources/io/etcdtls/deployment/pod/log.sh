# LOGS NAMESPACE POD NODE CONTAINER MANIFEST (failed | recent | SECONDS): prints the container's output, recent or since
# that time, or tells by its status whether the container has ended since the manifest was put in.
logs=$1 namespace=$2 pod=$3 node=$4 container=$5 manifest=$6 asked=$7
set -- "$logs/${namespace}_$pod-${node}_"*/"$container"
[ -d "$1" ] || set -- "$logs/${namespace}_$pod-"*/"$container"
for folder; do
  shift
  for file in "$folder"/*.log.*[0-9] "$folder"/*.log; do
    [ ! -f "$file" ] || { [ "$asked" = failed ] && [ ! "$file" -nt "$manifest" ]; } || set -- "$@" "$file"
  done
done
if [ "$asked" = failed ]; then
  # Each start has a file of its own.
  case $#:$1 in 0:* | 1:* | *[0-9]) ;; *) exit 0 ;; esac
  [ $# -gt 0 ] && grep -qE '"level":"(fatal|panic)"| C \| |F panic: |flag provided but not defined|error verifying flags' "$@"
  exit
fi
universal= local=
[ "$asked" = recent ] || universal=$(date -u -d "@$asked" +%FT%T) local=$(date -d "@$asked" +%FT%T)
# A line is "TIME STREAM F TEXT", with P for F where more of it follows. Docker's is JSON, with the time last.
[ $# -eq 0 ] || if [ "$asked" = recent ]; then tail -q -n 300 "$@"; else cat "$@"; fi | awk -v universal="$universal" -v here="$local" '
  /^\{"log":"/ {
    time = $0; sub(/.*"time":"/, "", time)
    sub(/^\{"log":"/, ""); sub(/(\\n)?","stream":.*/, ""); gsub(/\\"/, "\"")
    if (time >= universal) print
    next
  }
  $1 >= ($1 ~ /Z$/ ? universal : here) { printf "%s%s", substr($0, length($1 $2 $3) + 4), $3 == "P" ? "" : "\n" }'
# A pod that the kubelet turns down, or cannot set up, has no log.
[ "$asked" = recent ] || journalctl -q --no-pager -a -o cat _COMM=kubelet --since="@$asked" |
  grep -F -e "$manifest" -e "$namespace/$pod-" | grep -E 'process manifest|Error syncing pod|mount volumes' |
  grep -v -e CrashLoopBackOff -e 'context canceled' | sed 's/^[^]]*] /Failed in the kubelet: /'

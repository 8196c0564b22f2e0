# FOLDER SSH_ARGUMENT...: holds one connection until its input ends, which it does with etcdtls, however that ends.
# Ctrl-C reaches every process of the terminal, and must not cut a step short.
trap '' INT HUP
folder=$1
shift
exec 3<&0
ssh "$@" </dev/null 3<&- &
master=$!
{ read -r _ <&3; kill "$master"; } >/dev/null 2>&1 &
wait "$master"
status=$?
kill $! 2>/dev/null
rm -rf "$folder"
exit $status

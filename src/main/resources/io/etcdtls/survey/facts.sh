# DATA_FOLDER USER BINARY PEER_HOST...
echo "clock $(date +%s)"
df -Pk "$1" 2>/dev/null | { read -r _ && read -r _ _ _ free _ && echo "free $free"; }
[ -z "$2" ] || getent passwd "$2" | { IFS=: read -r _ _ uid gid _ && echo "owner $uid:$gid"; }
if [ -x "$3" ]; then
  timeout 5 "$3" --version 2>/dev/null | { read -r line && echo "version $line"; }
fi
for tool in flock sha256sum timeout; do
  command -v $tool >/dev/null || echo "missing $tool"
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

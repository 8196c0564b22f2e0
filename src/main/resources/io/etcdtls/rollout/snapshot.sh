# shellcheck shell=sh
# FILE KILOBYTES COMMAND...: has the host's etcdctl save a snapshot as FILE, and checks it. Its input is USER:PASSWORD, if any.
file=$1 needed=$2 folder=${1%/*}
shift 2
read -r login || :
command -v etcdctl >/dev/null || { echo "this host has no etcdctl" >&2; exit 1; }
mkdir -p "$folder" || exit 1
free=$(df -Pk "$folder" | { read -r _ && read -r _ _ _ free _ && echo "$free"; })
[ "$free" -ge "$needed" ] || { echo "it needs $((needed / 1024)) MB, and $((free / 1024)) MB are free" >&2; exit 1; }
trap 'rm -f "$file.new" "$file.new.part"' EXIT
# etcdctl refuses a flag beside its variable, and root may have set some.
for name in $(env | sed -n 's/^\(ETCDCTL_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
[ -z "$login" ] || export ETCDCTL_USER="$login"
said=$(ETCDCTL_API=3 "$@" snapshot save "$file.new" 2>&1 </dev/null) || { printf '%s\n' "$said" | tail -n 1 >&2; exit 1; }
sum=$(head -c -32 "$file.new" | sha256sum)
[ "${sum%% *}" = "$(tail -c 32 "$file.new" | od -An -v -tx1 | tr -d ' \n')" ] || { echo "its checksum does not match" >&2; exit 1; }
chmod 600 "$file.new" && mv "$file.new" "$file" || exit 1
# Without -d, uutils' sync flushes every file system, etcd's too. GNU's has no -d before 8.24.
if sync -d -- "$folder" 2>/dev/null; then sync -d -- "$file"; else sync -- "$file" "$folder"; fi

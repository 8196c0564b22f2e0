# UID:GID PID PATH...: prints the index of each path that exists and that this user cannot read.
owner=$1
groups=$(sed -n 's/^Groups:[[:space:]]*//p' "/proc/$2/status" 2>/dev/null || id -G "${owner%:*}")
groups=$(echo $groups "${owner#*:}" | tr ' ' ,)
shift 2
check='index=0; for path; do [ -r "$path" ] || echo $index; index=$((index + 1)); done'
# chroot is the one tool that changes user on every host and leaves no login in its logs.
for index in $(chroot --userspec="$owner" --groups="$groups" / /bin/sh -c "$check" - "$@" 2>/dev/null); do
  (shift "$index" && [ -e "$1" ] && echo "unreadable $index")
done

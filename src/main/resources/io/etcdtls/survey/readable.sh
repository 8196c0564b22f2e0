# shellcheck shell=sh
# UID:GID PID PATH...: prints the index of each path that exists and that this user cannot read.
owner=$1
groups=$(sed -n 's/^Groups:[[:space:]]*//p' "/proc/$2/status" 2>/dev/null || id -G "${owner%:*}")
# shellcheck disable=SC2086 # Splitting drops the spaces around the list.
groups=$(echo $groups "${owner#*:}" | tr ' ' ,)
shift 2
# shellcheck disable=SC2016 # The inner shell expands it.
check='index=0; for path; do [ -r "$path" ] || echo $index; index=$((index + 1)); done'
# Only root can take another user's place. What an audit without root did not see is reported by itself.
[ "$(id -u)" = 0 ] || exit 0
# chroot is the one tool of coreutils that changes user, and it leaves no login in the host's logs.
# If it fails, nothing was checked, which must not look as if every file were readable.
closed=$(chroot --userspec="$owner" --groups="$groups" / /bin/sh -c "$check" - "$@" 2>/dev/null) || echo "missing chroot"
for index in $closed; do
  (shift "$index" && [ -e "$1" ] && echo "unreadable $index")
done

# shellcheck shell=sh
# FOLDER OWNER RECORDS: says whether an application's files can be put there. It changes nothing.
folder=$1 owner=$2 records=$3 user=${2%%:*}
refuse() { echo "$1" >&2; exit 1; }
nearest() { # The path itself, or the closest thing above it that exists.
  while [ ! -e "$1" ] && [ ! -L "$1" ]; do set -- "$(dirname "$1")"; done
  printf '%s\n' "$1"
}
# A number needs no account, since a container's user often has none on the host.
known=yes
uid=$(id -u "$user" 2>/dev/null) || { uid=$user known=; }
case $uid in *[!0-9]*) refuse "there is no user $user" ;; esac
gid=$(id -g "$user" 2>/dev/null) || gid=$uid
case $owner in
  *:*[!0-9]*) gid=$(getent group "${owner#*:}" | cut -d: -f3) ;;
  *:*) gid=${owner#*:} ;;
esac
[ -n "$gid" ] || refuse "there is no group ${owner#*:}"
me=$(id -u)
[ "$me" = 0 ] || [ "$me" = "$uid" ] || refuse "without sudo, no file can be given to $user"
for path in "$folder" "$records"; do
  there=$(nearest "$path")
  [ -d "$there" ] || refuse "$there is not a folder"
  [ -w "$there" ] || refuse "$there cannot be written to"
done
there=$(nearest "$folder")
if [ "$me" = 0 ] && [ -n "$known" ] && [ "$uid" != 0 ]; then
  # shellcheck disable=SC2016 # The inner shell expands it.
  case $(chroot --userspec="$uid:$gid" --groups="$(id -G "$user" | tr ' ' ,)" / \
    /bin/sh -c '[ -x "$1" ] && echo yes || echo no' - "$there" 2>/dev/null) in
    yes) ;;
    no) refuse "$user may not enter $there" ;;
    *) refuse "whether $user may enter $there cannot be checked without the chroot of GNU coreutils or uutils" ;;
  esac
fi
echo "owner $uid:$gid"
[ ! -e "$records/reload-due" ] || echo "reload due"

# shellcheck shell=sh
# STATE_FOLDER RECORD NOTE LIVE (PATH CONTENT OTHER MODE OWNER)...: makes each path hold CONTENT, which is a digest,
# "folder" or nothing. Every file is prepared before any is replaced, so a full disk changes none.
# LIVE is empty before a restart. Otherwise it says how far a link may reach: "host" or "folder".
state=$1 record=$2 note=$3 live=$4
shift 4
each() { # FUNCTION, then the list
  action=$1 count=0
  shift
  while [ $# -gt 0 ]; do
    path=$1 content=$2 other=$3 mode=$4 owner=$5 folder=${1%/*} new=${1%/*}/.${1##*/}.etcdtls
    count=$((count + 1))
    $action || return 1
    shift 5
  done
}
make_folder() { # Noted innermost first, the order in which they can be removed.
  mkdir -m "$mode" "$path" && made=$(printf '%s\n%s' "$path" "$made")
}
digests() { # A line for each file that exists, in their order, from one process.
  left=$#
  while [ $left -gt 0 ]; do
    case $2$3 in folder | folderfolder) ;; *) [ ! -f "$1" ] || set -- "$@" "$1" ;; esac
    shift 5
    left=$((left - 5))
  done
  [ $# -eq 0 ] || sha256sum "$@"
}
prepare() {
  case $content$other in folder | folderfolder) [ "$content" != folder ] || [ -d "$path" ] || make_folder; return ;; esac
  [ ! -e "$new" ] || rm -f "$new"
  now=
  [ ! -e "$path" ] || { now=${sums%% *} now=${now#\\} sums=${sums#*"$newline"} && [ -f "$path" ]; } ||
    { echo "$path is no longer a file" >&2; return 1; }
  [ "$now" = "$content" ] || [ "$now" = "$other" ] || { echo "$path was edited by somebody else" >&2; return 1; }
  [ -n "$content" ] && { [ "$now" != "$content" ] || [ -L "$path" ]; } || return 0
  prepared=$new
  if [ -z "$now" ]; then
    install -m 600 "$state/objects/$content" "$new"
  else
    # Starting from a copy keeps ACLs and the SELinux label.
    cp -aL "$path" "$new" && cat "$state/objects/$content" >"$new"
  fi || return
  # uutils' install refuses an owner that has no account, as a container's user may not. Every chown takes one.
  { [ -z "$owner" ] || chown "$owner" "$new"; } && chmod "$mode" "$new"
}
discard() { rm -f "$new"; }
give_up() { # An undo would see no changed file here, and so would never come for the folders.
  each discard "$@"
  printf '%s\n' "$made" | while read -r empty; do rmdir "$empty" 2>/dev/null; done
  exit 1
}
replace() {
  if [ -e "$new" ]; then mv -f "$new" "$path"
  elif [ -n "$content" ]; then :
  elif [ -d "$path" ]; then rmdir "$path" 2>/dev/null || :
  elif [ -e "$path" ]; then rm -f "$path"
  fi
}
# A running etcd reads a pair at each handshake. Both names become links through one switch, which turns at once.
# A container may see each folder at another path, so there each has a switch of its own, and no link leaves it.
link() {
  [ -e "$new" ] && [ -e "$path" ] || return 0
  [ -n "$swap" ] && [ "$live" = host ] || swap=$folder/.etcdtls-swap.$$
  if [ ! -L "$swap/next/live" ]; then
    # uutils' mv cannot put one link to a folder over another. So the next link leads to a file until it is moved.
    # shellcheck disable=SC2174 # Each folder that is made is named.
    mkdir -p -m 755 "$swap" "$swap/old" "$swap/new" "$swap/next" && : >"$swap/next/new" &&
      ln -sfn old "$swap/live" && ln -s new "$swap/next/live" || return 1
  fi
  target=$swap/live/$count
  [ "${swap%/*}" != "$folder" ] || target=${swap##*/}/live/$count
  cp -aL "$path" "$swap/old/$count" && cp -a "$new" "$swap/new/$count" && ln -sfn "$target" "$new.link" && mv -fT "$new.link" "$path"
}
turn() { [ ! -L "$folder/.etcdtls-swap.$$/next/live" ] || mv -f "$folder/.etcdtls-swap.$$/next/live" "$folder/.etcdtls-swap.$$"; }
sweep() { rm -rf "$folder"/.etcdtls-swap.*; }
flush() { # Only our own files: a full sync could stall etcd's log.
  left=$#
  while [ $left -gt 0 ]; do
    left=$((left - 5))
    for file in "${1%/*}/.${1##*/}.etcdtls" "${1%/*}"; do [ ! -e "$file" ] || set -- "$@" "$file"; done
    shift 5
  done
  # Without -d, uutils' sync flushes every file system. GNU's has no -d before 8.24, and can do nothing else.
  [ $# -eq 0 ] || { sync -d -- "$@" || sync -- "$@"; } 2>/dev/null || :
}
prepared='' swap='' made='' newline='
'
sums=$(digests "$@") || exit 1
each prepare "$@" || give_up "$@"
[ -z "$prepared" ] || flush "$@"
# Notes which files the running process started with. An undo that only removes files must work on a full disk, and
# there the process's own settings show that it is out of date.
if [ -n "$note" ]; then
  { [ -f "$record" ] && printf '\n%s' "$note" >>"$record"; } || [ -z "$prepared" ] ||
    { echo "$record cannot be added to" >&2; give_up "$@"; }
fi
if [ -n "$live" ]; then
  each link "$@" || give_up "$@"
  each turn "$@" || exit 1
fi
each replace "$@" || exit 1
[ -z "$swap" ] || { sleep 0.05 && each sweep "$@"; }
flush "$@"

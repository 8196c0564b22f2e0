# LIMIT PATH...: prints one row about the paths that exist, and about each *.conf in a drop-in folder among them.
# A process costs more than a file, so one stat and one cat serve all. Each field ends in NUL:
#   (KIND PATH REAL_PATH [CHILD... ""])... "" FACTS_OF_THE_FILES, and then their contents back to back
limit=$1
shift
for path; do
  case $path in
    *.d) for child in "$path"/*.conf; do [ ! -e "$child" ] || set -- "$@" "$child"; done ;;
    # A unit with drop-ins may be an alias, and is asked for next.
    */systemd/system) for child in "$path"/*.service.d; do set -- "$@" "${child%.d}"; done ;;
  esac
done
closed() { # Whether this user, who is not root, is kept from a path that may exist.
  above=$1
  while [ -n "$above" ] && [ ! -e "$above" ]; do above=${above%/*}; done
  if [ "$above" = "$1" ]; then [ ! -r "$1" ]; else [ -d "$above" ] && [ ! -x "$above" ]; fi
}
root=false
[ ! -O / ] || root=true
printf 'files '
{
  for path; do
    shift
    if ! $root && closed "$path"; then kind=denied
    elif [ -d "$path" ]; then kind=folder
    elif [ -f "$path" ] && [ -r "$path" ]; then kind=file && set -- "$@" "$path"
    elif [ "$path" -ef /dev/null ]; then kind=null
    elif [ -e "$path" ]; then kind=other
    else continue
    fi
    real=$path
    [ ! -L "$path" ] || real=$(readlink -f "$path")
    printf '%s\0' $kind "$path" "$real"
    [ $kind = folder ] || continue
    # Of the hundreds of units, only the services are of interest.
    case $path in */lib/systemd/system) pattern='*.service*' ;; *) pattern='*' ;; esac
    for child in "$path"/$pattern; do
      if [ -e "$child" ] || [ -L "$child" ]; then printf '%s\0' "${child##*/}"; fi
    done
    printf '\0'
  done
  [ $# -gt 0 ] && facts=$(stat -L -c '%a,%u:%g,%Y,%s' "$@") || { facts= && set --; }
  printf '\0%s\0' "$facts"
  for fact in $facts; do
    [ "${fact##*,}" -gt "$limit" ] || set -- "$@" "$1"
    shift
  done
  [ $# -eq 0 ] || cat "$@"
} | base64 -w0
echo

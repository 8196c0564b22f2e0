# UNIT: prints a row for each active unit that is tied to it, directly or through another. The row ends in "bound" if
# systemd stops that unit whenever UNIT is down, however it came to be.
set -f
seen=" $1 "
names() { # PATTERN of properties. systemctl quotes a name that has a backslash, and doubles the backslash.
  printf '%s\n' "$ties" | grep -E "^($1)=" | sed 's/^[^=]*=//; s/"//g; s/\\\\/\\/g'
}
show() {
  ties=$(timeout 5 systemctl show -p RequiredBy -p RequisiteOf -p BoundBy -p ConsistsOf -p PropagatesStopTo -- "$1" 2>/dev/null)
}
walk() { # KIND UNIT...
  kind=$1
  shift
  while [ $# -gt 0 ]; do
    unit=$1
    shift
    case $seen in *" $unit "*) continue ;; esac
    seen="$seen$unit "
    timeout 5 systemctl -q is-active -- "$unit" || continue
    printf 'dependent %s %s\n' "$unit" "$kind"
    show "$unit"
    set -- "$@" $(names '.*')
  done
}
show "$1"
all=$(names '.*')
[ -z "$all" ] || walk bound $(names 'BoundBy|PropagatesStopTo')
walk kept $all

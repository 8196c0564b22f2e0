# UNIT: prints a row for each active unit that systemd would restart with it, directly or through another.
set -f
seen=" $1 "
while [ $# -gt 0 ]; do
  # systemctl quotes a name that has a backslash, and doubles the backslash.
  for unit in $(timeout 5 systemctl show -p RequiredBy -p RequisiteOf -p BoundBy -p ConsistsOf -- "$1" 2>/dev/null |
    sed 's/^[^=]*=//; s/"//g; s/\\\\/\\/g'); do
    case $seen in *" $unit "*) continue ;; esac
    seen="$seen$unit "
    timeout 5 systemctl -q is-active -- "$unit" || continue
    printf 'dependent %s\n' "$unit"
    set -- "$@" "$unit"
  done
  shift
done

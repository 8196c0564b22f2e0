# UNIT ENGINE CONTAINER: succeeds if the unit's start is over, and its container has ended or is gone.
[ "$(timeout 10 systemctl show -p SubState -- "$1")" = SubState=exited ] || exit 1
case $(timeout 10 "$2" container inspect --format '{{.State.Status}}' -- "$3" 2>&1) in
  exited | dead | stopped | restarting | *[Nn]'o such '*) ;;
  *) exit 1 ;;
esac

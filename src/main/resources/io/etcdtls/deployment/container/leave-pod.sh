# shellcheck shell=sh
# UNIT SECONDS: stops this unit, and its pod's unit with it, unless another container keeps the pod alive.
# Podman ends such a pod with its last container. A restart of the unit alone would find no pod to join, whereas a start
# of the stopped unit makes the pod again.
unit=$1 seconds=$2
set -f --
for bound in $(timeout 10 systemctl show -p BindsTo --value -- "$unit" | sed 's/"//g; s/\\\\/\\/g'); do
  case $(timeout 10 systemctl show -p ExecStart -- "$bound") in *podman*' pod start '*) set -- "$@" "$bound" ;; esac
done
[ $# -gt 0 ] || exit 0
pod=$(timeout 10 podman ps --filter "label=PODMAN_SYSTEMD_UNIT=$unit" --format '{{.Pod}}') || exit 1
if [ -z "$pod" ]; then
  # With no container to ask, nothing says who else is in the pod. The start brings it up if it has ended.
  set --
else
  # One is etcd's, and one is the pod's own.
  running=$(timeout 10 podman ps --quiet --filter "pod=$pod") || exit 1
  [ "$(printf '%s\n' "$running" | wc -l)" -le 2 ] || exit 0
  timeout 10 systemctl reset-failed -- "$@" 2>/dev/null
fi
# This mode keeps the order of the two stops, and passes neither on to the units that need them.
timeout "$seconds" systemctl stop --job-mode=ignore-requirements -- "$unit" "$@" 2>/dev/null ||
  { printf 'systemd could not stop %s\n' "$unit" >&2; exit 1; }

# shellcheck shell=sh
# Prints the processes that may be a client that we know. nginx's workers are left out, since they are like their master.
grep -lsxE 'kube-apiserver|patroni.*|python.*|nginx|openresty' /proc/[0-9]*/comm | while read -r file; do
  process=${file%/comm}
  if grep -qs python "$file"; then
    grep -aqs patroni "$process/cmdline" || continue
  fi
  grep -aqs 'nginx: worker' "$process/cmdline" || echo "pid ${process#/proc/}"
done
exit 0

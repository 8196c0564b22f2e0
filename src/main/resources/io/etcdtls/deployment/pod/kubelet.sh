# Prints the kubelet's working folder and arguments, and the ports that are taken, in hexadecimal.
found=-
for process in /proc/[0-9]*; do
  read -r name <"$process/comm" || continue
  case $name in kubelet) ;; hyperkube) grep -qzx kubelet "$process/cmdline" || continue ;; *) continue ;; esac
  # The kubelet of a cluster that runs inside containers on this host has other files.
  [ "$process/ns/pid" -ef /proc/self/ns/pid ] || continue
  found=$({ readlink "$process/cwd"; printf '\0'; cat "$process/cmdline"; } | base64 -w0)
  echo "specifier ports $(sed -n 's/^ *[0-9]*: [0-9A-F]*:\([0-9A-F]*\) [^ ]* 0A .*/\1/p' /proc/net/tcp /proc/net/tcp6 | tr '\n' ,)"
  break
done 2>/dev/null
echo "specifier kubelet $found"

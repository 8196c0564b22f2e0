# shellcheck shell=sh
# PID
# Prints the TCP ports that are listened on in this process's network, in hexadecimal.
for table in "/proc/$1/net/tcp" "/proc/$1/net/tcp6"; do
  [ -r "$table" ] || continue
  # The kernel lists listeners first, so the connections after them need not be read.
  while read -r _ address _ state _; do
    case $state in
      0A) echo "port ${address##*:}" ;;
      st) ;;
      *) break ;;
    esac
  done <"$table"
done

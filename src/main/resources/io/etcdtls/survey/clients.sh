# PID SECONDS PORTS TLS_FILTER PLAINTEXT_FILTER: prints who uses the client ports of that process, for so long.
# PORTS is a pattern of every member's client ports, as /proc/net/tcp writes them.
pid=$1 seconds=$2 ports=$3 enter= seen=' '
[ "/proc/$pid/ns/net" -ef /proc/self/ns/net ] || enter="nsenter -t $pid -n"

# The kernel's filter judges each packet, and tcpdump prints only its two ends. So no payload is printed or stored.
capture() { # SCHEME FILTER
  { timeout "$seconds" nice $enter tcpdump -i any -p -n -q -t -l --immediate-mode -s 128 "$2" 2>&1; echo "exit $?"; } |
    sed -n "s/.*IP6* \([^ ]*\) > \([^ ]*\): .*/flow $1 \1 \2/p; s/^exit /captured /p
      /verbose output\|data link type\|WARNING/d; s/^\(tcpdump\|nsenter\): /complaint /p" | sort -u |
    # A line at a time, so that the lines of two captures cannot tear each other.
    while read -r line; do echo "$line"; done
}
established() { # NET_FOLDER: LOCAL REMOTE INODE
  cat "$1/tcp" "$1/tcp6" 2>/dev/null | grep -E ":($ports) " |
    while read -r _ local remote state _ _ _ _ _ inode _; do [ "$state" != 01 ] || echo "$local $remote $inode"; done
}
# Reading every process's descriptors is slow on a busy host, so it is done only for sockets that are new.
owners() {
  new=
  for socket in $({ established /proc/self/net; [ -z "$enter" ] || established "/proc/$pid/net"; } |
    grep -E " [0-9A-F]+:($ports) " | tr ' ' ,); do
    case $seen in *" $socket "*) continue ;; esac
    seen="$seen$socket " new="$new|${socket##*,}"
    echo "dials $socket" | tr , ' '
  done
  [ -n "$new" ] || return 0
  ls -l /proc/[0-9]*/fd 2>/dev/null | grep -E "^/proc/|socket:\[(${new#|})\]$" | while read -r line; do
    case $line in
      /proc/*) folder=${line%/fd:} ;;
      *) inode=${line##*\[}
        echo "owner ${inode%]} ${folder#/proc/} $(base64 -w0 <"$folder/comm") $(base64 -w0 <"$folder/cgroup")" ;;
    esac
  done 2>/dev/null
}

# Our own connections have just been closed.
sleep 0.3
if [ "$seconds" != 0 ]; then
  if command -v tcpdump >/dev/null; then capture https "$4" & capture http "$5" & else echo "missing tcpdump"; fi
fi
end=$(($(date +%s) + seconds))
while owners; [ "$(date +%s)" -lt "$end" ]; do sleep 0.5; done
wait
established "/proc/$pid/net" | sed 's/^/open /'
# A wildcard listener does not tell a packet to this host from one that it sends to another member.
grep -B1 '/32 host LOCAL' "/proc/$pid/net/fib_trie" | sed -n 's/.*-- /address /p' | sort -u
sed 's/ .*//; s/..../&:/g; s/:$//; s/^/address /' "/proc/$pid/net/if_inet6" 2>/dev/null

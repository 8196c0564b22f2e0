# shellcheck shell=sh
# Prints the host's own addresses, from the kernel's tables, which need no tool.
{
  sed -n '/|--/h; /32 host LOCAL/{g;s/.*|-- /address /p;}' /proc/net/fib_trie
  sed 's/ .*//; s/..../&:/g; s/:$//; s/^/address /' /proc/net/if_inet6
} 2>/dev/null || :

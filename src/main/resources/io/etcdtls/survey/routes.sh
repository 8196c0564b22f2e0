# PEER_HOST...: runs in a container's network. Prints its gateways, and for each peer the address that the name stands
# for, the container's own address on the way there, and whether that way leads through a gateway.
{ ip route; ip -6 route; } 2>/dev/null | sed -n 's/^default via \([^ ]*\).*/gateway \1/p'
for peer; do
  case $peer in
    *:*) address=$peer ;;
    *[!0-9.]*) address=$(timeout 3 getent ahosts "$peer") && address=${address%% *} ;;
    *) address=$peer ;;
  esac
  route=$(ip route get "$address" 2>/dev/null)
  case $route in *' via '*) way=gateway ;; *) way=direct ;; esac
  case $route in *' src '*) route=${route#* src } && echo "route $peer $address ${route%%[!0-9a-fA-F:.]*} $way" ;; esac
done

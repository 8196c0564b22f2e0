# PID UID NAMED UNIT UNIT_USER HEX_PORT: prints "trusted yes" if no ordinary user can be behind the process or its port.
# A name, a command line and a unit's name in a control group can all be forged. An owner cannot.
owners=" 0 $(id -u) ${SUDO_UID-} $(id -u etcd 2>/dev/null) ${5:+$(id -u -- "$5" 2>/dev/null)} "
set_up_by_root() {
  case $owners in *" $2 "*) return ;; esac
  [ "$3" != true ] || return 0
  # Only root can give a process another root folder without a user namespace.
  [ -d "/proc/$1/root/" ] && [ ! "/proc/$1/root/" -ef / ] && [ ! "/proc/$1/root/etc" -ef /etc ] &&
    [ "/proc/$1/ns/user" -ef /proc/self/ns/user ] && return
  [ -n "$4" ] && [ "$(systemctl show -p MainPID -- "$4" 2>/dev/null)" = "MainPID=$1" ]
}
set_up_by_root "$@" || exit 0
# State 0A is "listening". The table is that of the process's network, where we dial, and it goes with the process.
[ -e "/proc/$1/net/tcp" ] || exit 0
for uid in $(sed -n "s/^ *[0-9]*: [0-9A-F]*:$6 [0-9A-F:]* 0A [^ ]* [^ ]* [^ ]* *\([0-9]*\) .*/\1/p" "/proc/$1/net/tcp" "/proc/$1/net/tcp6" 2>/dev/null); do
  case "$owners$2 " in *" $uid "*) ;; *) echo "listener $uid" && exit 0 ;; esac
done
echo "trusted yes"

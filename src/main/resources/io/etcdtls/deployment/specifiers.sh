# Prints a row for each specifier of systemd whose value only the running host can tell: its letter, and that value.
say() { [ -z "$2" ] || printf 'specifier %s %s\n' "$1" "$2"; }
{
  read -r name </proc/sys/kernel/hostname; say H "$name"; say l "${name%%.*}"
  read -r id </etc/machine-id; say m "$id"
  read -r id </proc/sys/kernel/random/boot_id; say b "$id"
  read -r release </proc/sys/kernel/osrelease; say v "$release"
  read -r machine </proc/sys/kernel/arch || machine=$(uname -m)
  case $machine in
    x86_64) say a x86-64 ;;
    i?86) say a x86 ;;
    aarch64) say a arm64 ;;
    armv*l) say a arm ;;
    ppc64le) say a ppc64-le ;;
    s390x | riscv64) say a "$machine" ;;
  esac
} 2>/dev/null
exit 0

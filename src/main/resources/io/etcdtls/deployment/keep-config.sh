# shellcheck shell=sh
# FILE SHA256 COPY: copies a process's config file, if it still has the content that was seen. It never fails.
(
  # The file may hold a secret.
  umask 077
  mkdir -p "${3%/*}"
  # A copy is named config-PID-START, and is of no use once that process has ended.
  for copy in "${3%/*}"/config-*; do
    pid=${copy##*/config-}
    [ -d "/proc/${pid%%-*}" ] || rm -f "$copy"
  done
  [ -e "$3" ] || { cat "$1" >"$3.new" && [ "$(sha256sum <"$3.new")" = "$2  -" ] && mv -f "$3.new" "$3"; }
  rm -f "$3.new"
) 2>/dev/null || :

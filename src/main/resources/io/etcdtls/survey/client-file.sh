# shellcheck shell=sh
# PID PATH: prints the certificates in a file as that process sees it, and the file's path on the host.
process=/proc/$1 path=$2
case $path in /*) ;; *) path=$(readlink "$process/cwd")/$path ;; esac
file=$process/root$path
{
  # A container's file lies on one of its mounts, which is a part of a file system that the host has mounted too.
  # shellcheck disable=SC3013 # Every sh that runs etcd's hosts has -ef.
  [ "$file" -ef "$path" ] || while read -r _ _ device root point _; do
    case $2/ in "${point%/}"/*) ;; *) continue ;; esac
    grep -F " $device " /proc/self/mountinfo | while read -r _ _ _ host_root host_point _; do
      inner=${root%/}${2#"${point%/}"}
      outside=${host_point%/}${inner#"${host_root%/}"}
      [ ! "$file" -ef "$outside" ] || echo "path $(printf %s "$outside" | base64 -w0)"
    done
  done <"$process/mountinfo"
  echo "path $(printf %s "$path" | base64 -w0)"
  if [ -f "$file" ] && [ -r "$file" ]; then
    echo "readable yes"
    # The file may hold the key too, which stays on the host.
    head -c 1000000 "$file" | sed -n '/^-----BEGIN CERTIFICATE/,/^-----END/p' | base64 -w0 | sed 's/^/pem /'
    echo
  fi
} 2>/dev/null
exit 0

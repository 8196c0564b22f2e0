# shellcheck shell=sh
# FOLDER SERVICE IMAGE IMAGE_ID COMPOSE_VERSION UNNAMED_VOLUMES SECONDS OPTION...: replaces the container of this service,
# and no other.
folder=$1 service=$2 image=$3 id=$4 version=$5 unnamed=$6 seconds=$7
shift 7
cd "$folder" || exit 1
if [ -n "$id" ] && [ "$(timeout 10 docker image inspect --format '{{.Id}}' -- "$image")" != "$id" ]; then
  echo "$image now names another image than the one that etcd runs, and a restart would start that one" >&2
  exit 1
fi
# Compose 1 names containers in its own way, so it keeps those that it made.
case $version in 1.*) order='docker-compose docker_compose' ;; *) order='docker_compose docker-compose' ;; esac
# shellcheck disable=SC2086 # The command may be two words.
for compose in $order ''; do
  [ -n "$compose" ] || { echo 'root has neither "docker compose" nor docker-compose' >&2; exit 1; }
  [ "$compose" = docker-compose ] || compose='docker compose'
  help=$(timeout 20 $compose up --help 2>/dev/null) && case $help in *--no-deps*) break ;; esac
done
# "restart" would apply no edit, and a plain "up" would leave the process alone when only a CA file has changed.
set -- "$@" up -d --no-deps --no-build --force-recreate
# Those that lack the option pull only an image that is missing.
case $help in *--pull*) set -- "$@" --pull never ;; esac
# Compose 1, known by its usage line, stops etcd and then looks for volumes with no name to hand on. That crashes on
# Docker 26 and later. Where there are none, this option skips the search and changes nothing else.
case $unnamed:$help in false:*'Usage: up '*) set -- "$@" --renew-anon-volumes ;; esac
# Up to 1.26, Compose takes "--" for a service.
case $service in -*) set -- "$@" -- ;; esac
# The output is held back, so that Compose finishes even if our connection ends.
# shellcheck disable=SC2086
said=$(timeout "$seconds" $compose "$@" "$service" 2>&1) ||
  { printf 'Compose could not start %s: %s\n' "$service" "$(printf '%s\n' "$said" | tail -n 2)" >&2; exit 1; }

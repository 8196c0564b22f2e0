# FOLDER SERVICE IMAGE IMAGE_ID COMPOSE_VERSION SECONDS OPTION...: replaces the container of this service, and no other.
folder=$1 service=$2 image=$3 id=$4 version=$5 seconds=$6
shift 6
cd "$folder" || exit 1
if [ -n "$id" ] && [ "$(timeout 10 docker image inspect --format '{{.Id}}' -- "$image")" != "$id" ]; then
  echo "$image now names another image than the one that etcd runs, and a restart would start that one" >&2
  exit 1
fi
# Compose 1 names containers in its own way, so it keeps those that it made.
case $version in 1.*) order='docker-compose docker_compose' ;; *) order='docker_compose docker-compose' ;; esac
for compose in $order ''; do
  [ -n "$compose" ] || { echo 'root has neither "docker compose" nor docker-compose' >&2; exit 1; }
  [ "$compose" = docker-compose ] || compose='docker compose'
  help=$(timeout 20 $compose up --help 2>/dev/null) && case $help in *--no-deps*) break ;; esac
done
# Those that lack the option pull only an image that is missing.
case $help in *--pull*) pull='--pull never' ;; *) pull= ;; esac
# "restart" would apply no edit, and a plain "up" would leave the process alone when only a CA file has changed.
# The output is held back, so that Compose finishes even if our connection ends.
said=$(timeout "$seconds" $compose "$@" up -d --no-deps --no-build --force-recreate $pull -- "$service" 2>&1) ||
  { printf 'Compose could not start %s: %s\n' "$service" "$(printf '%s\n' "$said" | tail -n 2)" >&2; exit 1; }

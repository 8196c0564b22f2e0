# LIMIT PATH...: prints a row for each path that exists, and for each *.conf in a folder.
limit=$1
shift
show() { # INDEX ENCODED_CHILD_NAME PATH
  real=
  [ ! -L "$3" ] || real=$(printf %s "$(readlink -f "$3")" | base64 -w0)
  if [ -d "$3" ]; then
    echo "entry $1 $2 $real folder"
  elif [ -f "$3" ] && [ -r "$3" ] && facts=$(stat -L -c '%a %u:%g %Y %s' "$3"); then
    if [ "${facts##* }" -gt "$limit" ]; then
      echo "entry $1 $2 $real large"
    else
      printf 'entry %s %s %s file %s ' "$1" "$2" "$real" "$facts"
      base64 -w0 <"$3"
      echo
    fi
  elif [ "$3" -ef /dev/null ]; then
    echo "entry $1 $2 $real null"
  elif [ -e "$3" ]; then
    echo "entry $1 $2 $real other"
  fi
}
index=0
for path; do
  show $index '' "$path"
  if [ -d "$path" ]; then
    printf 'children %s ' $index
    for child in "$path"/*; do
      if [ -e "$child" ] || [ -L "$child" ]; then printf '%s\0' "${child##*/}"; fi
    done | base64 -w0
    echo
    for child in "$path"/*.conf; do
      [ ! -e "$child" ] || show $index "$(printf %s "${child##*/}" | base64 -w0)" "$child"
    done
  fi
  index=$((index + 1))
done

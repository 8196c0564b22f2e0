# shellcheck shell=sh
# FOLDER UID:GID RECORDS CA CERTIFICATE KEY: replaces those three files with the three lines of base64 on its input.
set -e
folder=$1 owner=$2 records=$3
shift 3
mkdir -p "$records"
(umask 022 && mkdir -p "$folder")
cd "$folder"
# What the operator had put there by hand is kept, once.
if [ ! -d "$records/originals" ]; then
  mkdir -p "$records/originals.new"
  for name; do [ ! -f "$name" ] || cp -pP "./$name" "$records/originals.new/"; done
  mv -T "$records/originals.new" "$records/originals"
fi
# The application's user may own the folder, and could plant a link in it. So root writes only in a folder of its own.
rm -rf .etcdtls-new
mkdir -m 700 .etcdtls-new
trap 'rm -rf "$folder/.etcdtls-new"' EXIT
cd -P .etcdtls-new
[ "$(stat -c %u .)" = "$(id -u)" ]
for name; do
  read -r line
  printf %s "$line" | base64 -d >"./$name"
done
chmod 644 "./$1" "./$2"
chmod 600 "./$3"
chown "$owner" -- "$@"
# The note comes before the change, so that no kill can leave new files with nobody to reload them.
: >"$records/reload-due"
# Without -d, uutils' sync flushes every file system. GNU's has no -d before 8.24.
{ sync -d -- "$@" "$records" || sync -- "$@" "$records"; } 2>/dev/null || :
# One process renames all three, so a kill cannot fall between a certificate and its key for more than an instant.
mv -f -t .. -- "$@"

# FOLDER: puts an etcd binary there, from the first package source that this machine has. None of them needs root.
mkdir -p "$1" && work=$(mktemp -d "$1/install.XXXXXX") && cd "$work" || exit 1
trap 'rm -rf "$work"' EXIT
from_apt() {
  command -v apt-get >/dev/null || return 1
  mkdir -p lists/partial cache/archives/partial
  set -- -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
  apt-get "$@" update >/dev/null 2>&1
  apt-get "$@" download etcd-server && dpkg-deb -x etcd-server*.deb . && recent usr/bin/etcd
}
from_conda() {
  for tool in micromamba mamba conda; do
    if command -v $tool >/dev/null; then
      $tool create -q -y -p "$work/conda" --override-channels -c conda-forge 'etcd>=3.4' && recent conda/bin/etcd && return
    fi
  done
  return 1
}
recent() { "./$1" --version | grep -Eq 'Version: 3\.[4-9]' && cp "$1" etcd; }
from_apt || from_conda || { echo "neither apt nor conda-forge has one" >&2; exit 1; }
mv etcd ../etcd

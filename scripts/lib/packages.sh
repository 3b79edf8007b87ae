# shellcheck shell=bash
# Installs what the other scripts need, beyond the compilers that the README names. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads and results that outlive a checkout.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/dassie
# Lets checkouts in different places share compiled objects.
export CCACHE_BASEDIR=$root

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  need_packages ninja-build ccache mold pkgconf protobuf-compiler \
    libboost1.81-dev libboost-json1.81-dev librocksdb-dev libprotobuf-dev libspdlog-dev \
    libfmt-dev libisal-dev libbz2-dev libzstd-dev liblz4-dev libsnappy-dev libssl-dev \
    libpugixml-dev libcli11-dev libre2-dev libboost-url1.81-dev zlib1g-dev
}

need_test_packages() {
  need_build_packages
  need_packages libgtest-dev libgmock-dev libfuse3-dev fuse3 bzip2 unzip zip zstd
  need_packages iproute2 util-linux curl
}

# need_python_packages NAME REQUIREMENT... installs into the environment "$cache/NAME".
need_python_packages() {
  local environment=$cache/$1
  shift
  [[ $(cat "$environment/requirements" 2>/dev/null) == "$*" ]] && return 0
  python3 -m venv --clear "$environment"
  "$environment/bin/pip" install --quiet "$@" >&2
  echo "$*" >"$environment/requirements"
}

# need_node_packages NAME PACKAGE... installs into "$cache/NAME/node_modules".
need_node_packages() {
  local folder=$cache/$1
  shift
  [[ $(cat "$folder/requirements" 2>/dev/null) == "$*" ]] && return 0
  mkdir -p "$folder"
  npm install --prefix "$folder" --silent --no-audit --no-fund --ignore-scripts "$@" >&2
  echo "$*" >"$folder/requirements"
}

# build TARGET... builds into "$root/build", or with the CMake preset that "$preset" names.
build() {
  (cd "$root" && cmake --preset "${preset:-default}" "${build_options[@]}" >/dev/null &&
    cmake --build --preset "${preset:-default}" --parallel "$(nproc)" --target "$@") >&2
}

build_with_tests() {
  local build_options=(-DDASSIE_TESTS=ON)
  build "$@"
}

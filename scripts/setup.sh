# shellcheck shell=bash
# Shared by the other scripts. Everything here prints to standard error.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)
venv=$root/build/venv

say() { echo "qtab: $*" >&2; }

# Installs the Debian packages that are missing, or says which they are if it cannot.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local installed missing=() package as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo -n)
    if ! sudo -n true 2>/dev/null; then
      say "some packages are missing. CMake will try to download the libraries; or run"
      say "  sudo apt-get install ${missing[*]}"
      return 0
    fi
  fi
  say "installing Debian packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
    say "that failed. CMake will try to download the libraries"
}

install_build_packages() {
  install_packages g++ cmake make libhwy-dev libcli11-dev libfmt-dev nlohmann-json3-dev \
    libtomlplusplus-dev
  for tool in cmake c++; do
    command -v $tool >/dev/null ||
      { say "install CMake 3.25 or later and a C++20 compiler (GCC 12, Clang 14)"; exit 1; }
  done
}

install_test_packages() {
  install_build_packages
  install_packages git clang libclang-rt-dev libgtest-dev libgmock-dev librapidcheck-dev \
    python3 python3-venv python3-dev "$@"
}

# Configures a preset, unless that has been done.
configure() {
  [ -f "$root/build/$1/cmake_install.cmake" ] || cmake -S "$root" --preset "$1"
}

# Builds a preset, or the targets that follow its name, and shows the output only if it fails.
build() {
  local log
  log=$({ configure "$1" &&
    cmake --build "$root/build/$1" -j "$jobs" ${2:+--target "${@:2}"}; } 2>&1) ||
    { echo "$log" >&2; say "the build failed"; exit 1; }
}

# The Python tools that the tests and the linters need, in a virtual environment of their own.
make_venv() {
  cmp -s "$root/tests/requirements.txt" "$venv/requirements.txt" && return 0
  say "installing Python packages into build/venv"
  python3 -m venv "$venv"
  "$venv/bin/pip" install -q --no-compile -r "$root/tests/requirements.txt" >&2
  cp "$root/tests/requirements.txt" "$venv/requirements.txt"
}

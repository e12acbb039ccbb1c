# shellcheck shell=bash
# Sourced by the other scripts. Each `need_*` installs what is missing, or prints the command that would.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${WIDEBERTH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wideberth}
target=${CARGO_TARGET_DIR:-$root/target}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
export target version

step() { printf '\n== %s\n' "$*" >&2; }

give_up() {
  printf '%s\nRun this, then try again:\n  %s\n' "$1" "$2" >&2
  exit 2
}

need_rust() {
  command -v cargo >/dev/null || PATH="$HOME/.cargo/bin:$PATH"
  command -v cargo >/dev/null ||
    give_up "Rust is not installed." "curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y"
  command -v cc >/dev/null || need_packages build-essential
}

need_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Going on as if it had what Debian calls: ${missing[*]}" >&2
    return 0
  fi
  [ "$(id -u)" = 0 ] || as_root=(sudo -n)
  step "installing ${missing[*]}"
  { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
  } >/dev/null || give_up "Some packages are missing." "sudo apt-get install -y ${missing[*]}"
}

# need_venv NAME: a Python environment in $cache/NAME with the packages of scripts/requirements/NAME.txt.
need_venv() {
  local wanted="$root/scripts/requirements/$1.txt" venv="$cache/$1"
  cmp -s "$wanted" "$venv/installed.txt" && return 0
  step "installing the Python packages for $1"
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  python3 -m venv --clear "$venv"
  PYTHONPATH='' "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$wanted"
  cp "$wanted" "$venv/installed.txt"
}

# Narrows r2r's code generation to the sourced types that the node needs.
select_messages() {
  CMAKE_IDL_PACKAGES=$(python3 "$root/crates/wideberth-ros/select_messages.py" "$target/messages")
  export CMAKE_IDL_PACKAGES
}

# need_ros [PACKAGE...]: the sourced ROS 2, or else a small Jazzy of our own, with these interface packages.
need_ros() {
  need_packages cmake g++ make clang libclang-dev
  if [ -z "${ROS_DISTRO:-}" ]; then
    if [ ! -f "$cache/jazzy/env.sh" ]; then
      PYTHON=$(for python in python3 python3.11; do
        "$python" -c 'import sys; assert sys.version_info[:2] == (3, 11); print(sys.executable)' 2>/dev/null && break
      done) || give_up "No ROS 2 is sourced, and the stand-in for it needs Python 3.11." \
        "source /opt/ros/jazzy/setup.bash    # or install Python 3.11 with its headers"
      [ "$(dirname "$PYTHON")" != /usr/bin ] || need_packages python3.11-dev python3.11-venv
      step "installing a small ROS 2 Jazzy in $cache"
      PYTHON=$PYTHON "$root/scripts/ros/local-jazzy" "$cache/jazzy"
    fi
    # shellcheck source=/dev/null
    . "$cache/jazzy/env.sh"
  fi
  local package
  for package in "$@"; do
    python3 -c "import $package.msg" 2>/dev/null && continue
    "$root/scripts/ros/build-interfaces" "$root/scripts/ros/interfaces/$package" "$cache/interfaces/$ROS_DISTRO/$package"
    # shellcheck source=/dev/null
    . "$cache/interfaces/$ROS_DISTRO/$package/env.sh"
  done
  select_messages
  export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST PYTHONDONTWRITEBYTECODE=1
  [ "$ROS_DISTRO" != humble ] || export ROS_LOCALHOST_ONLY=1
}

# With every interface package that the node can use.
need_all_of_ros() { need_ros tf2_msgs map_msgs bond geographic_msgs nav2_msgs opennav_coverage_msgs; }

# The compiler and the emulator for 64-bit ARM.
need_cross_tools() {
  need_packages build-essential gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
}

# Puts the oldest Rust that the project names first on the path, for x86-64 and for 64-bit ARM.
need_oldest_rust() {
  local oldest prefix
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  prefix="$cache/rust-$oldest"
  local by_rustup=(rustup toolchain install "$oldest" --profile minimal --target aarch64-unknown-linux-gnu)
  if [ ! -x "$prefix/bin/cargo" ]; then
    step "installing Rust $oldest"
    if timeout 600 "${by_rustup[@]}" >/dev/null 2>&1; then
      prefix=$(rustup run "$oldest" rustc --print sysroot)
    else
      micromamba create -q -y --no-deps -p "$prefix" -c conda-forge "rust=$oldest" "rust-std-"{x86_64,aarch64}"-unknown-linux-gnu=$oldest" >/dev/null ||
        give_up "Rust $oldest is missing." "${by_rustup[*]}"
    fi
  fi
  export PATH="$prefix/bin:$PATH" CARGO_TARGET_DIR="$target/oldest"
}

# Rust ships no `core` for AVR, so Cargo builds it from the source of this very compiler.
need_rust_source() {
  [ -d "$(rustc --print sysroot)/lib/rustlib/src/rust/library" ] && return 0
  local version source
  version=$(rustc --version | cut -d' ' -f2)
  source="$cache/rust-src-$version"
  if [ ! -d "$source/lib/rustlib/src/rust/library" ]; then
    step "installing the source of Rust's core library"
    timeout 120 rustup component add rust-src >/dev/null 2>&1 && return 0
    micromamba create -q -y -p "$source" -c conda-forge "rust-src=$version" >/dev/null ||
      give_up "The source of Rust's core library is missing." "rustup component add rust-src"
  fi
  export __CARGO_TESTS_ONLY_SRC_ROOT="$source/lib/rustlib/src/rust/library"
}

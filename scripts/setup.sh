#!/usr/bin/env bash
# Sourced by the other scripts, in the top folder: gets the dependencies and builds into build/.

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing, and removes none.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    # Later releases add t64 to the names of some libraries.
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" "${package}t64" 2>/dev/null) == *ii* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! sudo true; then
      fail "Installing them needs root. Ask for: apt-get install ${missing[*]}" "Or do without root: $conda_remedy"
    fi
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" </dev/null ||
    fail "Without removing a package, apt-get could not install: ${missing[*]}" "Install them by hand, or do without: $conda_remedy"
}

conda_remedy="conda env create -f environment.yml && conda activate colltool"

# Conda activates its base environment in every shell, so that one counts only if it has an MPI.
uses_conda() {
  [[ -n ${CONDA_PREFIX:-} && (${CONDA_DEFAULT_ENV:-} != base || -e $CONDA_PREFIX/include/mpi.h) ]]
}

check_conda_environment() {
  local file missing=()
  for file in bin/cmake bin/ninja bin/pkg-config include/{mpi.h,hwloc.h,boost/dll,CLI,fmt,hwy,yaml-cpp,nlohmann,doctest}; do
    [[ -e $CONDA_PREFIX/$file ]] || missing+=("$file")
  done
  ((${#missing[@]} == 0)) || fail "The active environment $CONDA_PREFIX lacks: ${missing[*]}" \
    "Add them with 'conda env update -f environment.yml -p \"\$CONDA_PREFIX\"', or deactivate it to use Debian's packages."
  echo "Using the environment $CONDA_PREFIX"
}

# With its headers: a wrapper may be installed without them.
has_mpi() {
  local wrapper
  for wrapper in mpicc mpicc.mpich mpicc.openmpi; do
    "$wrapper" -E -x c - <<<"#include <mpi.h>" >/dev/null 2>&1 && return
  done
  return 1
}

get_dependencies() {
  local packages
  if uses_conda; then
    check_conda_environment
  elif command -v apt-get >/dev/null; then
    # The list has neither hwloc nor hwloc-nox: they exclude each other, and mpich takes either.
    mapfile -t packages <scripts/packages.txt
    # A second MPI would change the user's mpicc.
    if has_mpi; then mapfile -t packages < <(grep -v mpich scripts/packages.txt); fi
    install_packages "${packages[@]}"
  else
    echo "No apt-get here, so the libraries of scripts/packages.txt must be present. To get them all: $conda_remedy"
  fi
}

# Arguments go to CMake.
build_release() {
  local origin=system options=()
  if uses_conda; then
    origin=$CONDA_PREFIX
    options=("-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
  fi
  # CMake would keep the compiler and libraries of an earlier environment.
  if [[ -f build/dependencies-from && $(<build/dependencies-from) != "$origin" ]]; then
    rm -rf build/CMakeCache.txt build/CMakeFiles
  fi
  mkdir -p build
  echo "$origin" >build/dependencies-from
  # A folder that was configured by hand keeps its generator.
  [[ -f build/CMakeCache.txt ]] || options+=(-G Ninja)
  cmake -S . -B build -DCMAKE_BUILD_TYPE=Release --log-level=WARNING "${options[@]}" "$@"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

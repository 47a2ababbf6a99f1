# Sourced by the other scripts: builds pg_minima, and runs it in a PostgreSQL cluster that lives in a temporary folder.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export BUILD=${BUILD:-build/dev}
export PG_CONFIG=${PG_CONFIG:-pg_config}
# One that has NumPy, SciPy, Pillow and psycopg.
PYTHON=${PYTHON:-/usr/bin/python3}

release_version() { sed -n "s/^default_version = '\(.*\)'/\1/p" pg_minima.control; }

# Runs a command, and prints how long it took.
stage() {
  local start=$SECONDS
  "$@"
  echo "== $*: $((SECONDS - start)) s"
}

# Compiles kernels for this machine's first card alone. Arguments go to CMake.
build() {
  local arch log=$BUILD/build.log
  arch=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]*\)\.\([0-9]\)$/\1\2/p') || true
  echo "Building in $BUILD ..." >&2
  mkdir -p "$BUILD"
  make -j"$(nproc)" CMAKE_FLAGS="-DMINIMA_CUDA_ARCHS=${arch:-90} $* ${CMAKE_FLAGS:-}" >"$log" 2>&1 || {
    tail -n 60 "$log" >&2
    return 1
  }
}

# Arguments are further packages.
# shellcheck disable=SC2120 # most callers give none
install_test_deps() {
  scripts/install-deps libbenchmark-dev libchromaprint-tools libgtest-dev librapidcheck-dev python3-h5py python3-pil python3-psycopg python3-scipy \
    drascula-music git sox "$@"
  # Where PostgreSQL is the distribution's: PL/Proxy, to test the upgrade from the releases that used it, and pgRouting. That is
  # a peer, and brings PostGIS, which the tutorial on routes needs.
  [[ $("$PG_CONFIG" --bindir) =~ ^/usr/lib/postgresql/([0-9]+)/ ]] || return 0
  scripts/install-deps "postgresql-${BASH_REMATCH[1]}"-{plproxy,pgrouting}
}

build_with_tests() {
  install_test_deps
  build -DMINIMA_TESTS=ON
}

# For programs that are built only on request.
build_target() {
  build_with_tests
  cmake --build "$BUILD" -j"$(nproc)" --target "$@" >/dev/null
}

# PostgreSQL refuses to run as root.
as_server() {
  if [ "$(id -u)" = 0 ]; then
    (cd / && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env HOME="$cluster" "$@")
  else
    "$@"
  fi
}

# Installs pg_minima into a private copy of the PostgreSQL installation. The server finds its files relative to its
# executable, so that is copied and the rest is linked.
stage_installation() {
  local root=$cluster/root sharedir file
  make install DESTDIR="$root" >>"$BUILD/build.log"
  mkdir -p "$root$bindir"
  cp "$bindir"/{postgres,initdb,pg_ctl,pg_config} "$root$bindir"
  sharedir=$("$PG_CONFIG" --sharedir)
  for file in "$sharedir"/* "$sharedir"/extension/* "$("$PG_CONFIG" --pkglibdir)"/*; do
    [ -e "$root$file" ] || ln -s "$file" "$root$file"
  done
  chmod -R go+rX "$root"
  # conda's PostgreSQL looks in its own folders wherever its executable is.
  cmp -s pg_minima.so "$("$root$bindir/pg_config" --pkglibdir 2>/dev/null)/pg_minima.so" || {
    echo "This PostgreSQL cannot run from a copy. First install this build into it: make install BUILD=$BUILD" >&2
    return 1
  }
}

# Starts the cluster, which listens only on a socket in its own folder, and points libpq's variables at it and at
# nothing else. It is removed when the script exits. Arguments are a command that changes the installation before the start.
# shellcheck disable=SC2120 # most callers give none
start_cluster() {
  bindir=$("$PG_CONFIG" --bindir)
  cluster=$(mktemp -d "${TMPDIR:-/tmp}/pg_minima.XXXXXX")
  trap stop_cluster EXIT
  stage_installation
  "$@"
  [ "$(id -u)" != 0 ] || chown nobody "$cluster"

  local variable
  for variable in $(compgen -e PG); do [ "$variable" = PG_CONFIG ] || unset "$variable"; done
  as_server "$cluster/root$bindir/initdb" --pgdata="$cluster/data" --username=postgres --auth=trust --encoding=UTF8 \
    --no-locale --no-sync >/dev/null
  cat >>"$cluster/data/postgresql.conf" <<CONF
listen_addresses = ''
unix_socket_directories = '$cluster'
fsync = off
max_connections = 200
CONF
  as_server "$cluster/root$bindir/pg_ctl" --pgdata="$cluster/data" --log="$cluster/log" --silent start || {
    cat "$cluster/log" >&2
    return 1
  }
  export PGHOST=$cluster PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PATH=$bindir:$PATH
  export MINIMA_TEST_CLUSTER="host='$cluster' port=5432 user=postgres dbname=postgres"
}

stop_cluster() {
  if [ -e "$cluster/data/postmaster.pid" ]; then
    as_server "$cluster/root$bindir/pg_ctl" --pgdata="$cluster/data" --mode=fast --silent stop
  fi
  rm -rf "$cluster"
}

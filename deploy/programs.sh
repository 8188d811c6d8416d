# Sourced by ./run: puts Postgres and Redis on the PATH, installing what is missing.
# They live outside the checkout, because Postgres refuses root and so must be readable by others.
if [ "$(id -u)" = 0 ]; then programs=/var/cache/repovet-programs; else programs=${XDG_CACHE_HOME:-$HOME/.cache}/repovet-programs; fi

has() {
    for folder in /usr/lib/postgresql/*/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin; do
        case ":$PATH:" in *":$folder:"*) ;; *) [ ! -d "$folder" ] || PATH=$PATH:$folder ;; esac
    done
    command -v "$1" >/dev/null
}

from_conda_forge() {
    for conda in micromamba mamba conda; do
        if has $conda; then
            $conda create --quiet --yes --prefix "$programs/$1" --override-channels --channel conda-forge "$1" >&2
            return
        fi
    done
    return 1
}

from_system() {
    if has brew; then
        brew install "$2" >&2
    elif has apt-get; then
        sudo=$([ "$(id -u)" = 0 ] || echo "sudo -n")
        $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "$1" >/dev/null
    else
        return 1
    fi
}

# provide PROGRAM PACKAGE HOMEBREW_FORMULA
provide() {
    PATH=$PATH:$programs/$2/bin
    has "$1" || from_conda_forge "$2" || from_system "$2" "$3" || true
    has "$1" || echo "run: $1 is missing. Install $2, or micromamba." >&2
}

provide initdb postgresql postgresql@17
provide redis-server redis-server redis
export PATH

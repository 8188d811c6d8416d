# Sourced by ./run test: puts Postgres, Redis, Gitea and Chromium on the PATH, installing what is missing.
. deploy/programs.sh
provide gitea gitea gitea
has chromium || from_system chromium chromium || echo "run: the browser tests cannot run. Install Chromium." >&2

# Start with `deploy/compose up -d --build`, which generates the passwords. See docs/operations.md.
name: repovet

x-repovet: &repovet
  image: repovet:local
  pull_policy: never
  restart: unless-stopped
  # Tokens, keys and any other setting.
  env_file: [{path: .env, required: false}]
  environment:
    REPOVET_DATABASE_URL: postgresql://repovet:${POSTGRES_PASSWORD:?start with deploy/compose}@postgres:5432/repovet
    REPOVET_BROKER_URL: redis://:${REDIS_PASSWORD:?start with deploy/compose}@redis:6379/0
    REPOVET_WEB_TOKEN: ${REPOVET_WEB_TOKEN:?start with deploy/compose}
  read_only: true
  tmpfs: [/tmp]
  # Each container's own clone cache. Nothing in it needs keeping.
  volumes: [/data]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *repovet
  stop_grace_period: 2m
  healthcheck:
    test: [CMD, repovet, doctor, --worker]
    interval: 1m
    timeout: 30s
    start_period: 1m

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: repovet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?start with deploy/compose}
    volumes: ["ledger:/var/lib/postgresql/data"]
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, which the server does not offer while it is first set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, repovet]
      interval: 5s
      start_period: 1m

  # No volume: the ledger can rebuild all that Redis holds.
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?start with deploy/compose}
    # On standard input, because anyone can read a process's arguments.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass $$REDISCLI_AUTH
        save ""
        END
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *repovet
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate, --schema-only]  # the workers wait for it
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  collect: {<<: *worker, command: [worker, --queues, "collect,tools"]}
  recon: {<<: *worker, command: [worker, --queues, recon]}
  review: {<<: *worker, command: [worker, --queues, review]}
  health: {<<: *worker, command: [worker, --queues, health]}
  risk: {<<: *worker, command: [worker, --queues, risk]}
  render: {<<: *worker, command: [worker, --queues, render]}
  agents: {<<: *worker, command: [worker, --queues, agents]}

  dashboard:
    <<: *repovet
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -Ic, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 1m

  flower:
    <<: *repovet
    command: [flower, --host, 0.0.0.0, --port, "5555"]
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      test: [CMD, python, -Ic, "import urllib.request as web; web.urlopen('http://127.0.0.1:5555/healthcheck')"]
      interval: 15s
      start_period: 1m

volumes:
  ledger:

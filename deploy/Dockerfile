# From the top of the checkout: docker build -f deploy/Dockerfile -t repovet .
FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /app \
 && python -m pip --python /app/bin/python install --no-cache-dir --constraint requirements.lock .

FROM python:3.12-slim-bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends git ca-certificates tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 repovet \
 && useradd --uid 10001 --gid 10001 --create-home --home-dir /data repovet
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH REPOVET_HOME=/data/repovet REPOVET_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
# tini reaps the processes that a killed git leaves behind.
ENTRYPOINT ["tini", "--", "repovet"]
CMD ["worker"]

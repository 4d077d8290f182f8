# Put the variables in a .env file beside this one. docs/operators.md says how.
x-synthweb: &synthweb
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes: ["files:/data"]
  env_file: .env
  environment:
    SYNTHWEB_URL: ${SYNTHWEB_URL:?Give the https address of your TLS proxy}
    SYNTHWEB_SECRET_KEY: ${SYNTHWEB_SECRET_KEY:?Generate one with openssl rand -hex 32}
    SYNTHWEB_ENCRYPTION_KEYS: ${SYNTHWEB_ENCRYPTION_KEYS:?Generate one with openssl rand -hex 32}
    DATABASE_URL: postgres://synthweb:${POSTGRES_PASSWORD:?Generate one with openssl rand -hex 32}@postgres:5432/synthweb
    REDIS_URL: redis://:${REDIS_PASSWORD:?Generate one with openssl rand -hex 32}@redis:6379/0

services:
  web:
    <<: *synthweb
    command: [synthweb, serve, --host=0.0.0.0, --port=8000, --workers=0]
    # Only the TLS proxy on this host can reach it.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      retries: 6
      start_period: 60s

  worker:
    <<: *synthweb
    command: [synthweb, worker, --alive-file=/tmp/alive]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]
      interval: 20s
      start_period: 60s

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: synthweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=synthweb]
      interval: 5s
      retries: 12

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    # It keeps nothing: the database says what there is to do, and lost messages are sent again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 12

volumes:
  files:
  database:

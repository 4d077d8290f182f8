FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml requirements.txt README.md ./
COPY synthweb synthweb
COPY jobs jobs
COPY templates templates
COPY static static
# As constraints, the lock pins what the product needs and brings none of the tools for its tests.
RUN python -m venv /opt/synthweb \
 && /opt/synthweb/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home synthweb \
 && install -d -o synthweb -g synthweb -m 700 /data
COPY --from=build /opt/synthweb /opt/synthweb
ENV PATH=/opt/synthweb/bin:$PATH SYNTHWEB_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["synthweb", "serve", "--host=0.0.0.0"]

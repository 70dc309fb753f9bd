# From the top of the repository: docker build -f deploy/Dockerfile -t chatsieve .
# To read pictures too, add: --build-arg PICTURES=1
FROM python:3.13.5-slim-bookworm AS build
ARG PICTURES
WORKDIR /source
COPY pyproject.toml README.md hatch_build.py deploy/constraints.txt ./
COPY translations translations
COPY bot bot
COPY model model
RUN python -m venv /opt/chatsieve \
    && /opt/chatsieve/bin/pip install --no-cache-dir -c constraints.txt ".[web${PICTURES:+,pictures}]"

FROM python:3.13.5-slim-bookworm
ARG PICTURES
RUN if [ -n "$PICTURES" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends tesseract-ocr-rus tesseract-ocr-eng \
        && rm -rf /var/lib/apt/lists/*; \
    fi
RUN useradd --uid 10001 --no-create-home chatsieve && install -d -m 700 -o chatsieve /data
COPY --from=build /opt/chatsieve /opt/chatsieve
ENV PATH=/opt/chatsieve/bin:$PATH CHATSIEVE_DB=/data/chatsieve.db CHATSIEVE_PORT=8080 \
    SQLITE_TMPDIR=/data
USER 10001
WORKDIR /data
VOLUME /data
# The empty ProxyHandler keeps the check off any proxy in the environment.
HEALTHCHECK --interval=60s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as u; u.build_opener(u.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"CHATSIEVE_PORT\"]}/healthz')"]
ENTRYPOINT ["chatsieve"]
CMD ["run"]

# The service, its scheduler and its crawls, with Chromium for pages that need JavaScript and
# Tesseract for scanned PDFs.
FROM python:3.13-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/sitesearch \
    && /opt/sitesearch/bin/pip install --no-cache-dir -c /source/requirements.txt '/source[postgres]'

FROM python:3.13-slim-trixie
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium tesseract-ocr tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data sitesearch \
    && install --directory --owner sitesearch --group sitesearch --mode 700 /data
COPY --from=build /opt/sitesearch /opt/sitesearch

ENV PATH=/opt/sitesearch/bin:$PATH \
    SITESEARCH_DATA_DIR=/data \
    SITESEARCH_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s --timeout=15s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]

# tini passes signals on, and clears away the processes that crawls and the browser leave.
ENTRYPOINT ["tini", "--", "sitesearch"]
CMD ["serve", "--host", "0.0.0.0"]

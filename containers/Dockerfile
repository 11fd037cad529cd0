# The image of one tool, or of the whole suite. containers/build.py lays out the context, and runs this for each.
# Layers go from the most shared to the least, so that images store their common libraries once.
ARG BASE_IMAGE=docker.io/library/python:3.12-slim

FROM ${BASE_IMAGE} AS tables
COPY tables/ /opt/evocast/lib/
RUN python3 -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/evocast/lib >/dev/null || true

FROM tables AS libraries
ARG LIBRARIES
COPY ${LIBRARIES}/ /opt/evocast/more/
RUN python3 -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/evocast/more >/dev/null || true

FROM libraries AS application
COPY evocast/ /opt/evocast/app/
COPY --chmod=755 launcher /usr/local/bin/evocast
# numba's cache holds each source file's time, which an image keeps only to the second.
RUN find /opt/evocast/app -name '*.py' -exec touch -d 2020-01-01 {} + \
    && python3 -m compileall -q --invalidation-mode unchecked-hash /opt/evocast/app

FROM application
ARG TITLE
ARG TOOLS
LABEL org.opencontainers.image.title=${TITLE} org.opencontainers.image.licenses=MIT
# Running the tools' examples proves that their libraries are all here, and compiles their kernels.
RUN NUMBA_CACHE_DIR=/opt/evocast/caches/numba MPLCONFIGDIR=/opt/evocast/caches/matplotlib \
    NUMBA_CPU_NAME=generic PYTHONPATH=/opt/evocast/app:/opt/evocast/lib:/opt/evocast/more \
    python3 -m evocast.toolkit.examples ${TOOLS} \
    && mkdir -p /opt/evocast/caches && chmod -R a+rX /opt/evocast/caches

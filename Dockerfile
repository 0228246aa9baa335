# Builds on amd64 and arm64. It runs as any user: give it the one who owns the brain.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client python3-venv tzdata \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/lucid/bin:/usr/bin:/bin HF_HOME=/opt/lucid/models LANG=C.UTF-8
COPY . /src
RUN python3 -m venv /opt/lucid \
    && pip install --no-cache-dir "/src[all]" \
    && lucid model fetch \
    && chmod -R a+rX /opt/lucid \
    && rm -rf /src \
    && mkdir -m 1777 /brain

# Unless /key is mounted, no key can be made: one in the container's home would be lost with it.
ENV HOME=/tmp LUCID_BRAIN=/brain LUCID_KEY=/key/key.txt
USER 1000:1000
VOLUME /brain
ENTRYPOINT ["lucid"]
CMD ["watch"]

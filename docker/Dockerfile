FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/tagrank && /opt/tagrank/bin/pip install --no-cache-dir "/source[serve,images]"

FROM python:3.11-slim
# LightGBM, which `tagrank train` uses, needs OpenMP, and its wheel does not include it.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/tagrank /opt/tagrank
RUN useradd --create-home --uid 10001 tagrank
USER 10001
# Numba cannot keep its compiled code beside the package, which belongs to root.
ENV PATH=/opt/tagrank/bin:$PATH NUMBA_CACHE_DIR=/home/tagrank/.cache/numba
WORKDIR /home/tagrank
EXPOSE 8000
ENTRYPOINT ["tagrank"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

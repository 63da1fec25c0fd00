# For a GPU Space or any NVIDIA host:
#   docker build -t quartet .
#   docker run --gpus all --ipc host -p 7860:7860 -v quartet:/home/user/stored quartet
# CUDA comes with PyTorch's packages. The full image is for its C compiler, which Triton calls.
FROM python:3.12-bookworm

RUN useradd --create-home --uid 1000 user
USER user
WORKDIR /home/user/app

COPY --chown=user requirements.txt ./
RUN python -m venv /home/user/venv && /home/user/venv/bin/pip install --no-cache-dir uv
RUN /home/user/venv/bin/uv pip install --no-cache --compile-bytecode --python /home/user/venv -r requirements.txt

COPY --chown=user . ./
RUN mkdir /home/user/stored
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    HF_HOME=/home/user/stored/huggingface \
    QUARTET_CACHE_DIR=/home/user/stored/converted \
    QUARTET_DATA_DIR=/home/user/stored/data \
    QUARTET_HOST=0.0.0.0

EXPOSE 7860
CMD ["/home/user/venv/bin/python", "app.py"]

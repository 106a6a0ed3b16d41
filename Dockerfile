# For a Hugging Face Space or any other host of containers. See docs/hosting.md.
FROM python:3.13-slim

COPY . /tmp/manifold-lab
RUN pip install --no-cache-dir /tmp/manifold-lab

# A Space runs as user 1000, and is reached on port 7860.
RUN useradd --create-home --uid 1000 lab
USER lab
WORKDIR /home/lab
EXPOSE 7860

# A Space is shown in another site's frame, where browsers drop Streamlit's cookie for uploads.
# The app refuses requests from other sites' pages without it.
ENV STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION=false
CMD ["manifold-lab", "--host", "0.0.0.0", "--port", "7860", "--no-browser"]

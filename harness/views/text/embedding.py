"""Pictures and videos inside HTML, so that a page or a cell needs no other file."""

from base64 import b64encode
from html import escape


def data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def image_html(content: bytes, about: str, kind: str = "image/png") -> str:
    return f'<img alt="{escape(about)}" src="{data_url(content, kind)}">'


def video_html(mp4: bytes) -> str:
    source = data_url(mp4, "video/mp4")
    behaviour = "controls autoplay loop muted playsinline"
    return f'<video {behaviour} style="max-width: 100%" src="{source}"></video>'

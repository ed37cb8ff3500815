import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from edge.errors import UserError
from edge.files import sha256_of
from edge.models.stock import STOCK, Download, fetch
from tests.models.builders import stock_tiny
from tests.support import shared

WEIGHTS = b"weights" * 1000
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()


class Release(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/gone" else 200)
        self.end_headers()
        self.wfile.write(WEIGHTS if self.path == "/whole" else WEIGHTS[:-1])


@pytest.fixture
def release():
    server = HTTPServer(("127.0.0.1", 0), Release)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


def test_a_download_is_kept_and_checked_again_at_each_use(release, tmp_path):
    path = fetch(Download(f"{release}/whole", SHA256), tmp_path)
    assert path.read_bytes() == WEIGHTS
    path.write_bytes(b"something else")
    with pytest.raises(UserError, match="not the makers' file"):
        fetch(Download(f"{release}/whole", SHA256), tmp_path)


@pytest.mark.parametrize(("name", "cause"), [("cut", "SHA-256"), ("gone", "404.*yourself")])
def test_a_bad_download_leaves_nothing(release, tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        fetch(Download(f"{release}/{name}", SHA256), tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_checksums_are_those_of_the_makers_files():
    assert [download.sha256 for download in STOCK["yolov4-tiny"]] == [
        sha256_of(path) for path in stock_tiny()
    ]
    assert STOCK["yolov4"][0].sha256 == sha256_of(shared("data/darknet/yolov4.cfg"))

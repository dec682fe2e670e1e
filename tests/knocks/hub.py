"""As much of the Hugging Face Hub as loading a model needs, on a loopback port."""

import hashlib
import json
import re
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "c0ffee" + "0" * 34
FILE = re.compile(r"/(?P<name>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<rest>.+)")
API = re.compile(
    r"/api/models/(?P<name>[^/]+/[^/]+)(/(?P<verb>\w+)/(?P<revision>[^/]+)(?P<rest>.*))?"
)


class Hub:
    """Until it is `serving`, its port refuses connections."""

    def __init__(self):
        self.reserved = socket.socket()
        self.reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self.reserved.bind(("127.0.0.1", 0))
        self.address = "http://{}:{}".format(*self.reserved.getsockname())

    @contextmanager
    def serving(self, models, down=False, main=COMMIT):
        """`models` maps a name to its folder, or to None if it is gated. Yields the requests."""
        with _Server(self.reserved.getsockname(), _Handler) as server:
            server.models, server.down, server.requests = models, down, []
            server.main = main
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield server.requests
            finally:
                server.shutdown()


class _Server(ThreadingHTTPServer):
    allow_reuse_port = True


class _Handler(BaseHTTPRequestHandler):
    commit = COMMIT

    def do_GET(self):
        path, models = urlsplit(self.path).path, self.server.models
        found = API.fullmatch(path) or FILE.fullmatch(path)
        if found or "kernel" in path:
            self.server.requests.append(path)
        if self.server.down:
            return self._answer(503)
        if not found or found["name"] not in models:
            return self._answer(401, "RepoNotFound")
        if not (folder := models[found["name"]]):
            return self._answer(401, "GatedRepo")
        if found["revision"] not in (None, "main", COMMIT, self.server.main):
            return self._answer(404, "RevisionNotFound")
        self.commit = COMMIT if found["revision"] == COMMIT else self.server.main
        if found.re is FILE and (folder / found["rest"]).is_file():
            return self._answer(200, body=(folder / found["rest"]).read_bytes())
        if found["rest"]:
            return self._answer(404, "EntryNotFound")
        files = [{"type": "file", "path": p.name, "size": 1, "oid": ""} for p in folder.iterdir()]
        about = files if found["verb"] == "tree" else {"id": found["name"], "sha": self.commit}
        return self._answer(200, body=json.dumps(about).encode())

    do_HEAD = do_GET

    def _answer(self, status, error="", body=b""):
        self.send_response(status)
        self.send_header("X-Error-Code", error)
        self.send_header("X-Repo-Commit", self.commit)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

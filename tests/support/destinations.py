"""A webhook and a mail server on loopback."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

SECRET = "token-of-the-test-hook"


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tries += 1
        if self.server.status == 200:
            self.server.heard.append(body)
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


class _Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"RCPT"):
                self.server.recipients.append(line.decode().partition(":")[2].strip("<>\r\n"))
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.heard.append(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(b"250 ok\r\n")


@contextmanager
def _serving(server, url):
    server.url, server.heard = url.format(port=server.server_address[1]), []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def webhook():
    """`heard` lists the bodies that it took. It takes none while `status` is not 200."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Hook)
    server.status, server.tries = 200, 0
    return _serving(server, f"json://127.0.0.1:{{port}}/{SECRET}")


def mailbox():
    server = ThreadingTCPServer(("127.0.0.1", 0), _Mail)
    server.recipients = []
    return _serving(server, "mailto://127.0.0.1:{port}?from=repovet@example.org&to=team@example.org")

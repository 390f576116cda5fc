"""A real mail server and a real webhook receiver on loopback."""

import email
import email.policy
import re
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller


def code_in(text):
    return re.search(r"\d{6}", text)[0]


class Mailbox(list):
    port = None

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def code(self):
        return code_in(self[-1].get_content()) if self else None


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        mailbox.port = probe.getsockname()[1]
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.received, server.status, server.url = [], 204, f"http://127.0.0.1:{server.server_port}/sms"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()

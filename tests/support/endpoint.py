"""A scripted model behind a real OpenAI-compatible endpoint on loopback."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A reply that is not a completion."""

    status: int = 200
    body: str = "{}"
    delay: float = 0


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.unexpected = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def will_answer(self, *commands):
        self.script.append(json.dumps({"commands": commands}))

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if not self.server.script or self.path != "/v1/chat/completions":
            self.server.unexpected.append(request)
            return self._send(Raw(500))
        answer = self.server.script.pop(0)
        if isinstance(answer, Raw):
            return self._send(answer)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
        usage = {"prompt_tokens": 500, "completion_tokens": 20, "total_tokens": 520}
        completion = {"id": "1", "object": "chat.completion", "model": "scripted", "choices": [choice], "usage": usage}
        return self._send(Raw(body=json.dumps(completion)))

    def _send(self, reply):
        time.sleep(reply.delay)
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply.body.encode())))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass

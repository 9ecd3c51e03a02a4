"""A stand-in for the Messages API, on loopback."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.answerer import Answerer, items, step_of


def message(answer, stop_reason="end_turn"):
    """A reply: its status, headers and body."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    content = [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}]
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": "fake", "content": content}
    body |= {"stop_reason": stop_reason, "usage": {"input_tokens": 100, "output_tokens": 20}}
    return 200, {"content-type": "application/json"}, json.dumps(body)


def failure(status, says="scripted", **headers):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": says}})
    return status, {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}, body


class MessagesApi(ThreadingHTTPServer):
    """Answers from `script` while that lasts, and then from `answerer`. A reply of None hangs."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answerer = Answerer()
        self.script = deque()
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def steps(self):
        return [step_of(request["prompt"]) for request in self.requests]

    def batches(self):
        """The texts of the messages in each call of the read step."""
        prompts = [request["prompt"] for request in self.requests if step_of(request["prompt"]) == "read"]
        return [[item["text"] for item in items(prompt, "Messages")] for prompt in prompts]

    def answer(self, request):
        return self.script.popleft()(request) if self.script else self.usual(request)

    def usual(self, request):
        return message(self.answerer(request["prompt"]))

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"])).decode()
        body = json.loads(raw)
        request = {
            "raw": raw,
            "body": body,
            "headers": str(self.headers),
            "prompt": body["messages"][0]["content"],
        }
        self.server.requests.append(request)
        if (reply := self.server.answer(request)) is None:
            self.server.closing.wait()
            return
        status, headers, text = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

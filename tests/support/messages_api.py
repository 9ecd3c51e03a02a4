"""A stand-in for the Messages API, on loopback."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def verdict(item, rule="", *, pushback=None, confidence=0.95):
    said = {"pushback": bool(rule) if pushback is None else pushback, "lasting": bool(rule), "confidence": confidence}
    return {"id": item["id"], "rule": rule, "condition": "", "remedy": "line" if rule else "nothing"} | said


def draft(rule, **fields):
    return {"one_rule": True, "title": rule, "rule": rule, "condition": "", "remedy": "line", "guard": None} | fields


def message(answer, stop_reason="end_turn"):
    """A reply: its status, headers and body."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    content = [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}]
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": "fake", "content": content}
    body |= {"stop_reason": stop_reason, "usage": {"input_tokens": 100, "output_tokens": 20}}
    return 200, {"content-type": "application/json"}, json.dumps(body)


def failure(status, **headers):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": "scripted"}})
    return status, {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}, body


class MessagesApi(ThreadingHTTPServer):
    """Answers from `script` while that lasts, and then from `judge` and `draft`. A reply of None hangs."""

    daemon_threads = True

    def __init__(self, judge, drafter):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.judge, self.draft = judge, drafter
        self.script = deque()
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def batches(self, purpose="verdicts"):
        return [request["items"] for request in self.requests if purpose in request["wants"]]

    def answer(self, request):
        if self.script:
            return self.script.popleft()(request["items"])
        return self.usual(request)

    def usual(self, request):
        if "verdicts" in request["wants"]:
            return message({"verdicts": [self.judge(item) for item in request["items"]]})
        return message(self.draft(request["items"]))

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
            "items": json.loads(body["messages"][0]["content"]),
        }
        request["wants"] = body["output_config"]["format"]["schema"]["properties"]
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

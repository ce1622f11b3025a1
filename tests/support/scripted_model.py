"""A model that makes the calls of a script, and one run of a client against it.

Started as a program in a network namespace of its own. The job is on stdin; on stdout are the
client's output and what it sent to the model.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8000  # nothing else lives in the namespace
_SET_FLAGS, _UP = 0x8914, 1


def anthropic(call, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call, number):
    text = {"type": "output_text", "text": "Done."}
    item = {"type": "message", "role": "assistant", "content": [text]}
    if call:
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec"}
        item["input"] = f"text(await tools.{call[0]}({json.dumps(call[1])}))"
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def google(call, _number):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


FORMATS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if not (events := next((f for end, f in FORMATS.items() if path.endswith(end)), None)):
            return self.send_error(404)
        heard, call = self.server.heard, None
        if (
            request.get("tools") or "tools" in request.get("input", [{}])[0]
        ):  # not a title or summary
            call = next(iter(self.server.calls[len(heard) :]), None)
            heard.append(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(call, len(heard)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def main():
    job = json.load(sys.stdin)
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the namespace has a way out"
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.calls, server.heard = job["calls"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["argv"],
        cwd=job["cwd"],
        env=job["env"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=job["seconds"],
    )
    json.dump({"printed": done.stdout.decode(errors="replace"), "heard": server.heard}, sys.stdout)


if __name__ == "__main__":
    main()

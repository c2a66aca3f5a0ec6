"""serve.py [OPTIONS] COMMAND... serves the working folder on loopback while a command runs.

The command finds the server in $URL. The numbers of requests and of bytes go to served.txt.
"""

import argparse
import base64
import http.server
import os
import re
import ssl
import subprocess
import sys
import threading
import time
import urllib.parse

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--late", type=float, default=0, help="delay each reply by this many seconds")
parser.add_argument("--flaky", action="store_true", help="let a third of the requests fail, in three ways")
parser.add_argument("--no-ranges", action="store_true")
parser.add_argument("--no-tags", action="store_true", help="send no ETag")
parser.add_argument("--token", help="refuse a request that has this neither in its query nor as its password")
parser.add_argument("--certificate", help="speak HTTPS, with the key and the certificate in this file")
parser.add_argument("--after", type=int, default=0, help="the bytes to serve before one of the next three happens")
parser.add_argument("--stall", action="store_true")
parser.add_argument("--status", type=int)
parser.add_argument("--then", help="a shell command to run, once")
parser.add_argument("command", nargs=argparse.REMAINDER)
options = parser.parse_args()
lock = threading.Lock()
served = {"requests": 0, "bytes": 0}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        time.sleep(options.late)
        with lock:
            served["requests"] += 1
            turn = served["requests"] % 9 if options.flaky else None
            due = served["bytes"] >= options.after
            if due and options.then:
                subprocess.run(options.then, shell=True, check=True)
                options.then = None
        path = urllib.parse.unquote(urllib.parse.urlsplit(self.path).path[1:])
        if due and options.stall:
            time.sleep(60)
        elif turn == 1:
            self.close_connection = True
        elif turn == 4 or (due and options.status):
            self.send_error(options.status or 503)
        elif not self.is_allowed():
            self.send_error(403, self.path)
        elif path.startswith("moved/"):
            self.send_response(307)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.send_header("Content-Length", 0)
            self.end_headers()
        elif not os.path.isfile(path):
            self.send_error(404)
        else:
            self.send_file(path, cut_short=turn == 7)

    def is_allowed(self):
        password = base64.b64decode(self.headers.get("Authorization", "Basic ").split(" ")[1]).decode()
        return not options.token or options.token in self.path + password

    def send_file(self, path, cut_short):
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            first, end = (0, status.st_size) if options.no_ranges else (first, min(last + 1, status.st_size))
            if first >= end and not options.no_ranges:
                return self.send_error(416)
            self.send_response(200 if options.no_ranges else 206)
            self.send_header("Content-Length", end - first)
            if not options.no_ranges:
                self.send_header("Content-Range", f"bytes {first}-{end - 1}/{status.st_size}")
            if not options.no_tags:
                self.send_header("ETag", f'"{status.st_mtime_ns}"')
            self.end_headers()
            with lock:
                served["bytes"] += end - first
            self.close_connection = cut_short
            if count := (end - first) // (2 if cut_short else 1):
                self.connection.sendfile(file, first, count)


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):  # A client may hang up at any time.
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*_)


server = Server(("127.0.0.1", 0), Handler)
if options.certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
host = f"127.0.0.1:{server.server_port}"
url = f"{'https' if options.certificate else 'http'}://{host}"
status = subprocess.run(options.command, env=os.environ | {"URL": url, "HOST": host, "no_proxy": "127.0.0.1"}).returncode
with open("served.txt", "w") as record:
    print(*served.values(), file=record)
sys.exit(status)

"""Each path names something to do, and its query is the argument."""
import socket
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name, _, argument = self.path.partition("?")
        try:
            answer = urlopen(argument).read() if name == "/urllib" else socket.create_connection(argument.split(":")).recv(1)
        except OSError as error:
            answer = str(error).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

"""Loaded first into every Python process of the app's server, by PYTHONPATH.

Calls go by the proxy variables. This notes any other connection, and in a replay refuses it.
"""
import importlib.machinery
import importlib.util
import json
import os
import re
import socket
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
NOTES = os.path.join(HERE, "..", "notes.jsonl")
LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?")
with open(os.path.join(HERE, "..", "settings.json")) as file:
    SETTINGS = json.load(file)
SEALED = SETTINGS.get("sealed", False)


def note(**fact):
    with open(NOTES, "a") as notes:
        notes.write(json.dumps(fact) + "\n")


def is_own(host, port):
    with open(NOTES) as notes:
        ports = [json.loads(line).get("listen") for line in notes if line.endswith("\n")]
    return LOOPBACK.fullmatch(str(host)) and port in [SETTINGS["port"], int(SETTINGS["proxy"].split(":")[1]), *ports]


def audit(event, args):
    if event == "sqlite3.connect":
        name = os.fsdecode(args[0])
        if name and ":memory:" not in name and "mode=memory" not in name:
            note(outside={"name": os.path.basename(name), "not_http": True})
    elif event == "socket.connect" and args[0].type == socket.SOCK_STREAM and isinstance(args[1], tuple):
        host, port = args[1][:2]
        if not is_own(host, port):
            note(outside={"name": f"{host}:{port}", "refused": SEALED})
            if SEALED:
                raise ConnectionRefusedError(f"{host}:{port}: a replay reaches no real backend")


def listen(self, *args, native=socket.socket.listen):
    address = self.getsockname()
    if isinstance(address, tuple):
        note(listen=address[1], attached="proxy and CA variables in Python %d.%d" % sys.version_info[:2])
    return native(self, *args)


sys.addaudithook(audit)
socket.socket.listen = listen

# This file hides the installation's own.
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", [p for p in sys.path if os.path.abspath(p) != HERE])
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

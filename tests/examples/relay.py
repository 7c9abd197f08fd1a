"""Runs a command with $KILN_SOCKET behind a relay that, like ssh, passes bytes and nothing else."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import threading


def pump(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(4096):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def serve(listener):
    while True:
        client, _ = listener.accept()
        daemon = socket.socket(socket.AF_UNIX)
        daemon.connect(os.environ["KILN_SOCKET"])
        for ends in (client, daemon), (daemon, client):
            threading.Thread(target=pump, args=ends, daemon=True).start()


with tempfile.TemporaryDirectory() as folder:
    listener = socket.create_server(f"{folder}/relay", family=socket.AF_UNIX)
    threading.Thread(target=serve, args=[listener], daemon=True).start()
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"KILN_SOCKET": f"{folder}/relay"}))

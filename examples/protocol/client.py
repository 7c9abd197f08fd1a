#!/usr/bin/python3
"""Squares numbers on Kiln with nothing but a socket and kiln.proto.

    protoc --proto_path=PREFIX/share/kiln --python_out=. kiln.proto
    kctl build square.cl --block 64 --variant square.variant
    ./client.py /run/kiln/kiln.sock square.variant

It passes no descriptors, so the socket may as well be one that ssh forwards.
"""

import socket
import struct
import sys
from array import array
from pathlib import Path
from typing import Any

import kiln_pb2 as kiln

BLOCK, BLOCKS = 64, 4
CHUNK_BYTES = 128 * 1024
LENGTH = struct.Struct("<I")
# The client chooses these numbers. One tag does, since it waits for each answer.
STREAM, VARIANT, TAG = 1, 1, 1


class Connection:
    def __init__(self, path: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(path)
        self.incoming = self.socket.makefile("rb")

    def send(self, **request: Any) -> None:
        frame = kiln.Request(**request).SerializeToString()
        self.socket.sendall(LENGTH.pack(len(frame)) + frame)

    def read_exactly(self, count: int) -> bytes:
        data = self.incoming.read(count)
        if len(data) < count:
            raise ConnectionError("the daemon closed the connection")
        return data

    def receive(self) -> Any:
        (length,) = LENGTH.unpack(self.read_exactly(LENGTH.size))
        reply = kiln.Reply.FromString(self.read_exactly(length))
        if reply.HasField("refused"):
            raise RuntimeError(reply.refused.sentence)
        return reply

    def ask(self, **request: Any) -> Any:
        self.send(tag=TAG, **request)
        return self.receive()

    def submit(self, **command: Any) -> None:
        self.send(submit=kiln.Submit(stream=STREAM, commands=[kiln.Command(**command)]))

    def upload_variant(self, variant: Any) -> None:
        image = variant.image
        begin = kiln.BeginVariant(id=VARIANT, manifest=variant.manifest, image_bytes=len(image))
        self.send(begin_variant=begin)
        for start in range(0, len(image), CHUNK_BYTES):
            chunk = kiln.VariantChunk(id=VARIANT, data=image[start : start + CHUNK_BYTES])
            self.send(variant_chunk=chunk)

    def read_buffer(self, buffer: int, size: int) -> bytes:
        """Waits for the stream and drains it: the answer is data or errors, never both."""
        self.submit(read=kiln.Read(tag=TAG, buffer=buffer, size=size, drain=True))
        data = bytearray()
        while not (reply := self.receive()).HasField("outcome"):
            data += reply.data
        if reply.outcome.failed:
            raise RuntimeError("; ".join(error.sentence for error in reply.outcome.errors))
        return bytes(data)


def square(path: str, variant: Any, numbers: bytes) -> bytes:
    daemon = Connection(path)
    daemon.ask(hello=kiln.Hello(version=kiln.VERSION_1, name="client.py"))
    daemon.ask(open_context=kiln.OpenContext())
    daemon.ask(open_stream=STREAM)
    daemon.upload_variant(variant)
    buffer = daemon.ask(create_buffer=kiln.CreateBuffer(size=len(numbers))).buffer.id

    daemon.submit(write=kiln.Write(buffer=buffer, data=numbers))
    arguments = [kiln.Argument(buffer=buffer)]
    daemon.submit(
        launch=kiln.Launch(variant=VARIANT, grid=[BLOCKS], block=[BLOCK], arguments=arguments)
    )
    squares = daemon.read_buffer(buffer, len(numbers))
    daemon.ask(close_context=True)
    return squares


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(f"Usage: {sys.argv[0]} SOCKET VARIANT")
    numbers = array("i", range(BLOCK * BLOCKS))
    try:
        variant = kiln.Variant.FromString(Path(sys.argv[2]).read_bytes())
        squares = array("i", square(sys.argv[1], variant, numbers.tobytes()))
    except (OSError, RuntimeError) as error:
        sys.exit(f"client.py: {error}")
    print(*squares[:5], "...", squares[-1])


if __name__ == "__main__":
    main()

"""Tiny HTTP and SOCKS5 proxies, which listen on loopback and lead to one loopback port."""

import socket
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from select import select
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler, upstream, login, tls):
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.upstream = upstream
        self.login = login
        self.tls = tls  # If given, the tunnel's far end speaks HTTPS.
        self.targets = []
        self.connections = []

    def drop_connections(self):
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Relay(StreamRequestHandler):
    rbufsize = 0
    disable_nagle_algorithm = True

    def relay(self, target, already_read=b""):
        self.server.targets.append(target)
        client, tls = self.connection, self.server.tls
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.upstream)) as far,
            tls.wrap_socket(client, server_side=True) if tls else client as near,
        ):
            self.server.connections.append(near)
            far.sendall(already_read)
            while True:
                source = select([near, far], [], [])[0][0]
                if not (data := source.recv(2**16)):
                    return
                (far if source is near else near).sendall(data)


class Http(Relay):
    def handle(self):
        head = b""
        while not head.endswith(b"\r\n\r\n") and (line := self.rfile.readline()):
            head += line
        method, target, _ = head.decode().split(" ", 2)
        login = self.server.login
        if login and b"Basic " + b64encode(":".join(login).encode()) not in head:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            self.connection.shutdown(socket.SHUT_WR)
            self.rfile.read()  # Closing on an unread body would reset the connection.
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.relay(target)
        else:  # The simulator takes a whole URL as well as a path.
            self.relay(target.split("/")[2], head)


class Socks(Relay):
    def handle(self):
        self.rfile.read(1)
        method = b"\2" if self.server.login else b"\0"
        if method not in self.counted():
            self.wfile.write(b"\5\xff")
            return
        self.wfile.write(b"\5" + method)
        if self.server.login:
            self.rfile.read(1)
            admitted = (self.counted().decode(), self.counted().decode()) == self.server.login
            self.wfile.write(b"\1\0" if admitted else b"\1\1")
            if not admitted:
                return
        by_name = self.rfile.read(4)[3] == 3
        host = self.counted().decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.relay(f"{host}:{port}")

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])


class Silent(Relay):
    def handle(self):
        self.rfile.read()


class HangingUp(Relay):
    def handle(self):
        self.rfile.read(2**16)


@contextmanager
def proxy(handler, upstream_url, login=None, tls=None):
    with Server(handler, int(upstream_url.rpartition(":")[2]), login, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

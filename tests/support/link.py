"""The path between one client and a store, which a test can break."""

import contextlib
import fcntl
import socket
import struct
import threading
import time

from .servers import HOST, Sqlite, wait_until


class NetworkLink:
    """A proxy on loopback. `faults` says what happens to the next connections: "drop" or "hang"."""

    def __init__(self, server):
        self.server_port, self.faults, self.is_cut, self.sockets = server.port, [], False, set()
        self.connections, self.delay, self.is_flowing = 0, 0, threading.Event()
        self.is_flowing.set()
        self.reply_delays = {}
        self.listener = socket.create_server((HOST, 0))
        self.url = server.url(self.listener.getsockname()[1])
        self.threads = []
        self.in_thread(self.accept)

    def in_thread(self, work, *arguments):
        thread = threading.Thread(target=work, args=arguments, daemon=True)
        thread.start()
        self.threads.append(thread)
        return thread

    def cut(self):
        self.is_cut = True

    def sever(self):
        """Cuts the connections that are open too."""
        self.cut()
        for each in self.sockets.copy():
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def reset(self):
        """Ends the open connections so that the client's next write to one gets EPIPE."""
        for each in self.sockets.copy():
            each.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.sever()
        wait_until(lambda: not self.sockets, "the connections to close")
        self.mend()

    def block(self):
        self.is_flowing.clear()

    def delay_replies_so_far(self, seconds):
        """Delays the replies on the connections that are open, and not on later ones."""
        self.reply_delays = dict.fromkeys(self.sockets.copy(), seconds)

    def mend(self):
        self.is_cut = False
        self.is_flowing.set()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.sockets.add(client)
                self.connections += 1
                fault = self.faults.pop(0) if self.faults else "drop" if self.is_cut else None
                if fault == "drop":
                    self.hang_up(client)
                elif not fault:
                    self.in_thread(self.serve, client)

    def serve(self, client):
        with contextlib.suppress(OSError):
            server = socket.create_connection((HOST, self.server_port))
            self.sockets.add(server)
            replies = self.in_thread(self.carry, server, client, True)
            self.carry(client, server)
            replies.join()
            self.hang_up(server)
        self.hang_up(client)

    def hang_up(self, end):
        self.sockets.discard(end)
        end.close()

    def carry(self, source, sink, are_replies=False):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                self.is_flowing.wait()
                if self.delay:
                    time.sleep(self.delay / 2)
                if are_replies and sink in self.reply_delays:
                    time.sleep(self.reply_delays[sink])
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def close(self):
        self.mend()
        self.listener.shutdown(socket.SHUT_RDWR)
        # A thread that outlived its socket could read from the next one to get that descriptor.
        while any(thread.is_alive() for thread in self.threads):
            self.sever()
            time.sleep(0.001)
        for each in [self.listener, *self.sockets]:
            each.close()


class FileLink:
    """For SQLite, an outage is another process that keeps the database locked."""

    def __init__(self, server):
        self.url = server.url()
        self.lock = open(f"{server.path}.lock", "a")  # noqa: SIM115

    def cut(self):
        fcntl.flock(self.lock, fcntl.LOCK_EX)

    block = cut

    def mend(self):
        fcntl.flock(self.lock, fcntl.LOCK_UN)

    def close(self):
        self.lock.close()


def link_to(server):
    return FileLink(server) if isinstance(server, Sqlite) else NetworkLink(server)

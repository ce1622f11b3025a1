"""Loopback ports for servers that must be told their port beforehand."""

import socket


def reserved_port():
    """A port that a server can bind, but that the system gives to nobody else for a minute.

    A connection that the server's side closes first leaves its port in TIME_WAIT.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address) as client:
            listener.accept()[0].close()
            client.recv(1)
    return address[1]

"""TLS in front of a loopback server that speaks HTTP/2, as a company's proxy would put it."""

import asyncio
import contextlib
import ssl
import subprocess

from anyio.from_thread import start_blocking_portal

from support import needs


def self_signed(folder, name):
    """The paths of a new certificate for 127.0.0.1, and of its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    argv = [needs("openssl"), "req", "-x509", "-nodes", "-subj", f"/CN={name}"]
    argv += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    argv += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    # Without the system's configuration, which would add extensions of its own.
    argv += ["-config", "/dev/stdin", "-out", certificate, "-keyout", key]
    config = b"[req]\ndistinguished_name = none\n[none]\n"
    subprocess.run(argv, input=config, capture_output=True, check=True)
    return str(certificate), str(key)


@contextlib.contextmanager
def mutual_tls(behind, identity, client_certificate):
    """Yields the proxy's address. It lets in only the holder of `client_certificate`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*identity)
    context.load_verify_locations(client_certificate)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])

    async def copy(reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                writer.write(data)

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*behind.split(":"))
        await asyncio.gather(copy(from_client, to_server), copy(from_server, to_client))

    with start_blocking_portal() as portal:
        server = portal.call(lambda: asyncio.start_server(relay, "127.0.0.1", 0, ssl=context))
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            portal.call(server.close)

"""An SMTP server on loopback that needs a login, and prints each login and mail as a line of JSON.

Usage: smtp_server.py [certificate key]. With those it offers STARTTLS, which a server on Deno 2.5 cannot.
"""
import asyncio
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult


def report(**fields):
    print(json.dumps(fields), flush=True)


def authenticate(server, session, envelope, mechanism, given):
    report(login=[given.login.decode(), given.password.decode(), session.ssl is not None])
    return AuthResult(success=True)


class Handler:
    async def handle_DATA(self, server, session, envelope):
        report(mail=envelope.content.decode())
        return "250 OK"


async def main():
    tls = None
    if sys.argv[1:]:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*sys.argv[1:])
    options = dict(hostname="localhost", authenticator=authenticate, auth_required=True, auth_require_tls=False)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: SMTP(Handler(), tls_context=tls, **options), "127.0.0.1", 0)
    report(port=server.sockets[0].getsockname()[1])
    await server.serve_forever()


asyncio.run(main())

"""Listening, and stopping cleanly."""

import signal
import socket
from ipaddress import ip_address

import uvicorn

from aftercart.agent import Agent
from aftercart.errors import InvalidInput
from aftercart.server.app import create_app
from aftercart.server.logs import log_as_json
from aftercart.server.service import Service
from aftercart.store.staff import invitation_path

_GRACE_SECONDS = 10


class Server(uvicorn.Server):
    def __init__(self, agent: Agent, host: str, port: int) -> None:
        """The port is taken at once, so that one in use is reported before the models are loaded."""
        try:
            family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            self.service = Service(agent, only_local=ip_address(address[0]).is_loopback)
            self.socket = socket.create_server(address, family=family, backlog=2048)
        except OSError as error:
            raise InvalidInput(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
        # Connections inherit it. Without it a response's body waits 40 ms behind its headers.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = "localhost" if ip_address(address[0]).is_unspecified else f"[{host}]" if ":" in host else host
        self.url, settings = f"http://{shown}:{self.socket.getsockname()[1]}", agent.home.settings
        config = uvicorn.Config(
            create_app(self.service),
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=[str(network) for network in settings.trusted_proxies],
            timeout_graceful_shutdown=int(settings.turn_seconds) + _GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Turns in progress are waited for. Event streams would never end, so they are told to."""
        self.service.live.close()
        await super().shutdown(sockets)


def serve(agent: Agent, host: str, port: int) -> None:
    log_as_json()
    server, services = Server(agent, host, port), agent.home.services
    services.tiers.classifier()
    services.knowledge().prepare()
    print(_welcome(server), flush=True)
    # Uvicorn raises the signal again once it has stopped, which would skip closing the databases.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    server.run([server.socket])


def _welcome(server: Server) -> str:
    service = server.service
    url, home = service.settings.public_url or server.url, service.agent.home.path
    lines = [f"Serving {'the demo shop' if service.is_demo else 'your orders'} from {home} on {server.url}"]
    lines += [f"  Customer chat  {url}/chat", f"  Staff console  {url}/console"]
    if invitation := service.staff.first_invitation():
        lines += [
            "Nobody can sign in yet. This link makes the first account, once:",
            f"  {url}{invitation_path(invitation)}",
        ]
    if service.is_demo:
        lines += [
            "The demo has its own settings and accounts. To serve your shop, run aftercart import and start again."
        ]
    if not (service.is_demo or service.secrets.customer_secret):
        lines += ["Every customer is a guest until AFTERCART_CUSTOMER_SECRET is set."]
    return "\n".join(lines)

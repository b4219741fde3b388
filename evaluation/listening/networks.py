"""Random labels that tell listeners on one network from those on another, so that no address need be stored."""

import ipaddress
import secrets
from collections import OrderedDict
from collections.abc import Callable

LABEL_SECONDS = 24 * 60 * 60
MOST_NETWORKS = 100_000
_IPV6_PREFIX = 64  # one customer gets all the addresses that share these bits


class NetworkLabels:
    """Only memory links a label to its address, and only for a day."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._labels: OrderedDict[str, tuple[str, float]] = OrderedDict()  # with when it expires; the oldest first

    def of(self, address: str) -> str:
        """Empty where the address is not known."""
        self.forget_expired()
        if not (network := _network_of(address)):
            return ""
        return self._labels.setdefault(network, (secrets.token_hex(8), self._clock() + LABEL_SECONDS))[0]

    def forget_expired(self) -> None:
        labels = self._labels
        while labels and (len(labels) > MOST_NETWORKS or next(iter(labels.values()))[1] <= self._clock()):
            labels.popitem(last=False)


def _network_of(address: str) -> str:
    # Some proxies add the port, as in 192.0.2.1:50123 or [2001:db8::1]:50123.
    host = address.partition(":")[0] if address.count(":") == 1 else address.removeprefix("[").partition("]")[0]
    try:
        parsed = ipaddress.ip_address(host)
    except ValueError:
        return ""
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.ip_network((int(parsed), _IPV6_PREFIX), strict=False))
    return str(parsed)

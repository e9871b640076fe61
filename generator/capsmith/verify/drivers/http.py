from contextlib import contextmanager

from capsmith.runtime.remote import Remote
from capsmith.verify.drivers import Driver
from capsmith.verify.host import Host
from capsmith.verify.serving import serving


@contextmanager
def drive(host: Host) -> Driver:
    remote = Remote(host.service, host.url)
    with host.portal.wrap_async_context_manager(serving(host)):
        yield lambda step: host.portal.call(host.execute, remote, "http", step)
        host.portal.call(remote.stop)

"""Renews a lease with Patroni's own client, many times for each time that Patroni does, and prints every outcome
that would have cost a primary its role. SIGTERM ends it with the number of renewals."""
import logging
import signal
import time

from patroni.config import Config
from patroni.dcs import get_dcs

logging.disable(logging.CRITICAL)
ending = []
signal.signal(signal.SIGTERM, lambda *_: ending.append(True))
config = Config('/etc/patroni/config.yml', validator=None).copy()
config.update(scope='renewals', ttl=60, retry_timeout=20)
dcs = get_dcs(config)
print('started', flush=True)
renewals = 0
while not ending:
    try:
        if dcs.retry(dcs._do_refresh_lease, True):
            print('failed: the lease was gone', flush=True)
        renewals += 1
    except Exception as error:
        print('failed: %r' % error, flush=True)
    time.sleep(0.005)
print('renewals: %d' % renewals, flush=True)

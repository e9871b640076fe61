import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kairo.storage.batching import Batcher
from kairo_api.errors import DatabaseUnavailable
from tests.support.servers import wait_for


def test_those_who_wait_share_one_write_and_its_failure():
    disk, written = threading.Semaphore(0), []

    def write(items):
        written.append(sorted(items))
        disk.acquire()
        if 2 in items:
            raise DatabaseUnavailable("full")

    batcher = Batcher(write)
    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(batcher.add, 1)
        wait_for(lambda: written)
        others = [threads.submit(batcher.add, item) for item in (2, 3, 4)]
        wait_for(lambda: len(batcher._open.items) == 3)
        early = [task for task in (first, *others) if task.done()]
        disk.release(3)
        assert early == []
        first.result()
        for task in others:
            with pytest.raises(DatabaseUnavailable, match="full"):
                task.result()
    batcher.add(5)
    assert written == [[1], [2, 3, 4], [5]]

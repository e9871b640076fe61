from contextlib import contextmanager


@contextmanager
def lifespan():
    yield {}

"""Two replicas on each store, as real processes."""

import asyncio
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from functools import partial

import httpx2
import psycopg
import pytest

from capsmith.runtime.idempotency import PostgresStore, SqliteStore
from tests.clients.callers import CliCaller
from tests.support.mcp import over_http
from tests.support.postgres import Cluster
from tests.support.servers import wait_for

ANN = "ann:pay,audit"


class Branch:
    def __init__(self, bank, address, connect):
        self.bank, self.address, self.connect = bank, address, connect
        self.http = httpx2.Client(timeout=60, trust_env=False, verify=False)
        self.replicas = []

    def serve(self):
        return self.bank.serve(env={"DATABASE": self.address})

    def sql(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else None
            connection.commit()
            return rows

    def post(self, key, path="/pay", *, token=ANN, to=0, content=None, **body):
        headers = {"idempotency-key": key} if key is not None else {}
        headers |= {"authorization": f"Bearer {token}"} if token else {}
        url = self.replicas[to] if isinstance(to, int) else to
        return self.http.post(url + path, headers=headers, content=content, json=body or None)

    def counts(self, name):
        """How often a handler ran, and how often that was committed."""
        runs = self.bank.folder / f"{name}.runs"
        [(booked,)] = self.sql(f"SELECT count(*) FROM payments WHERE name = '{name}'")
        return runs.stat().st_size if runs.exists() else 0, booked

    @contextmanager
    def marked(self, file):
        path = self.bank.write(file, "")
        try:
            yield
        finally:
            path.unlink()

    def wait_for_handler(self, name):
        wait_for((self.bank.folder / f"{name}.runs").exists)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def branch(request, bank):
    with ExitStack() as stack:
        if request.param == "sqlite":
            address = str(bank.folder / "bank.db")
            branch = Branch(bank, address, partial(sqlite3.connect, address, timeout=60))
        else:
            address = stack.enter_context(Cluster()).new_database()
            branch = Branch(bank, address, partial(psycopg.connect, address))
        branch.sql("CREATE TABLE payments (name text)")
        branch.replicas = [stack.enter_context(branch.serve()) for _ in range(2)]
        with branch.http:
            yield branch


sqlite_only = pytest.mark.parametrize("branch", ["sqlite"], indirect=True)


@pytest.fixture
def name():
    """It serves as the key too."""
    return str(uuid.uuid4())


def refusal(response):
    return response.status_code, response.json()["code"]


@pytest.mark.parametrize("path", ["/pay", "/waiting"])
def test_a_repeat_gets_the_first_answer_from_any_replica(branch, name, path):
    first, again = branch.post(f'"{name}"', path, name=name), branch.post(name, path, to=1, name=name)
    assert first.is_success
    assert (again.status_code, again.content) == (first.status_code, first.content)
    assert [one.headers.get("idempotent-replayed") for one in (first, again)] == [None, "true"]
    assert branch.counts(name) == (1, 1)


def test_other_input_is_refused_but_another_order_is_not(branch, name):
    branch.post(name, name=name, tags={"a": "1", "b": "2"})
    assert branch.post(name, tags={"b": "2", "a": "1"}, name=name).status_code == 201
    for other in (branch.post(name, name=name, tags={"a": "2"}), branch.post(name, "/waiting", name=name)):
        assert refusal(other) == (422, "idempotency.key_reused")
    assert branch.counts(name) == (1, 1)


def test_a_call_under_way_is_not_run_again(branch, name):
    with ThreadPoolExecutor() as pool:
        with branch.marked(f"{name}.hold"):
            first = pool.submit(branch.post, name, name=name)
            branch.wait_for_handler(name)
            for replica in (0, 1):
                early = branch.post(name, to=replica, name=name)
                assert (*refusal(early), early.headers["retry-after"]) == (
                    409,
                    "idempotency.in_progress",
                    "1",
                )
        assert first.result().json() == branch.post(name, to=1, name=name).json()
    assert branch.counts(name) == (1, 1)


def test_a_race_runs_the_handler_once(branch, name):
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda number: branch.post(name, to=number % 2, name=name), range(24))
    assert {answer.status_code for answer in answers} - {409} == {201}
    assert branch.counts(name) == (1, 1)


@pytest.mark.parametrize(("moment", "runs"), [("before-commit", 2), ("after-commit", 1)])
def test_sigkill_neither_blocks_the_key_nor_doubles_the_change(branch, name, moment, runs):
    with branch.serve() as doomed, branch.marked(f"{name}.{moment}"):
        with pytest.raises(httpx2.TransportError):
            branch.post(name, to=doomed, name=name)
        assert doomed.process.wait(30) == -9
    wait_for(lambda: branch.post(name, name=name).status_code == 201)
    assert branch.counts(name) == (runs, 1)


def test_a_declared_refusal_is_repeated(branch, name):
    first, again = (branch.post(name, to=replica, name=name, how="declined") for replica in (0, 1))
    assert (refusal(again), again.json()) == ((402, "declined"), first.json())
    assert branch.counts(name) == (1, 0)


@pytest.mark.parametrize(("how", "status"), [("crash", 500), ("busy", 429), ("bad", 400)])
def test_a_failure_leaves_the_key_free(branch, name, how, status):
    assert branch.post(name, name=name, how=how).status_code == status
    assert branch.post(name, to=1, name=name).status_code == 201
    assert branch.counts(name) == (2, 1)


@sqlite_only
def test_a_late_call_holds_its_key_until_it_is_rolled_back(branch, name):
    with branch.marked(f"{name}.hold"):
        assert branch.post(name, "/slow", name=name).status_code == 504
        if branch.counts(name)[0]:  # A busy machine may not have reached the handler in time.
            assert branch.post(name, "/slow", to=1, name=name).status_code in (409, 504)
    wait_for(lambda: branch.post(name, "/slow", name=name).is_success)
    assert branch.counts(name)[1] == 1


@sqlite_only
def test_a_key_is_its_callers_own(branch, name):
    answers = [branch.post(name, token=token, name=name).json() for token in (ANN, "bob:pay", f"{ANN}:new")]
    assert [answer["id"] for answer in answers] == [1, 2, 1]


@sqlite_only
def test_a_caller_who_has_lost_a_right_gets_no_answer(branch, name):
    branch.post(name, name=name)
    for token in ("ann:audit", "ann:pay"):
        assert refusal(branch.post(name, token=token, name=name)) == (403, "forbidden")
    with branch.marked(f"{name}.barred"):
        assert refusal(branch.post(name, name=name)) == (403, "forbidden")
    assert branch.post(name, name=name).status_code == 201
    assert branch.counts(name) == (1, 1)


def test_a_secret_is_repeated_only_to_the_same_token_and_is_not_stored(branch, name):
    def trade(token=ANN, password="hunter2-password"):
        return branch.post(name, "/token", token=token, name=name, password=password)

    assert trade().json() == trade().json() == "issued-secret-1"
    assert refusal(trade(password="other")) == (422, "idempotency.key_reused")
    assert refusal(trade(token=f"{ANN}:new")) == (410, "idempotency.answer_withheld")
    stored = repr(branch.sql("SELECT * FROM idempotency_records"))
    assert "\\x" in stored
    assert [
        text for text in ("issued-secret", "hunter2", name, "audit", "fingerprint") if text in stored
    ] == []
    assert branch.counts(name) == (1, 1)


@sqlite_only
def test_without_a_token_a_secret_needs_a_long_key(branch, name):
    trade = partial(branch.post, path="/token", token=None, name=name, password="hunter2")
    assert refusal(trade("order-1")) == (400, "invalid_input")
    assert trade(name).json() == trade(name).json() == "issued-secret-1"


@sqlite_only
@pytest.mark.parametrize("key", ["", '""', '"a", "b"', "a,b", '"open', "k" * 256, b"caf\xe9"])
def test_a_bad_key_is_refused(branch, name, key):
    assert branch.post(key, name=name).json()["errors"][0]["field"] == "Idempotency-Key"
    assert branch.counts(name) == (0, 0)


@sqlite_only
@pytest.mark.parametrize(("mebibytes", "status"), [(0, 200), (11, 200), (17, 410)])
def test_files_are_compared_and_repeated(branch, name, mebibytes, status):
    paper = b"\n\xff" + bytes(mebibytes * 2**20)
    first, again = (branch.post(name, f"/stamp/{name}", content=paper) for _ in range(2))
    assert (first.content == paper, again.status_code, again.content == paper) == (
        True,
        status,
        status == 200,
    )
    assert branch.post(name, f"/stamp/{name}", content=paper[:-1] + b"!").status_code == 422
    assert branch.counts(name) == (1, 1)


@sqlite_only
def test_a_specs_own_header_and_field_keep_their_meaning(branch, name):
    for _ in range(2):
        assert branch.post(name, "/own-header", name=name).json() == name
        own = branch.post(f"k{name}", "/own-field", name=name, idempotency_key="mine")
        assert own.json() == f"mine k{name}"
    assert branch.counts(name) == (2, 2)
    for _ in range(2):
        assert branch.post(name, "/unprotected", name=name, idempotency_key="mine").is_success
        assert branch.post(None, name=name).is_success
    assert branch.counts(name) == (6, 6)


@sqlite_only
def test_one_key_serves_every_surface(branch, name):
    url, key = branch.replicas[0], f'a, "{name}"'
    bank = branch.bank.module("client").Client(url, token=ANN, http=branch.http)
    assert bank.pay.send(name=name, idempotency_key=key).id == 1
    assert CliCaller(branch.bank)(url, "pay.send", {"name": name}, ANN, "--idempotency-key", key) == {"id": 1}
    with over_http(url, ANN) as mcp:
        arguments = {"name": name, "idempotency_key": key}
        assert mcp.output("pay_send", **arguments) == {"id": 1}
        assert mcp.output("call_write", name="pay_send", arguments=arguments) == {"id": 1}
        assert (
            mcp.problem("pay_send", name=name, idempotency_key=7)["errors"][0]["field"] == "idempotency_key"
        )
        assert mcp.output("pay_own_field", **arguments, idempotency_key_=name) == {"result": f"{key} {name}"}
    assert branch.counts(name) == (2, 2)


def test_a_record_expires_and_is_never_replaced_before(branch):
    def store(seconds):
        keep = timedelta(seconds=seconds)
        if branch.address.startswith("postgresql:"):
            return stack.enter_context(closing(PostgresStore(branch.connect, keep=keep)))
        return SqliteStore(branch.address, keep=keep)

    with ExitStack() as stack:
        lasting, expired, key, other = store(60), store(-5), "ab" * 32, "cd" * 32
        assert expired.save(other, b"old", None) and expired.save(key, b"old", None)
        assert lasting.find(key) is None
        assert lasting.save(key, b"first", None) and not lasting.save(key, b"second", None)
        assert lasting.find(key) == b"first"
    assert branch.sql(f"SELECT key FROM idempotency_records WHERE key = '{other}'") == []


def test_a_lookup_in_sqlite_gets_past_a_save_that_waits_for_a_transaction(tmp_path):
    store = SqliteStore(tmp_path / "keys.db")
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(tmp_path / "keys.db")) as handlers:
        handlers.execute("BEGIN IMMEDIATE")
        saving = pool.submit(store.save, "ab" * 32, b"answer", None)
        assert not wait([saving], timeout=0.05).done
        assert pool.submit(store.find, "ab" * 32).result(timeout=10) is None
        handlers.commit()
        assert saving.result() and store.find("ab" * 32) == b"answer"


@pytest.mark.parametrize("branch", ["postgresql"], indirect=True)
def test_a_purge_reads_by_the_index_and_leaves_saving_durable(branch):
    with closing(PostgresStore(branch.connect, keep=timedelta(seconds=-5))) as store:
        store.save("ef" * 32, b"old", None)
        store.execute("BEGIN")
        scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'idempotency_records'"
        before = store.execute(scans).fetchone()
        assert store.find("ef" * 32) is None
        assert store.execute(scans).fetchone() == before
        assert store.execute("SHOW synchronous_commit").fetchone() == ("off",)
        store.execute("COMMIT")
        assert store.execute("SHOW synchronous_commit").fetchone() == ("on",)


@pytest.mark.parametrize("branch", ["postgresql"], indirect=True)
def test_a_lost_lock_still_commits_one_change(branch, name):
    with ThreadPoolExecutor() as pool:
        with branch.marked(f"{name}.hold"):
            calls = [pool.submit(branch.post, name, name=name)]
            branch.wait_for_handler(name)
            branch.sql("SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory'")
            calls.append(pool.submit(branch.post, name, to=1, name=name))
            wait_for(lambda: branch.counts(name)[0] == 2)
        assert sorted(call.result().status_code for call in calls) == [201, 409]
    assert branch.counts(name) == (2, 1)
    assert branch.post(name, name=name).status_code == 201


@pytest.mark.parametrize("branch", ["postgresql"], indirect=True)
def test_an_async_connection_shares_its_transaction(branch):
    async def save(commit):
        async with await psycopg.AsyncConnection.connect(branch.address) as connection:
            assert await store.save("ef" * 32, b"answer", connection)
            await (connection.commit() if commit else connection.rollback())
        return store.find("ef" * 32)

    async def connection_of(scoped):
        return scoped

    with closing(PostgresStore(branch.connect, connection=connection_of)) as store:
        assert [asyncio.run(save(commit)) for commit in (False, True)] == [None, b"answer"]


def test_serve_refuses_to_start_without_a_store(bank):
    result = bank.run("serve", "--port", "0")
    assert result.returncode and "idempotency_store" in result.stderr and "Traceback" not in result.stderr


@sqlite_only
def test_verify_repeats_each_example(branch):
    result = branch.bank.capsmith("verify", "--writes", "--surface", "http", env={"DATABASE": branch.address})
    assert result.returncode == 0, result.stdout + result.stderr
    assert branch.counts("example") == (1, 1)


def test_the_mock_keeps_keys_apart_for_tokens_of_one_role(bank, name):
    with bank.serve("--mock", env={"BANK_TOKENS": "one=teller,two=teller"}) as url:
        answers = [
            httpx2.post(
                f"{url}/pay",
                json={"name": name},
                headers={"idempotency-key": name, "authorization": f"Bearer {token}"},
                trust_env=False,
            ).raise_for_status()
            for token in ("one", "two", "one", "two")
        ]
    assert ["idempotent-replayed" in one.headers for one in answers] == [False, False, True, True]

"""What every client does when the network, a proxy or the server lets it down."""

import socket

import pytest

from capsmith.runtime.problems import Overloaded
from tests.clients.callers import Failed
from tests.clients.scripted import DROP, HANG, answer, problem
from tests.support.servers import wait_for

READ = ("count.running",)
READ_BY_POST = ("echo.values",)
WRITE = ("echo.patch", {"name": "n"})
PROXY_PAGE = answer(b"<html>\n<h1>502 Bad Gateway</h1>\n</html>", 502, content_type="text/html")


def failure(call, url, *arguments, **options):
    with pytest.raises(Failed) as caught:
        call(url, *arguments, **options)
    return caught.value


def test_a_proxys_page_is_an_unexpected_response(call, scripted):
    error = failure(call, scripted(PROXY_PAGE).url, *READ, retries=0)
    assert (error.kinds[:2], error.status) == (["UnexpectedResponse", "ApiError"], 502)
    assert (
        str(error) == "502 unexpected_response: The server answered: <html> <h1>502 Bad Gateway</h1> </html>"
    )
    assert error.body == PROXY_PAGE[2].decode()


@pytest.mark.parametrize("capability", ["count.running", "bench.shelf", "bench.whoami", "count.events"])
def test_a_sign_in_page_with_status_200_is_no_answer(call, scripted, capability):
    server = scripted(answer(b"<html>Sign in</html>", content_type="text/html"))
    assert failure(call, server.url, capability).kinds[0] == "UnexpectedResponse"


@pytest.mark.parametrize("body", [[], None, "text", {}, {"message": "ok"}])
def test_json_of_another_shape_is_no_answer(call, scripted, body):
    error = failure(call, scripted(answer(body)).url, "bench.whoami")
    assert (error.kinds[0], error.body) == ("UnexpectedResponse", body)


def test_another_apis_own_error_keeps_its_status_and_body(call, scripted):
    body = {"code": "too_hot", "status": 409, "title": "Not ours"}
    error = failure(call, scripted(answer(body, 418)).url, *READ)
    assert (error.kinds[0], error.status, error.body) == ("UnexpectedResponse", 418, body)


def test_another_apis_invalid_input_can_be_printed(call, scripted):
    server = scripted(problem("invalid_input", 400, errors=["odd", None, {"message": "Too long"}]))
    assert str(failure(call, server.url, *READ)).endswith("\n  input: Too long")


def test_a_pages_control_characters_stay_out_of_the_message(call, scripted):
    assert str(failure(call, scripted(answer(b"a\x1b[2Jb", 500)).url, *READ)).endswith("a [2Jb")


def test_a_silent_server_times_out(call, scripted):
    server = scripted(HANG)
    error = failure(call, server.url, *READ, timeout=0.05, retries=0)
    assert error.kinds[:2] == ["TimedOut", "TransportError"]
    assert f"{server.server_port} did not answer within" in str(error)


def test_a_refused_connection_is_unreachable(call):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening.getsockname()[1]}"
        error = failure(call, f"http://{address}", *READ, retries=0)
    assert error.kinds[:2] == ["Unreachable", "TransportError"]
    assert address in str(error)


@pytest.mark.parametrize(
    ("capability", "media_type"),
    [("count.running", "application/json"), ("count.events", "text/event-stream")],
)
def test_an_answer_that_breaks_off_is_a_transport_error(call, scripted, capability, media_type):
    server = scripted(answer(b"data: 1\n\n", content_length=99, content_type=media_type))
    assert failure(call, server.url, capability, retries=0).kinds[0] == "TransportError"


@pytest.mark.parametrize("first", [PROXY_PAGE, DROP])
def test_a_read_is_tried_again(call, scripted, first):
    server = scripted(first, answer({"text": "a"}))
    assert call(server.url, *READ_BY_POST, {"text": "a"}) == {"text": "a"}
    assert [request.body for request in server.received] == [b'{"text":"a"}'] * 2


def test_a_read_gives_up_after_two_retries(call, scripted):
    server = scripted(PROXY_PAGE)
    assert failure(call, server.url, *READ).status == 502
    assert len(server.received) == 3


def test_a_retry_waits_as_long_as_it_is_asked_to(call, scripted):
    server = scripted(problem("slow_down", 429, {"retry_after": "1"}), answer(4))
    assert call(server.url, *READ) == 4
    first, second = server.received
    assert second.at - first.at > 0.99


@pytest.mark.parametrize("wait", ["3600", "3600.5", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_wait_is_left_to_the_caller(call, scripted, wait):
    server = scripted(problem("busy", 503, {"retry_after": wait}))
    assert failure(call, server.url, *READ).retry_after >= 3600
    assert len(server.received) == 1


@pytest.mark.parametrize("wait", ["soon", "-1", "²"])
def test_a_senseless_retry_after_is_ignored(call, scripted, wait):
    server = scripted(problem("busy", 503, {"retry_after": wait}))
    assert failure(call, server.url, *READ, retries=0).retry_after is None


def test_an_error_that_will_not_pass_is_not_retried(call, scripted):
    server = scripted(problem("internal", 500))
    assert failure(call, server.url, *READ).kinds[0] == "Internal"
    assert len(server.received) == 1


@pytest.mark.parametrize("reply", [PROXY_PAGE, problem("busy", 503, {"retry_after": "0"}), DROP, HANG])
def test_a_write_is_never_repeated(call, scripted, reply):
    server = scripted(reply)
    failure(call, server.url, *WRITE, retries=5, timeout=0.3 if reply == HANG else 30)
    assert wait_for(lambda: len(server.received)) == 1


def test_a_write_that_an_overloaded_server_did_not_run_is_sent_again(call, scripted):
    busy = problem(Overloaded.code, Overloaded.status, {"retry_after": "0"})
    server = scripted(busy, answer(["name"]), busy)
    assert call(server.url, *WRITE) == ["name"]
    assert failure(call, server.url, *WRITE, retries=0).code == Overloaded.code
    assert len(server.received) == 3


def test_a_redirect_within_the_origin_keeps_the_token(call, scripted):
    server = scripted(answer(b"", 307, location="/moved"), answer(["name"]))
    assert call(server.url, "echo.patch", {"name": "n", "text": "t"}, token="secret") == ["name"]
    moved = server.received[1]
    assert (moved.target, moved.headers["authorization"], moved.body) == (
        "/moved",
        "Bearer secret",
        b'{"text":"t"}',
    )


def test_no_header_follows_a_redirect_to_another_origin(call, scripted):
    other = scripted(answer(b"", 302, location="/again"), answer(4))
    server = scripted(answer(b"", 302, location=other.url))
    assert call(server.url, *READ, token="secret", headers={"X-Key": "secret"}) == 4
    assert [request.target for request in other.received if "secret" not in str(request.headers)] == [
        "/",
        "/again",
    ]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_write_does_not_go_to_another_origin(call, scripted, status):
    other = scripted(answer([]))
    error = failure(call, scripted(answer(b"", status, location=other.url)).url, *WRITE)
    assert (error.kinds[0], other.received) == ("UnexpectedResponse", [])
    assert f"redirects to {other.url}" in str(error)


@pytest.mark.parametrize("status", [301, 302, 303])
def test_a_redirect_that_may_follow_a_write_does_not_repeat_it(call, scripted, status):
    server = scripted(answer(b"", status, location="/moved"))
    assert failure(call, server.url, *WRITE).kinds[0] == "UnexpectedResponse"
    assert len(server.received) == 1


@pytest.mark.parametrize("location", ["/loop", "file:///nowhere"])
def test_a_redirect_that_leads_nowhere_is_an_unexpected_response(call, scripted, location):
    server = scripted(answer(b"", 302, location=location))
    assert failure(call, server.url, *READ).kinds[0] == "UnexpectedResponse"


def test_a_cursor_that_never_advances_ends_the_iteration_with_an_error(call, scripted):
    server = scripted(*[answer({"items": [], "next_cursor": "same"})] * 5, DROP)
    error = failure(call, server.url, "count.pages.list", {"to": 1}, retries=0)
    assert (error.kinds[0], len(server.received)) == ("UnexpectedResponse", 2)


@pytest.mark.parametrize("options", [{"token": "sec\nret"}, {"headers": {"X-Key": "sec\nret"}}])
def test_a_value_that_no_header_can_hold_is_not_echoed(call, scripted, options):
    error = failure(call, scripted(answer(1)).url, *READ, **options)
    assert error.kinds[0] == "InvalidInput"
    assert "sec" not in str(error)


@pytest.mark.parametrize("blank", ["", " \n"])
@pytest.mark.parametrize("option", ["url", "token"])
def test_an_empty_url_or_token_never_counts_as_none(call, scripted, option, blank):
    server = scripted(answer(4))
    options = {"url": server.url, option: blank}
    with pytest.raises((ValueError, Failed), match=f"(?i){option} is empty"):
        call(options.pop("url"), *READ, **options)
    assert server.received == []

"""Who gets an answer from `alf-tui serve`."""

import socket

import aiohttp
import httpx
import psutil
import pytest

from alf_tui.store import commands
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, PYTHON, TARGET, eventually
from tests.support.serving import serving


async def socket_status(address, **headers):
    """101 only once the app has drawn on it."""
    async with aiohttp.ClientSession() as session:
        try:
            async with session.ws_connect(address, headers=headers) as opened:
                while b"Board" not in await opened.receive_bytes():
                    pass
                return 101
        except aiohttp.WSServerHandshakeError as error:
            return error.status


def status(address, **headers):
    return httpx.get(address, headers=headers, timeout=60).status_code


async def test_without_the_token_neither_the_page_nor_the_socket_answers(factory):
    with serving(factory) as served:
        assert served.origin.startswith("http://127.0.0.1:")
        for wrong in ("", "/wrong", f"/{served.token[:-1]}", f"/{served.token}x", "/é"):
            for path in ("/", "/page/page.js", "/textual/js/textual.js", f"/?token={served.token}"):
                assert status(served.origin + wrong + path) == 403
            assert await socket_status(f"{served.origin}{wrong}/ws") == 403
        assert not [each for each in psutil.Process(served.process.pid).children() if is_guest(each)]
        assert status(served.link) == status(f"{served.link}textual/js/textual.js") == 200
        assert status(served.link[:-1]) == 302
        assert await socket_status(f"{served.link}ws", Origin=served.origin) == 101


async def test_the_token_is_not_enough_from_another_site_or_by_another_name(factory):
    with serving(factory, "--url", "https://box.example") as served:
        assert served.origin == "https://box.example"
        [port] = [each.laddr.port for each in psutil.Process(served.process.pid).net_connections()]
        page = f"http://127.0.0.1:{port}/{served.token}/"
        hosts = {"box.example": 200, "localhost:9": 200, "[::1]:9": 200, "other.example": 403, "a b:c": 403}
        assert {host: status(page, Host=host) for host in hosts} == hosts
        for origin in ("http://other.example", "http://127.0.0.1:3000", "http://box.example", "null", ""):
            assert await socket_status(f"{page}ws", Origin=origin) == 403
        assert await socket_status(f"{page}ws", Origin="https://box.example") == 101


def is_guest(process):
    try:
        return "alf_tui.web.guest" in process.cmdline()
    except psutil.Error:
        return False


def test_a_job_reaches_the_server_and_cannot_learn_its_token(factory):
    with serving(factory) as served:
        stored = factory.project.state / "serve.link"
        assert served.token in stored.read_text()
        ask = (
            f"import http.client as h; c = h.HTTPConnection('{served.origin.removeprefix('http://')}');"
            " c.request('GET', '/'); print(c.getresponse().status)"
        )
        look = f'{{ cat {stored}; env; {PYTHON} -c "{ask}"; }} > {factory.stage}/calls/seen 2>&1'
        factory.script("developer", 1, {"shell": look, "write": {"t1.txt": "1\n"}})
        factory.ticket(1)
        commands.tell_engine(factory.store, "start", target=str(factory.repo / TARGET))
        factory.wait_for(1, "DONE")
        seen, server = (factory.stage / "calls/seen").read_text(), psutil.Process(served.process.pid)
        assert seen.endswith("403\n")
        assert served.token not in f"{seen} {server.cmdline()} {server.environ()} {served.log.read_text()}"


async def test_a_killed_server_leaves_no_app_behind_and_no_link_that_works(factory):
    async with aiohttp.ClientSession() as session:
        with serving(factory) as first:
            opened = await session.ws_connect(f"{first.link}ws")
            await opened.receive_bytes()
            [guest] = filter(is_guest, psutil.Process(first.process.pid).children())
        eventually(lambda: not is_guest(guest))
    assert "not being served" in factory.alf("serve", "--link", expect=2).stderr
    with serving(factory) as second:
        assert status(f"{second.origin}/{first.token}/") == 403
        assert "served already" in factory.alf("serve", "--port", "0", expect=2).stderr


def test_a_terminal_is_given_the_link(factory):
    with Terminal([ALF, "serve", "--port", "0"], factory.repo) as terminal:
        terminal.until("The app is at http://127.0.0.1:")


@pytest.mark.parametrize("url", ["box.example", "https://box.example/alf", "ftp://box.example"])
def test_a_bad_address_is_named(factory, url):
    assert "--url takes an address" in factory.alf("serve", "--url", url, expect=2).stderr


def test_a_port_that_is_taken_is_named(factory):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = factory.alf("serve", "--port", taken.getsockname()[1], expect=2).stderr
    assert "already in use" in said and "--port" in said

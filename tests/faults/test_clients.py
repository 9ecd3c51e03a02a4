"""Daemons and clients that come at once, or behave badly."""

import io
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd import protocol
from tests.support.product import PATIENCE, until


def connect(sminer):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    with sminer.data.socket_address() as address:
        connection.connect(address)
    return closing(connection)


def answer(connection):
    return protocol.receive(connection.recv, protocol.MAX_REPLY)


def test_of_two_daemons_started_at_once_one_runs(decided, sminer):
    sminer.stop()
    both = [sminer.spawn("sminerd", stderr=subprocess.PIPE, text=True) for _ in range(2)]
    [loser] = until(lambda: [daemon for daemon in both if daemon.poll() is not None])
    assert (loser.returncode, "already running" in loser.stderr.read()) == (5, True)
    assert sminer.status().pid in {daemon.pid for daemon in both} - {loser.pid}
    decided()


def test_a_stale_socket(decided, sminer):
    sminer.daemon.kill()
    sminer.daemon.wait()
    assert sminer.data.socket.exists()
    assert sminer.json("status")["running"] is False
    decided()


def test_a_temporary_daemon_has_ended_when_its_command_has(history, sminer):
    with sminer.client() as client:
        client.ingest()
        pid = client.status().pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert not sminer.data.socket.exists()


def test_sminerd_takes_over_from_a_temporary_daemon(history, sminer):
    watch = sminer.watch()
    sminer.start()
    watch.next("ready")
    [session] = history.correct(1)
    assert watch.next("signal")["session"] == session.id


def test_a_data_directory_too_long_for_a_socket_address(history, monkeypatch, sminer, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / ("long " * 40)))
    history.correct(3)
    sminer.start(env={"XDG_RUNTIME_DIR": str(tmp_path)})
    assert (len(sminer.findings()), sminer.json("status")["pid"]) == (1, sminer.daemon.pid)


@pytest.mark.parametrize("running", [True, False], ids=["a service", "no service"])
def test_fifty_clients_at_once(decided, sminer, running):
    def listed(_):
        with sminer.client() as client:
            return tuple(one.id for one in client.findings("all").findings)

    if not running:
        sminer.stop()
    with ThreadPoolExecutor(50) as pool:
        assert len(set(pool.map(listed, range(50)))) == 1
    assert sminer.status().running is running
    decided()


def test_clients_that_stall_babble_or_never_read(decided, sminer):
    with connect(sminer) as stalled, connect(sminer) as deaf:
        stalled.sendall(b"\x00\x00\x01\x00half")
        deaf.setblocking(False)
        with suppress(BlockingIOError):
            deaf.sendall(protocol.pack({"method": "signal.list"}) * 500)
        for nonsense in (
            b"GET / HTTP/1.1\r\n\r\n",
            b"\xff\xff\xff\xff",
            protocol.frame(b"\xc1"),
            protocol.frame(b"\x01"),
        ):
            with connect(sminer) as babbler:
                babbler.sendall(nonsense)
                assert answer(babbler)["error"]["message"].startswith("Bad frame")
        decided()
        assert stalled.recv(1) == b""


def test_a_bad_request_gets_an_error_and_the_connection_goes_on(sminer):
    sminer.start()
    requests = [{"method": "nope"}, {"method": ["report"]}, {"method": "report", "params": {"min_count": "many"}}]
    requests += [{"method": "report", "params": {"window": "soon"}}, {"method": "finding.show", "params": 7}]
    with connect(sminer) as connection:
        for number, request in enumerate(requests):
            connection.sendall(protocol.pack(request | {"id": number}))
            reply = answer(connection)
            assert (reply["id"], reply["error"]["code"]) == (number, "usage")
        connection.sendall(protocol.pack({"method": "daemon.hello", "params": {"from_the_future": 1}}))
        assert answer(connection)["result"]["pid"] == sminer.daemon.pid


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another user")
def test_another_users_connection_is_refused_even_if_the_modes_let_it_in(decided, sminer):
    sminer.data.root.chmod(0o711)
    sminer.data.socket.chmod(0o666)
    script = (
        "import os, socket, sys\ns = socket.socket(socket.AF_UNIX)\nos.setuid(65534)\n"
        "s.connect('sminerd.sock')\nsys.stdout.buffer.write(s.recv(999))"
    )
    judged = subprocess.run(
        [sys.executable, "-c", script], cwd=sminer.data.root, capture_output=True, check=True
    ).stdout
    assert "another user" in protocol.receive(io.BytesIO(judged).read, 999)["error"]["message"]
    decided()


MESSAGES = st.dictionaries(st.text(), st.none() | st.integers(-(2**63), 2**63) | st.text() | st.binary(), max_size=4)


@given(st.lists(MESSAGES, max_size=4), st.integers(1, 9))
def test_frames_survive_any_splitting(messages, piece):
    stream = io.BytesIO(b"".join(map(protocol.pack, messages)))
    assert list(iter(lambda: protocol.receive(lambda size: stream.read(min(size, piece)), 1 << 20), None)) == messages


@given(MESSAGES, st.data())
def test_a_cut_frame_is_never_taken_for_the_end(message, data):
    frame = protocol.pack(message)
    with pytest.raises(protocol.FrameError):
        protocol.receive(io.BytesIO(frame[: data.draw(st.integers(1, len(frame) - 1))]).read, 1 << 20)


@given(st.binary(max_size=40))
def test_any_body_is_a_map_or_a_frame_error(body):
    with suppress(protocol.FrameError):
        assert isinstance(protocol.receive(io.BytesIO(protocol.frame(body)).read, 100), dict)


def test_a_daemon_under_nohup_outlives_its_terminal(history, sminer):
    daemon = sminer.start(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    daemon.send_signal(signal.SIGHUP)
    sminer.run("ingest")
    assert sminer.status().pid == daemon.pid

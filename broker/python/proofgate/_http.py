"""Judging through httpgate's POST /jobs.

A request holds jobs of one batch only, and has a thread and a connection to
itself: hanging up is how they are cancelled.
"""

from __future__ import annotations

import collections
import contextlib
import http.client
import json
import os
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from proofgate._batch import CLOSED, Batch, Channel
from proofgate._jobs import Job, without_candidate
from proofgate._processes import LOCK
from proofgate._verdict import Verdict, VerifierError

REQUESTS_MAX = 256  # at once
BODY_BYTES = 4 << 20  # after which the next job begins another request
CONNECT_SECONDS = 30
PATIENCE = 600.0  # seconds with a full queue, and no verdict for any call
PAUSE = 1.0  # before it is asked again


class Endpoint(NamedTuple):
    """A server, and the terms on which its verdicts are wanted."""

    url: str
    key: str | None
    file: bool
    policy: str
    pin: str | None

    def check(self) -> None:
        parts = urlsplit(self.url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc:
            raise ValueError("server must be like http://HOST:PORT; give a"
                             " key with key=")
        key = self.key or ""
        if not key.isascii() or not key.isprintable():
            raise ValueError("key must be one word of ASCII")


class Request:
    def __init__(self, batch: Batch, lines: list[tuple[int, bytes]]) -> None:
        self.batch = batch
        self.lines = lines  # each with its place in the batch
        self.socket: socket.socket | None = None
        self.dropped = threading.Event()

    def hang_up(self) -> None:
        self.dropped.set()
        if self.socket is not None:
            with contextlib.suppress(OSError):
                # Below any TLS, whose state is the reading thread's.
                socket.socket.shutdown(self.socket, socket.SHUT_RDWR)

    def release(self) -> None:
        with LOCK:
            self.socket = None


def _keep_alive(connection: socket.socket) -> None:
    """A proof may take any time, but a host that has gone is noticed."""
    connection.settimeout(None)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 10)


def _detail(response: http.client.HTTPResponse) -> str:
    with contextlib.suppress(ValueError, LookupError, TypeError):
        return str(json.loads(response.read(4096))["detail"])
    return response.reason


def _call_too_large(members: dict[str, Any]) -> None:
    """Mend the verdict of a job that was sent without its candidate."""
    if members["reasons"] == ["no_code"]:
        members["reasons"] = ["too_large"]
        members["messages"][0]["data"] = (
            "the candidate is longer than the server takes in one request")


class Remote(Channel):
    """It holds no state that a failure could spoil, so it never retires."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        self._endpoint = endpoint
        self._serial = 0
        self._waiting: collections.deque[Request] = collections.deque()
        self._open: set[Request] = set()
        self._threads: set[threading.Thread] = set()
        self._last_verdict = 0.0
        self._began()

    def submit(self, jobs: Sequence[Job]) -> Future[list[Verdict]]:
        batch = Batch(jobs)
        batch.future.add_done_callback(lambda _: self._batch_done(batch))
        size = BODY_BYTES
        while batch.unsent:
            if size >= BODY_BYTES:
                self._waiting.append(Request(batch, []))
                size = 0
            place, job = batch.unsent.popleft()
            self._serial += 1
            line = job.line(self._serial if job.id is None else None)
            self._waiting[-1].lines.append((place, line))
            size += len(line)
        self._dispatch()
        return batch.future

    def stop(self) -> None:
        with LOCK:
            self.taking_work = False
            for batch in [*(r.batch for r in (*self._waiting, *self._open)),
                          *(batch for batch, _ in self._doubtful)]:
                batch.fail(CLOSED)
            self._ended()

    def close(self) -> None:
        """A thread that is still connecting sends nothing, and is left."""
        with LOCK:
            self.stop()
            threads = list(self._threads)
        deadline = time.monotonic() + PAUSE
        for thread in threads:
            if thread is not threading.current_thread():
                thread.join(max(0, deadline - time.monotonic()))

    def disown(self) -> None:
        self.taking_work = False
        for request in self._open:
            if request.socket is not None and request.socket.fileno() != -1:
                os.close(request.socket.detach())
        self._open, self._threads = set(), set()
        self._waiting.clear()
        self._doubtful.clear()

    def _batch_done(self, batch: Batch) -> None:
        if len(batch.verdicts) < len(batch.ids):
            with LOCK:
                for request in list(self._open):
                    if request.batch is batch:
                        request.hang_up()

    def _dispatch(self) -> None:
        while self._waiting and len(self._open) < REQUESTS_MAX:
            request = self._waiting.popleft()
            if not request.batch.wanted:
                continue
            thread = threading.Thread(
                target=self._run, args=[request], name="proofgate",
                daemon=True)
            try:
                thread.start()
            except RuntimeError as error:
                request.batch.fail(f"cannot start a thread: {error}")
            else:
                self._open.add(request)
                self._threads.add(thread)

    def _run(self, request: Request) -> None:
        try:
            self._deliver(request, request.lines)
        except Exception as error:
            why = error if isinstance(error, VerifierError) else repr(error)
            request.batch.fail(f"{self._endpoint.url}: {why}")
        with LOCK:
            self._open.discard(request)
            self._threads.discard(threading.current_thread())
            self._dispatch()
            self._settle_doubts(bool(self._open))

    def _deliver(self, request: Request,
                 lines: Sequence[tuple[int, bytes]]) -> None:
        """Wait for a full queue, and halve a body that is too large.

        A job that is too large by itself goes again without its candidate, so
        that the server still rules on its problem and gives its labels.
        """
        began, emptied = time.monotonic(), False
        while not request.dropped.is_set():
            status, detail = self._post(request, lines, emptied)
            if status == 200:
                return
            if status == 413 and len(lines) > 1:
                self._deliver(request, lines[:len(lines) // 2])
                self._deliver(request, lines[len(lines) // 2:])
                return
            if status == 413 and not emptied:
                lines = [(at, without_candidate(line)) for at, line in lines]
                emptied = True
                continue
            waited = time.monotonic() - max(began, self._last_verdict)
            if status != 429 or waited > PATIENCE:
                hint = "; give key=, or set PROOFGATE_KEY" * (status == 401)
                raise VerifierError(f"{status} {detail}{hint}")
            request.dropped.wait(PAUSE)

    def _post(self, request: Request, lines: Sequence[tuple[int, bytes]],
              emptied: bool) -> tuple[int, str]:
        endpoint, url = self._endpoint, urlsplit(self._endpoint.url)
        kind = (http.client.HTTPSConnection if url.scheme == "https"
                else http.client.HTTPConnection)
        path = f"{url.path.rstrip('/')}/jobs?code=1{'&file=1' * endpoint.file}"
        headers = {"Content-Type": "application/x-ndjson"}
        if endpoint.key:
            headers["Authorization"] = f"Bearer {endpoint.key}"
        with contextlib.ExitStack() as stack:
            connection = stack.enter_context(contextlib.closing(
                kind(url.netloc, timeout=CONNECT_SECONDS)))
            connection.connect()
            _keep_alive(connection.sock)
            with LOCK:
                if request.dropped.is_set():
                    raise VerifierError("cancelled")
                request.socket = connection.sock
            stack.callback(request.release)
            # A refusal can come before the whole body has gone.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request(
                    "POST", path, b"".join(line for _, line in lines), headers)
            response = stack.enter_context(connection.getresponse())
            if response.status != 200:
                return response.status, _detail(response)
            for place, _ in lines:
                self._receive(request.batch, place, response.readline(),
                              emptied)
            response.read(1)  # to its end, or the server counts a hang-up
        return 200, ""

    def _receive(self, batch: Batch, place: int, line: bytes,
                 emptied: bool) -> None:
        if not line.endswith(b"\n"):
            raise VerifierError("the reply was cut short; the server's"
                                " standard error may say why")
        members = json.loads(line)
        self._check_terms(members)
        if emptied:
            _call_too_large(members)
        with LOCK:
            self._last_verdict = time.monotonic()
            self._take(batch, place, members)
            self._settle_doubts(more_to_come=True)

    def _check_terms(self, members: dict[str, Any]) -> None:
        """The server chooses these, and a reward must not change unseen."""
        policy, pin = members["policy"], members["pin"]
        if policy not in (None, self._endpoint.policy):
            raise VerifierError(
                f"its policy is {policy!r}, and not {self._endpoint.policy!r};"
                " change policy=, or httpgate -p")
        if pin and self._endpoint.pin and (
                pin["hash"] != self._endpoint.pin.lower()):
            raise VerifierError(f"its pin is {pin['hash']}, and not ours")

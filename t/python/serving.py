"""A Verifier whose server is a broker's socket, or httpgate."""

import asyncio
import http.server
import json
import os
import pickle
import signal
import socket
import subprocess
import tempfile
import threading
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from proofgate import Verifier, VerifierError, _http, verl
from support import (CLAIM, GOOD, SCRIPTED, STATEMENT, eventually, fenced,
                     script, status)

ENDLESS = [STATEMENT] * 3, [script("sleep", i) for i in range(3)]


def start(case, *argv, **more):
    server = subprocess.Popen(argv, stderr=subprocess.DEVNULL, **more)
    case.addClassCleanup(server.wait)
    case.addClassCleanup(server.kill)
    return server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


class Socket(unittest.TestCase):
    """Http repeats these, with httpgate in front of the same socket."""

    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.socket = Path(folder) / "pool"
        cls.broker = start(cls, "broker", "--listen", cls.socket, "-j2",
                           "-m256", *SCRIPTED)
        eventually(lambda: status(cls.socket).get("ready"))
        cls.settings = {"server": str(cls.socket)}

    def verifier(self, **more):
        return self.enterContext(Verifier(**{**self.settings, **more}))

    def await_busy(self, count):
        eventually(lambda: status(self.socket)["busy"] == count)

    def assert_dropped(self):
        self.await_busy(0)
        self.assertEqual(status(self.socket)["queued"], 0)

    def test_verdicts_labels_and_limits(self):
        verifier = self.verifier(timeout=7, memory=128, file=True)
        verdicts = verifier.verify_batch(
            [STATEMENT, STATEMENT, STATEMENT, None],
            [script("sleep=50"), script("error"), "no fence", GOOD],
            ids=["a", "a", 3, None], metas=range(4), heartbeats=99)
        self.assertEqual([(v.reward, v.id, v.meta) for v in verdicts],
                         [(1, "a", 0), (0, "a", 1), (0, 3, 2), (None, 4, 3)])
        self.assertEqual(verdicts[0].raw["limits"],
                         {"cpu": 7, "memory": 128, "heartbeats": 99})
        for text in verdicts[0].code, verdicts[0].file:
            self.assertIn("sleep=50", text)
        copy = self.enterContext(pickle.loads(pickle.dumps(verifier)))
        self.assertTrue(copy.verify(STATEMENT, GOOD))
        self.assertTrue(
            self.verifier(self_stated=True).verify(None, GOOD).self_stated)

    def test_cancelling(self):
        async def main():
            doomed = asyncio.ensure_future(
                verifier.verify_batch_async(*ENDLESS))
            await asyncio.to_thread(self.await_busy, 2)
            other = asyncio.ensure_future(
                verifier.verify_async(STATEMENT, GOOD))
            await asyncio.sleep(0)
            doomed.cancel()
            self.assertTrue(await asyncio.wait_for(other, 60))
        verifier = self.verifier()
        asyncio.run(main())
        self.assert_dropped()

    def test_interrupting(self):
        def interrupt():
            self.await_busy(2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(
            signal.SIGINT, signal.default_int_handler))
        verifier = self.verifier()
        with ThreadPoolExecutor() as pool:
            pool.submit(interrupt)
            with self.assertRaises(KeyboardInterrupt):
                verifier.verify_batch(*ENDLESS)
        self.assert_dropped()
        self.assertTrue(verifier.verify(STATEMENT, GOOD))

    def test_closing(self):
        verifier = self.verifier()
        with ThreadPoolExecutor() as pool:
            stuck = pool.submit(verifier.verify_batch, *ENDLESS)
            self.await_busy(2)
            verifier.close()
            with self.assertRaisesRegex(VerifierError, "closed"):
                stuck.result()
        self.assert_dropped()

    def test_a_forgotten_project_and_another_pin_raise(self):
        header = "import Script.Missing\n"
        job = header + STATEMENT, fenced(f"{header}{CLAIM} rfl")
        verifier = self.verifier(pin=status(self.socket)["pin"]["hash"])
        with self.assertRaisesRegex(VerifierError, "imports have loaded"):
            verifier.verify(*job)
        self.assertTrue(verifier.verify(STATEMENT, GOOD))
        self.assertTrue(verifier.verify(*job).invalid)
        with self.assertRaisesRegex(VerifierError, "pin"):
            self.verifier(pin="0" * 64).verify(STATEMENT, GOOD)
        with self.assertRaisesRegex(ValueError, "for the server to choose"):
            self.verifier(workers=1)

    def test_zz_the_broker_is_killed(self):
        """The tests run in the order of their names."""
        verifier = self.verifier()
        with ThreadPoolExecutor() as pool:
            stuck = pool.submit(verifier.verify_batch, *ENDLESS)
            self.await_busy(2)
            self.broker.kill()
            self.assertIsInstance(stuck.exception(), VerifierError)
        with self.assertRaisesRegex(VerifierError, "nobody listens|503"):
            verl.compute_score("lean", GOOD, STATEMENT, **self.settings)


class Http(Socket):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        address = f"127.0.0.1:{free_port()}"
        start(cls, "httpgate", "--listen", address, "--connect", cls.socket,
              "--self-stated", "--max-body", "1",
              env={**os.environ, "PROOFGATE_KEY": "sesame"})
        cls.settings = {"server": f"http://{address}", "key": "sesame"}
        eventually(cls.healthy)

    @classmethod
    def healthy(cls):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(cls.settings["server"] + "/health"):
                return True
        except OSError as error:
            getattr(error, "close", bool)()

    def test_the_key_and_the_policy(self):
        with self.assertRaisesRegex(VerifierError, "401 Invalid API key"):
            self.verifier(key="barley").verify(STATEMENT, "x" * 3_000_000)
        with mock.patch.dict(os.environ, PROOFGATE_KEY="sesame"):
            self.assertTrue(self.verifier(key=None).verify(STATEMENT, GOOD))
        with self.assertRaisesRegex(VerifierError, "policy is 'strict'"):
            self.verifier(policy="open").verify(STATEMENT, GOOD)

    def test_a_batch_larger_than_a_request(self):
        texts = ["x" * 400_000 + script("error" * (i % 2), i)
                 for i in range(12)]
        verdicts = self.verifier().verify_batch([STATEMENT] * 12, texts)
        self.assertEqual([v.reward for v in verdicts], [1, 0] * 6)

    def test_a_candidate_larger_than_a_request(self):
        jobs = [STATEMENT] * 2, [GOOD, script(note="x" * 2_000_000)]
        good, long = self.verifier().verify_batch(*jobs, metas=[1, 2])
        self.assertTrue(good)
        self.assertEqual((long.verdict, long.reward, long.reasons, long.meta),
                         ("reject", 0, ["too_large"], 2))
        with self.assertRaisesRegex(VerifierError, "413"):
            self.verifier().verify(STATEMENT, GOOD, meta="x" * 2_000_000)

    def test_more_calls_than_connections(self):
        async def main(verifier):
            return await asyncio.gather(*(
                verifier.verify_async(STATEMENT, script("error" * (i % 2), i))
                for i in range(12)))
        with mock.patch.object(_http, "REQUESTS_MAX", 3):
            verdicts = asyncio.run(main(self.verifier()))
        self.assertEqual([v.reward for v in verdicts], [1, 0] * 6)


def line(**members):
    return json.dumps({"verdict": "accept", "reward": 1, "reasons": [],
                       "policy": "strict", "pin": None, **members}) + "\n"


class Mock(unittest.TestCase):
    """Replies that httpgate cannot be made to give on demand."""

    def ask(self, *replies):
        replies = list(replies)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                code, text = replies.pop(0) if replies[1:] else replies[0]
                self.send_response(code)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                with mock.patch.object(_http, "PAUSE", 0.01), Verifier(
                        server=f"http://127.0.0.1:{server.server_port}") as v:
                    return v.verify_batch([STATEMENT] * 2, [GOOD] * 2)
            finally:
                server.shutdown()

    def test_a_full_queue_is_waited_for_but_not_for_ever(self):
        full = 429, '{"detail": "the queue is full"}'
        verdicts = self.ask(full, full, (200, line() * 2))
        self.assertEqual([v.reward for v in verdicts], [1, 1])
        with mock.patch.object(_http, "PATIENCE", 0.05):
            with self.assertRaisesRegex(VerifierError, "429 the queue is"):
                self.ask(full)

    def test_what_is_no_answer_raises(self):
        lost = line(verdict="error", reward=None, reasons=["infrastructure"])
        for reply, pattern in (
                ((503, '{"detail": "it failed"}'), "503 it failed"),
                ((502, "<html>"), "502 Bad Gateway"),
                ((200, line()), "cut short"),
                ((200, line() + line()[:-1]), "cut short"),
                ((200, "<html>\n"), "JSONDecodeError"),
                ((200, "{}\n{}\n"), "KeyError"),
                ((200, line() + lost), "the verifier failed")):
            with self.subTest(reply):
                with self.assertRaisesRegex(VerifierError, pattern):
                    self.ask(reply)

    def test_nobody_listens(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
            with Verifier(server=url) as verifier:
                with self.assertRaisesRegex(VerifierError, "refused"):
                    verifier.verify(STATEMENT, GOOD)

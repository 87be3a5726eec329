"""A pipeline lasts as long as its Verifier and its interpreter, no longer."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor

from support import GOOD, STATEMENT, all_end, descendants, scripted

# With a proof that never ends in hand, it waits to be told how to leave.
BUSY = """
import os, sys, threading, support as s
verifier = s.scripted()
threading.excepthook = lambda _: None
threading.Thread(target=verifier.verify, daemon=True,
                 args=(s.STATEMENT, s.script("sleep"))).start()
s.eventually(lambda: verifier._pipeline and verifier._pipeline._sent)
assert verifier.verify(s.STATEMENT, s.GOOD)
print(flush=True)
exec(input())
"""


def judge(verifier):
    return verifier.verify(STATEMENT, GOOD), list(descendants()), verifier


class Lifetime(unittest.TestCase):
    def setUp(self):
        self.others = set(descendants())  # multiprocessing's own

    def tearDown(self):
        self.assertNotIn("broker", descendants().values())

    def test_close_leaves_no_process_and_no_descriptor(self):
        before = os.listdir("/proc/self/fd")
        with scripted() as verifier:
            pids = judge(verifier)[1]
        self.assertEqual(os.listdir("/proc/self/fd"), before)
        all_end(set(pids) - self.others)

    def test_one_that_is_dropped_ends(self):
        all_end(set(judge(scripted())[1]) - self.others)

    def test_a_pickle_holds_settings_alone(self):
        with scripted(form="proof") as verifier:
            verifier.verify(STATEMENT, GOOD)
            before = descendants()
            copy = pickle.loads(pickle.dumps(verifier))
            self.assertEqual(descendants(), before)
            with copy:
                proof = STATEMENT.replace("sorry", "rfl")
                self.assertTrue(copy.verify(STATEMENT, proof))
            self.assertTrue(verifier.verify(STATEMENT, proof))

    def test_workers_of_a_pool_have_their_own(self):
        for method in "fork", "spawn":
            context = multiprocessing.get_context(method)
            with scripted() as verifier:
                with ProcessPoolExecutor(2, context) as pool:
                    results = list(pool.map(judge, [verifier] * 3))
                for verdict, pids, _ in results:
                    self.assertTrue(verdict)
                    all_end(pids)
                self.assertTrue(verifier.verify(STATEMENT, GOOD))

    def test_a_fork_neither_uses_nor_ends_its_parents(self):
        with scripted() as verifier:
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
            ours = descendants()
            pid = os.fork()
            if pid == 0:
                try:
                    assert verifier.verify(STATEMENT, GOOD)
                    assert "broker" in descendants().values()
                    verifier.close()
                    os._exit(0)
                finally:
                    os._exit(1)
            self.assertEqual(os.waitpid(pid, 0), (pid, 0))
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
            self.assertLessEqual(set(ours), set(descendants()))

    def test_every_way_out_of_the_interpreter(self):
        ways = ["pass", "raise KeyboardInterrupt", "os._exit(0)",
                f"os.kill(os.getpid(), {signal.SIGKILL:d})",
                "os.fork() or sys.stdin.read(); os._exit(0)"]
        for way in ways:
            with self.subTest(way), subprocess.Popen(
                    [sys.executable, "-Bc", BUSY], stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                    text=True) as python:
                self.assertEqual(python.stdout.readline(), "\n")
                pids = descendants(python.pid)
                self.assertIn("broker", pids.values())
                print(way, file=python.stdin, flush=True)
                python.wait()
                all_end(pids)

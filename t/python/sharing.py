"""The pool that the rewards of a host's ranks share."""

import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from proofgate import Verifier, VerifierError, _pool, trl
from support import (GOOD, SCRIPTED, STATEMENT, all_end, descendants,
                     eventually, script, status)

SETTINGS = {"workers": 2, "memory": 256, "options": ["--code", *SCRIPTED]}

# It prints a reward for each line of words for the scripted engine.
RANK = """
import sys, support as s
from proofgate import trl, verl
from sharing import SETTINGS
reward = trl.ProofReward(policy="relaxed", **SETTINGS)
print(flush=True)
for words in sys.stdin:
    text = s.script(words.strip())
    print(reward(completions=[text], statement=[s.STATEMENT])[0]
          if sys.argv[1] == "trl" else
          verl.compute_score("", text, s.STATEMENT, **SETTINGS)["score"],
          flush=True)
"""


def server_of(path):
    with socket.socket(socket.AF_UNIX) as probe:
        probe.connect(str(path))
        return struct.unpack("3i", probe.getsockopt(
            socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def tell(rank, words=""):
    print(words, file=rank.stdin, flush=True)


class Sharing(unittest.TestCase):
    def setUp(self):
        base = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(mock.patch.dict(os.environ, XDG_RUNTIME_DIR=base))
        self.enterContext(mock.patch.object(tempfile, "tempdir", base))
        self.folder = Path(base) / f"proofgate-pools-{os.geteuid()}"
        self.addCleanup(self.end_pools)

    def sockets(self):
        return list(self.folder.glob("*.sock"))

    def end_pools(self):
        for path in self.sockets():
            if _pool._listens(path):
                os.kill(pid := server_of(path), signal.SIGTERM)
                all_end([pid])

    def rank(self, kind):
        rank = self.enterContext(subprocess.Popen(
            [sys.executable, "-Bc", RANK, kind], stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, text=True))
        self.addCleanup(rank.kill)
        return rank

    def verifier(self, **more):
        return self.enterContext(
            trl.ProofReward(**{**SETTINGS, **more}).verifier)

    def test_it_is_not_bound_to_the_first_ranks_cores(self):
        cores = os.sched_getaffinity(0)
        if len(cores) == 1:
            self.skipTest("there is only one core")
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        self.assertTrue(self.verifier().verify(STATEMENT, GOOD))
        (path,) = self.sockets()
        self.assertLessEqual(cores, os.sched_getaffinity(server_of(path)))
        self.assertEqual(os.sched_getaffinity(0), {min(cores)})

    def test_ranks_race_to_start_it_and_are_killed(self):
        ranks = [self.rank(kind) for kind in ("trl", "verl") * 2]
        for rank in ranks:
            rank.stdout.readline()
        for rank in ranks:
            tell(rank)
        self.assertEqual([r.stdout.readline() for r in ranks], ["1.0\n"] * 4)
        (path,) = self.sockets()
        self.assertEqual(status(path)["clients"], 4)
        self.assertEqual(self.folder.stat().st_mode & 0o777, 0o700)
        server = server_of(path)
        self.assertNotIn(server, descendants())

        last = self.verifier()
        tell(ranks[0], "sleep")
        eventually(lambda: status(path)["busy"] == 1)
        for rank in ranks:
            rank.kill()
        eventually(lambda: [status(path)[key] for key in ("clients", "busy")]
                   == [1, 0])
        self.assertTrue(last.verify(STATEMENT, GOOD))
        self.assertEqual(server_of(path), server)
        pool = [server, *descendants(server)]
        last.close()
        all_end(pool)
        self.assertEqual(self.sockets(), [])

    def test_a_killed_pool_raises_and_is_replaced(self):
        verifier = self.verifier()
        (path,) = self.sockets()
        with ThreadPoolExecutor() as threads:
            stuck = threads.submit(verifier.verify, STATEMENT, script("sleep"))
            eventually(lambda: status(path)["busy"] == 1)
            os.kill(server := server_of(path), signal.SIGKILL)
            self.assertIsInstance(stuck.exception(), VerifierError)
        self.assertTrue(verifier.verify(STATEMENT, GOOD))
        self.assertNotEqual(server_of(path), server)

    def test_a_pool_that_leaves_as_we_come_is_replaced(self):
        join, joins = _pool.Pool.join, []

        def too_late(*arguments):
            joins.append(join(*arguments))
            if len(joins) == 1:
                self.end_pools()
            return joins[-1]
        with mock.patch.object(_pool.Pool, "join", too_late):
            self.assertTrue(self.verifier().verify(STATEMENT, GOOD))
        self.assertGreater(len(joins), 1)

    def test_other_settings_have_another_pool_or_none(self):
        verdicts = [self.verifier(**more).verify(STATEMENT, GOOD) for more in (
            {}, {"time": 5}, {"timeout": 9}, {"timeout": 8, "share": False})]
        self.assertEqual([v.raw["limits"]["cpu"] for v in verdicts],
                         [180, 5, 9, 8])
        self.assertEqual(sorted(status(s)["clients"] for s in self.sockets()),
                         [1, 2])

    def test_what_the_pool_says_as_it_fails_reaches_the_caller(self):
        with self.assertRaisesRegex(VerifierError, "/nonexistent"):
            with Verifier(share=True, project="/nonexistent") as verifier:
                verifier.verify(STATEMENT, GOOD)

    def test_a_folder_that_others_can_reach_is_not_used(self):
        self.folder.mkdir()
        self.folder.chmod(0o755)
        with self.assertLogs("proofgate") as logs:
            self.assertTrue(self.verifier().verify(STATEMENT, GOOD))
        self.assertIn("shares no pool", logs.output[0])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_option_that_no_server_takes_still_works(self):
        with self.assertLogs("proofgate") as logs:
            verifier = self.verifier(options=["-kj1", *SCRIPTED])
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
        self.assertIn("not with --listen", logs.output[0])

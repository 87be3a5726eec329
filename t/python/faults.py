"""A broken verifier raises through every way in, and a retry starts afresh."""

import os
import shutil
import signal
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from proofgate import VerifierError, trl, verl
from support import (CLAIM, GOOD, STATEMENT, all_end, child,
                     eventually, fenced, processes, script, scripted,
                     verl_settings)


def brokers():
    return [pid for pid, entry in processes().items()
            if entry == ("broker", os.getpid())]


def importing(name):
    return f"import {name}\n{STATEMENT}", fenced(f"import {name}\n{CLAIM} rfl")


class Faults(unittest.TestCase):
    def setUp(self):
        self.pool = self.enterContext(ThreadPoolExecutor())

    def score(self, **more):
        settings = self.enterContext(verl_settings(**more))
        return lambda statement, text: verl.compute_score(
            "lean", text, statement, **settings)

    def with_gate(self, edit):
        """A folder of programs whose lexgate has its output edited by sed."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "broker").symlink_to(shutil.which("broker"))
        (folder / "lexgate").write_text(
            f"#!/bin/sh\n{shutil.which('lexgate')} \"$@\" | sed -u '{edit}'\n")
        (folder / "lexgate").chmod(0o755)
        return folder

    def test_lexgate_killed_with_a_plan_half_written(self):
        folder = self.with_gate("")
        (folder / "lexgate").write_text(
            "#!/bin/sh\nread -r job; printf '{\"schema\":1,'; kill -9 $$\n")
        score = self.score(bin_dir=folder)
        with self.assertRaisesRegex(VerifierError, "lexgate was killed"):
            score(STATEMENT, GOOD)
        (folder / "lexgate").write_text(
            f"#!/bin/sh\nexec {shutil.which('lexgate')} \"$@\"\n")
        self.assertEqual(score(STATEMENT, GOOD)["score"], 1)

    def test_lexgate_killed_beside_a_proof_that_never_ends(self):
        with scripted() as verifier:
            stuck = self.pool.submit(
                verifier.verify, STATEMENT, script("sleep"))
            eventually(lambda: verifier._pipeline._sent)
            os.kill(child("lexgate"), signal.SIGKILL)
            with self.assertRaisesRegex(VerifierError, "lexgate was killed"):
                stuck.result(60)

    def test_a_plan_that_broker_or_its_worker_cannot_read(self):
        for edit in ('/"plan"/s/.$//', '/"plan"/s/"schema":1/"schema":2/',
                     's/"steps":./&7,/'):
            with self.subTest(edit), scripted(
                    bin_dir=self.with_gate(edit)) as verifier:
                with self.assertRaisesRegex(VerifierError, "not a plan"):
                    trl.ProofReward(verifier)(
                        completions=[GOOD], statement=[STATEMENT])

    def test_verl_gives_no_0_when_lean_dies_importing(self):
        score = self.score()
        self.assertEqual(score(STATEMENT, GOOD)["score"], 1)
        self.assertEqual(score(*importing("Script.Missing"))["invalid"], 1)
        with self.assertRaisesRegex(VerifierError, "imports do not load"):
            score(*importing("Script.Dies"))

    def test_a_retry_straight_after_an_error(self):
        with scripted() as verifier:
            for _ in range(5):
                with self.assertRaisesRegex(VerifierError, "canary"):
                    verifier.verify(*importing("Script.BadCanary"))
                self.assertTrue(verifier.verify(STATEMENT, GOOD))

    def test_a_failed_call_leaves_the_others_their_pipeline(self):
        folder = self.with_gate('/garble/s/"schema":1/"schema":2/')
        with scripted(bin_dir=folder) as verifier:
            stuck = self.pool.submit(
                verifier.verify, STATEMENT, script("sleep"))
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
            eventually(lambda: verifier._pipeline._sent)
            old = child("broker")
            with self.assertRaisesRegex(VerifierError, "the verifier failed"):
                verifier.verify(STATEMENT, "garble")
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
            self.assertFalse(stuck.done())
            self.assertEqual(len(set(brokers()) - {old}), 1)
        with self.assertRaisesRegex(VerifierError, "closed"):
            stuck.result()
        all_end([old])

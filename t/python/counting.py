"""What a ledger makes of the jobs that Python sends."""

import json
import subprocess
import tempfile
import unittest

from proofgate import verl
from proofgate.trl import ProofReward
from support import SCRIPTED, STATEMENT, script, scripted, verl_settings

ROLLOUTS = [script(), script(), script(), "no fence"]


class Counting(unittest.TestCase):
    def setUp(self):
        self.ledger = self.enterContext(tempfile.TemporaryDirectory()) + "/db"

    def assert_counted(self, jobs, unfinished=False):
        report = json.loads(subprocess.check_output(
            ["tally", "--json", self.ledger], stderr=subprocess.DEVNULL))
        self.assertEqual(
            (report["jobs"], report["pass_at_k"][0]["all"],
             report["unfinished"]), (jobs, 0.75, unfinished))

    def test_a_script_that_is_run_again_adds_nothing_unless_named(self):
        for run, order in (None, 1), (None, -1), ("b", 1):
            with scripted(ledger=self.ledger, run=run) as verifier:
                verifier.verify_batch([STATEMENT] * 4, ROLLOUTS[::order])
        self.assert_counted(8)

    def test_verifiers_that_are_open_at_once_count_apart(self):
        for share in False, True:
            self.ledger += "2"
            ranks = [scripted(ledger=self.ledger, share=share) for _ in "ab"]
            for rank in ranks:
                self.addCleanup(rank.close)
                rank.verify_batch([STATEMENT] * 4, ROLLOUTS)
            self.assert_counted(4, unfinished=True)
            for rank in ranks:
                rank.close()
            self.assert_counted(8)

    def test_every_rollout_of_a_trainer_is_a_sample(self):
        for _ in range(3):
            reward = ProofReward(ledger=self.ledger, workers=1, memory=256,
                                 options=SCRIPTED)
            with reward.verifier:
                reward(completions=ROLLOUTS, statement=[STATEMENT] * 4)
        with verl_settings(ledger=self.ledger) as settings:
            verl.compute_score_batch(None, ROLLOUTS, [STATEMENT] * 4,
                                     **settings)
            self.assert_counted(16)

"""Task options, a job's labels, and the members of a verdict."""

import asyncio
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from proofgate import Declaration, Sorry, Verdict, Verifier, _task, trl, verl
from support import CLAIM, GOOD, STATEMENT, script, scripted, verl_settings

HOLE = "abbrev s : Nat := sorry\n-- 2\ntheorem t : 1 + 1 = s := by sorry"
OPEN = "abbrev s : Nat := sorry\ntheorem t : 1 + 1 = s := by rfl"
FILLED = OPEN.replace("sorry", "2")
FALSE = "theorem t : 2 < 1 := by sorry"
DISPROOF = "theorem t.disproof : ¬ 2 < 1 := by decide"
SKETCH = """theorem a (n : Nat) : n = n := by sorry
theorem b : 1 = 1 := rfl
theorem c : "é∀" = "" := by exact oops
theorem t : 1 + 1 = 2 := a 2"""


class WithLean(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.verifier = Verifier(workers=1, form="proof", policy="relaxed",
                                holes="find", file=True)
        cls.addClassCleanup(cls.verifier.close)

    def test_a_job_wins_over_its_call_and_that_over_the_verifier(self):
        verify = self.verifier.verify_batch
        verdicts = verify([HOLE] * 2, [OPEN, FILLED])
        self.assertEqual([v.reward for v in verdicts], [0, 1])
        self.assertEqual(verdicts[1].holes, "candidate")
        verdicts = verify(
            [HOLE] * 3, [OPEN] * 3, holes="given",
            tasks=[None, {"holes": "find"}, {"holes": None}])
        self.assertEqual([v.reward for v in verdicts], [1, 0, 1])
        self.assertEqual(verdicts[0].holes, "supplied")

    def test_targets_and_assumptions(self):
        lemma = "theorem l : 2 < 1 := by sorry\n"
        job = lemma + FALSE, lemma + FALSE.replace("sorry", "exact l")
        self.assertEqual(self.verifier.verify(*job, targets="t").reward, 0)
        verdict = asyncio.run(self.verifier.verify_async(
            *job, targets=("t",), assume=["l"]))
        self.assertEqual((verdict.reward, verdict.assumed), (1, ["l"]))
        self.assertTrue(self.verifier.verify(*job, targets=["no"]).invalid)

    def test_goals(self):
        verdict = self.verifier.verify(FALSE, DISPROOF, goal="either")
        self.assertEqual((verdict.proved, verdict.code, verdict.feedback),
                         ("negation", DISPROOF, ""))
        self.assertIn(DISPROOF, verdict.file)
        self.assertRegex(verdict.policy_hash, "^[0-9a-f]{64}$")
        verdict = self.verifier.verify(
            "theorem t : n + 0 = (n : Nat) := by", None, goal="statement")
        self.assertEqual((verdict.auto_bound, verdict.feedback),
                         (["n"], "Error: sorry"))

    def test_a_report_and_its_feedback(self):
        verdict = self.verifier.verify(STATEMENT, SKETCH, report=True)
        self.assertEqual(verdict.sorries,
                         [Sorry((1, 34), (1, 39), "n : Nat\n⊢ n = n")])
        self.assertEqual(verdict.declarations, [
            Declaration("a", (1, 0), "sorry", []),
            Declaration("b", (2, 0), "proved", []),
            Declaration("c", (3, 0), "error", []),
            Declaration("t", (4, 0), "depends", ["a"])])
        self.assertEqual(verdict.feedback.split("\n\n")[-1], (
            'Error in line 3:\n'
            '    theorem c : "é∀" = "" := by exact oops\n'
            '                                      ^^^^\n'
            'Unknown identifier `oops`'))

    def test_trl_takes_options_as_keywords_and_from_a_column(self):
        reward = trl.ProofReward(self.verifier, goal="either")
        self.assertEqual(reward(
            completions=[DISPROOF] * 4, statement=[FALSE] * 4,
            proofgate=[None, {"goal": float("nan")}, {"goal": "prove"},
                       {"goal": "refute"}]), [1, 1, 0, None])


class Scripted(unittest.TestCase):
    def test_labels_reach_the_verdict_and_the_ledger(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        labels = [["same", "p", {"step": [1]}], ["same", "p", {"step": [1]}],
                  [1, 7, None], [4, None, "m"]]
        ids, problem_ids, metas = zip(*labels)
        with scripted(ledger=f"{folder}/ledger") as verifier:
            verdicts = verifier.verify_batch(
                [STATEMENT] * 4, [script(), "no fence", GOOD, GOOD],
                ids=[*ids[:3], None], problem_ids=problem_ids, metas=metas)
        self.assertEqual([v.reward for v in verdicts], [1, 0, 1, 1])
        self.assertEqual([[v.id, v.problem_id, v.meta] for v in verdicts],
                         labels)
        stored = map(json.loads, subprocess.check_output(
            ["tally", "--export", "jobs", f"{folder}/ledger"]).splitlines())
        self.assertCountEqual(
            [[job.get(key) for key in ("id", "problem_id", "meta")]
             for job in stored], labels)

    def test_limits_and_self_stated_files(self):
        with scripted(time=9, heartbeats=5000, self_stated=True) as verifier:
            verdict = verifier.verify(None, GOOD, id="x", meta=0, memory=128)
            stated = verifier.verify(STATEMENT, GOOD, time=2.5, memory=999)
        self.assertEqual(
            (verdict.reward, verdict.self_stated, verdict.id, verdict.meta),
            (1, True, "x", 0))
        self.assertEqual(verdict.raw["limits"],
                         {"cpu": 9, "memory": 128, "heartbeats": 5000})
        self.assertEqual(stated.raw["limits"],
                         {"cpu": 2.5, "memory": 256, "heartbeats": 5000})
        self.assertEqual(
            (stated.self_stated, stated.holes, stated.proved, stated.file,
             stated.assumed, stated.sorries, stated.declarations),
            (False, None, None, None, [], [], []))

    def test_verl_takes_options_as_keywords_and_from_an_item(self):
        settings = self.enterContext(verl_settings(targets=["no"]))
        infos = [None, {"proofgate": {"targets": ["t"]}}]
        scores = verl.compute_score_batch(
            None, [GOOD] * 2, [STATEMENT] * 2, infos, **settings)
        self.assertEqual([s["verdict"] for s in scores], ["error", "accept"])
        self.assertEqual(scores[1], asyncio.run(verl.compute_score_async(
            "lean", GOOD, STATEMENT, infos[1], **settings)))


class WithoutPrograms(unittest.TestCase):
    def test_a_mistaken_option_raises(self):
        for option in ({"holes": "fnd"}, {"goal": True}, {"report": "no"},
                       {"targets": []}, {"assume": [1]}, {"time": 0},
                       {"heartbeats": "many"}, {"time": float("nan")}):
            with self.subTest(option):
                with self.assertRaises(ValueError):
                    Verifier().verify(STATEMENT, GOOD, **option)
                with self.assertRaises(ValueError):
                    verl.compute_score("lean", GOOD, STATEMENT, **option)
        with self.assertRaisesRegex(TypeError, "'target'"):
            Verifier().verify(STATEMENT, GOOD, target="t")
        with self.assertRaisesRegex(TypeError, "id is a string or"):
            Verifier().verify(STATEMENT, GOOD, id=1.5)

    def test_the_options_are_lexgates(self):
        source = (Path(__file__).parents[2] / "lib/format/task.c").read_text()
        self.assertEqual(tuple(re.findall(r'\] = \{ "(\w+)", JSON_', source)),
                         _task.KEYS)
        for values in _task.CHOICES.values():
            self.assertIn(f"{{ {json.dumps(values)[1:-1]} }}", source)

    def feedback(self, code, source, pos, end=None, verdict="reject"):
        pos, end = (p and {"line": p[0], "column": p[1]} for p in (pos, end))
        return Verdict.from_json({
            "verdict": verdict, "reward": 0, "reasons": [], "code": code,
            "messages": [
                {"source": source, "severity": severity, "pos": pos,
                 "endPos": end, "data": "why"}
                for severity in ("warning", "error")]}).feedback

    def test_feedback_quotes_only_a_place_in_the_code(self):
        for case in ([CLAIM, "limit", (1, 0)], [None, "gate", (2, 1)],
                     [CLAIM, "lean", (2, 0)],
                     [CLAIM, "lean", (1, 2), (1, 3), "error"]):
            self.assertEqual(self.feedback(*case), "Error: why")
        self.assertEqual(
            self.feedback("a\u2028b\nc de\nf", "lean", (2, 2), (3, 1)),
            "Error in line 2:\n    c de\n      ^^\nwhy")

    def test_feedback_quotes_the_right_part_of_a_long_line(self):
        _, line, mark, _ = self.feedback(
            "x" * 9000 + "oops" + "y" * 9000, "lean", (1, 9000), (1, 9004)
        ).split("\n")
        self.assertEqual((line.index("oops"), "^^^^", len(line)),
                         (mark.index("^"), mark.strip(), 210))

"""Rows and settings mean to Python what they mean to the shell."""

import asyncio
import json
import pickle
import re
import subprocess
import unittest
from pathlib import Path

from proofgate import _jobs, trl, verl
from support import (CLAIM, GOOD, SCRIPTED, STATEMENT, fenced, scripted,
                     verl_settings)

HEADER = "import Other\nopen Nat\n"
WHOLE = "import Own\n" + STATEMENT
OWN = fenced(f"import Own\n{CLAIM} rfl")
THOUGHT = [{"role": "assistant", "content": [
    {"type": "text", "text": GOOD}, {"type": "thinking", "text": "<think>"}]}]

ROWS = [
    {"header": HEADER, "lean4_code": WHOLE, "completion": OWN},
    {"header": HEADER, "lean4_code": WHOLE, "formal_statement": STATEMENT,
     "completion": OWN},
    {"header": HEADER, "lean4_code": None, "formal_statement": STATEMENT,
     "completion": fenced(f"{HEADER}{CLAIM} rfl")},
    {"statement": float("nan"), "lean4_statement": STATEMENT,
     "completion": GOOD},
    {"formal_statement": STATEMENT, "completion": THOUGHT}]
NESTED = {"extra_info": {"formal_statement": STATEMENT}, "completion": GOOD}


def shell(rows):
    """The hash of each row's problem, which the shell must accept."""
    lines = subprocess.run(
        ["sh", "-c", 'lexgate | broker -kj1 "$@"', "sh", *SCRIPTED],
        input="".join(json.dumps(row) + "\n" for row in rows), text=True,
        capture_output=True, check=True).stdout.splitlines()
    verdicts = list(map(json.loads, lines))
    assert [v["reward"] for v in verdicts] == [1] * len(rows), verdicts
    return [v["problem"] for v in verdicts]


def call(reward, rows):
    table = {name: [row.get(name) for row in rows]
             for name in set().union(*rows)}
    return reward(completions=table.pop("completion"), **table)


class Rows(unittest.TestCase):
    def test_trl_reads_each_row_as_the_shell_does(self):
        rows = [*ROWS, NESTED]
        with scripted() as verifier:
            reward = trl.ProofReward(verifier)
            self.assertEqual(call(reward, rows), [1] * len(rows))
            self.assertEqual([v.raw["problem"] for v in reward.last_verdicts],
                             shell(rows))
            named = trl.ProofReward(verifier, statement_column="lean4_code")
            self.assertEqual(call(named, ROWS[:2]), [1, 1])

    def test_so_does_verl(self):
        settings = self.enterContext(verl_settings())
        scores = verl.compute_score_batch(
            None, [row["completion"] for row in ROWS], [None] * len(ROWS),
            ROWS, **settings)
        self.assertEqual([score["score"] for score in scores], [1] * len(ROWS))

    def test_the_columns_for_a_statement_are_lexgates_in_its_order(self):
        source = Path(__file__).parents[2].glob("lexgate/**/layout.c")
        listed = re.search(r'\{ "statement",\s+\{(.*?)\}',
                           next(source).read_text(), re.S)
        self.assertEqual(tuple(re.findall(r'"(.*?)"', listed[1])),
                         _jobs.STATEMENT_COLUMNS)

    def test_a_stand_in_for_the_verifier_gets_every_batch(self):
        seen = []

        class StandIn:
            def verify_batch(self, statements, completions, *, headers,
                             answers):
                seen.append(statements)
                return verifier.verify_batch(
                    pickle.loads(pickle.dumps(statements)), completions,
                    headers=headers, answers=answers)

            async def verify_batch_async(self, **batch):
                return self.verify_batch(**batch)

        with scripted() as verifier:
            reward = trl.ProofReward(StandIn())
            self.assertEqual(call(reward, ROWS[1:3]), [1, 1])
            self.assertEqual(
                asyncio.run(call(reward.score_async, ROWS[1:3])), [1, 1])
        self.assertEqual(seen, [[WHOLE, STATEMENT]] * 2)

    def test_a_chats_tool_calls_do_not_count(self):
        calls = json.loads("[" * 300 + "]" * 300)
        chat = [{"role": "assistant", "content": GOOD, "tool_calls": calls}]
        with scripted() as verifier:
            self.assertTrue(verifier.verify(STATEMENT, chat))

    def test_other_columns_are_not_the_candidate(self):
        row = {"formal_statement": STATEMENT, "proof": f"{CLAIM} rfl", "id": 7,
               "model_output": GOOD, "completion": "no fence"}
        with scripted() as verifier:
            reward = trl.ProofReward(verifier)
            self.assertEqual(call(reward, [row]), [0])
            with self.assertRaisesRegex(KeyError, "statement_column"):
                call(reward, [{"goal": STATEMENT, "completion": GOOD}])

    def test_numbers_need_not_be_integers(self):
        for timeout, cpu in (60.0, 60), (0.5, 1), ("2.5", 3):
            with scripted("--wall", 90.0, timeout=timeout, workers=1.0,
                          memory=256.0) as verifier:
                self.assertEqual(
                    verifier.verify(STATEMENT, GOOD).raw["limits"],
                    {"cpu": cpu, "memory": 256})

    def test_the_documented_keys_are_those_that_verl_reads(self):
        page = Path(__file__).parents[2] / "man/proofgate-python.3"
        for text in verl.__doc__, page.read_text():
            self.assertEqual(
                set(re.findall(r"([\w.]*)custom_reward_function\.", text)),
                {"reward."})

"""The reward functions, called as GRPOTrainer and verl's managers do."""

import asyncio
import functools
import importlib.util
import inspect
import pickle
import unittest

from proofgate import VerifierError, trl, verl
from support import GOOD, INVALID, STATEMENT, WRONG, descendants, fenced

STATEMENTS = [STATEMENT, STATEMENT, INVALID]
TEXTS = [GOOD, WRONG, fenced(INVALID.replace("sorry", "rfl"))]


class TRL(unittest.TestCase):
    def setUp(self):
        self.reward = trl.ProofReward(workers=1)
        self.addCleanup(self.reward.verifier.close)
        self.logs = {}

    def call(self, function, completions=TEXTS, **columns):
        return function(
            prompts=["Prove it."] * 3, completions=completions,
            completion_ids=[[1, 2]] * 3, trainer_state=object(),
            log_extra=self.logs.__setitem__, log_metric=self.logs.__setitem__,
            **columns)

    def test_rewards_and_diagnostics(self):
        rewards = self.call(self.reward, formal_statement=STATEMENTS,
                            name=["a", "b", "c"], answer=[float("nan")] * 3)
        self.assertEqual(repr(rewards), "[1.0, 0.0, None]")
        self.assertEqual(self.logs, {
            "proofgate": ["accept", "reject compile_error",
                          "error reference_invalid"],
            "proofgate/undecided": 0, "proofgate/error": 1 / 3})
        self.assertEqual(self.reward.__name__, "proofgate")

        chats = [[{"role": "assistant", "content": text}] for text in TEXTS]
        self.assertTrue(inspect.iscoroutinefunction(self.reward.score_async))
        self.assertEqual(rewards, asyncio.run(self.call(
            self.reward.score_async, chats, statement=STATEMENTS)))

    def test_a_column_of_the_users_choice_survives_pickling(self):
        reward = pickle.loads(pickle.dumps(
            trl.ProofReward(statement_column="goal", workers=1)))
        self.addCleanup(reward.verifier.close)
        with self.assertRaisesRegex(KeyError, "goal"):
            self.call(reward, statement=STATEMENTS)
        self.assertEqual(
            self.call(reward, goal=STATEMENTS, statement=["In words."] * 3),
            [1, 0, None])

    def test_a_broken_verifier_raises(self):
        with self.assertRaises(VerifierError):
            self.call(trl.ProofReward(project="/nonexistent"),
                      statement=STATEMENTS)


def load(name, **reward_kwargs):
    """verl runs the file anew each time, outside its package."""
    spec = importlib.util.spec_from_file_location("custom", verl.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return functools.partial(getattr(module, name), workers=1, **reward_kwargs)


def infos():
    return [{"formal_statement": statement, "num_turns": None,
             "rollout_reward_scores": {}} for statement in STATEMENTS]


class Verl(unittest.TestCase):
    SCORES = [
        {"score": 1, "acc": 1, "invalid": 0, "verdict": "accept",
         "reasons": ""},
        {"score": 0, "acc": 0, "invalid": 0, "verdict": "reject",
         "reasons": "compile_error"},
        {"score": 0, "acc": 0, "invalid": 1, "verdict": "error",
         "reasons": "reference_invalid"}]

    def test_every_manager_shares_one_pipeline(self):
        items = [dict(data_source="lean", solution_str=text, ground_truth="",
                      extra_info=info) for text, info in zip(TEXTS, infos())]
        self.assertEqual([load("compute_score")(**item) for item in items],
                         self.SCORES)
        self.assertEqual([asyncio.run(load("compute_score_async")(
            **item, reward_router_address="", reward_model_tokenizer=object()))
            for item in items], self.SCORES)
        self.assertEqual(load("compute_score_batch")(
            data_sources=["lean"] * 3, solution_strs=TEXTS,
            ground_truths=[None] * 3, extra_infos=infos()), self.SCORES)
        self.assertEqual([
            name for pid, name in descendants().items() if name == "lexgate"],
            ["lexgate"])

    def test_where_the_statement_and_the_answer_are(self):
        score = load("compute_score")
        self.assertEqual(score("lean", GOOD, STATEMENT, None)["score"], 1)
        self.assertEqual(load("compute_score", statement_column="goal")(
            "lean", GOOD, None, {"goal": STATEMENT})["score"], 1)
        with self.assertRaisesRegex(KeyError, "statement_column"):
            score("lean", GOOD, "42", {"index": 0})

        hole = "abbrev s : Nat := sorry\ntheorem t : 1 + 1 = s := by sorry"
        filled = fenced(hole.replace("sorry", "2", 1).replace("sorry", "rfl"))
        self.assertEqual(
            score("lean", filled, "2", {"statement": hole})["score"], 1)

    def test_a_broken_verifier_raises(self):
        with self.assertRaises(VerifierError):
            load("compute_score", project="/nonexistent")(
                "lean", GOOD, STATEMENT)

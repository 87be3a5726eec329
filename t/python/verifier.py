"""Verifier's calls."""

import asyncio
import os
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

from proofgate import Verifier, VerifierError
from support import (CLAIM, GOOD, INVALID, STATEMENT, WRONG, all_end, child,
                     eventually, fenced, script, scripted)


def outcomes(verdicts):
    return [" ".join([v.verdict, *v.reasons]) for v in verdicts]


class WithLean(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.verifier = Verifier(workers=1)
        cls.addClassCleanup(cls.verifier.close)

    def test_each_kind_of_verdict(self):
        verdicts = self.verifier.verify_batch(
            [STATEMENT, STATEMENT, STATEMENT, INVALID, None,
             "import Nowhere\n" + STATEMENT],
            [WRONG, GOOD, "no fence", fenced(INVALID[:-5] + "rfl"), GOOD,
             fenced(f"import Nowhere\n{CLAIM} rfl")])
        self.assertEqual(outcomes(verdicts), [
            "reject compile_error", "accept", "reject no_code",
            "error reference_invalid", "error bad_job",
            "error reference_invalid"])
        self.assertEqual([v.reward for v in verdicts],
                         [0, 1, 0, None, None, None])
        self.assertEqual([v for v in verdicts if v], verdicts[1:2])
        self.assertIn("True.intro", verdicts[0].messages[0]["data"])

    def test_no_text_earns_an_error(self):
        texts = {
            "\ud800 \0 \udfff\u2028\r\x85" + GOOD: "accept",
            fenced(CLAIM + " rfl -- \\\ud83d"): "reject parse_error",
            fenced(CLAIM + " rfl -- \0"): "reject parse_error",
            "∀" * 2_000_000 + GOOD: "accept",
            "x" * 40_000_000 + GOOD: "reject too_large",
            "": "reject no_code", None: "reject no_code"}
        verdicts = self.verifier.verify_batch([STATEMENT] * len(texts), texts)
        self.assertEqual(outcomes(verdicts), list(texts.values()))

    def test_only_the_models_last_message_counts(self):
        def says(role, content):
            return {"role": role, "content": content}
        chats = [
            [says("assistant", WRONG), says("assistant", GOOD),
             says("tool", WRONG)],
            [says("assistant", [{"type": "text", "text": GOOD}])],
            [says("user", GOOD)], [says("assistant", None)], []]
        verdicts = self.verifier.verify_batch([STATEMENT] * 5, chats)
        self.assertEqual([v.reward for v in verdicts], [1, 1, 0, 0, 0])

    def test_header_and_answer(self):
        problem = "abbrev s : Nat := sorry\ntheorem t : two = s := by sorry"
        proof = fenced("def two := 2\nabbrev s : Nat := 2\n"
                       "theorem t : two = s := by rfl")
        self.assertTrue(self.verifier.verify(
            problem, proof, header="def two := 2\n", answer=2))
        self.assertTrue(self.verifier.verify(
            problem, proof, header="def two := 2\n").invalid)

    def test_policy_and_form(self):
        proof = f"def helper := 1\n{CLAIM} rfl"
        self.assertEqual(self.verifier.verify(STATEMENT, fenced(proof)).reward,
                         0)
        with Verifier(policy="relaxed", form="proof", workers=1,
                      options=["--code"]) as verifier:
            verdict = verifier.verify(STATEMENT, proof)
        self.assertEqual((verdict.reward, verdict.raw["code"]), (1, proof))

    def test_mistaken_calls(self):
        self.assertEqual(self.verifier.verify_batch([], []), [])
        with self.assertRaises(ValueError):
            self.verifier.verify_batch([STATEMENT], [GOOD, GOOD])
        with self.assertRaises(TypeError):
            self.verifier.verify_batch("ab", [GOOD, GOOD])
        with self.assertRaises(TypeError):
            self.verifier.verify(STATEMENT, [GOOD, GOOD])
        with self.assertRaises(ValueError):
            Verifier(form="file")


def mixed(tag, count):
    """Distinct completions, and the reward of each."""
    rewards = [int(i % 3 != 0) for i in range(count)]
    return [script("" if reward else "error", f"{tag} {i}")
            for i, reward in enumerate(rewards)], rewards


class UnderLoad(unittest.TestCase):
    def setUp(self):
        self.verifier = scripted("--code")
        self.addCleanup(self.verifier.close)

    def judge(self, tag, count):
        completions, rewards = mixed(tag, count)
        verdicts = self.verifier.verify_batch([STATEMENT] * count, completions)
        self.assertEqual([v.reward for v in verdicts], rewards)
        for i, verdict in enumerate(verdicts):
            self.assertIn(f"{tag} {i}\n", verdict.raw["code"])

    def test_a_batch_larger_than_every_buffer(self):
        self.judge("x" * 2000, 3000)

    def test_threads_share_one_pipeline(self):
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(self.judge, range(64), [10] * 64))
        child("broker")  # it outlives the thread that started it
        self.judge("after", 1)

    def test_cancelling_one_call_harms_no_other(self):
        async def main():
            completions, rewards = mixed("task", 50)
            doomed = asyncio.ensure_future(self.verifier.verify_batch_async(
                [STATEMENT] * 50, [script("sleep=20", i) for i in range(50)]))
            others = asyncio.gather(*(
                self.verifier.verify_async(STATEMENT, c) for c in completions))
            await asyncio.sleep(0)
            doomed.cancel()
            self.assertEqual([v.reward for v in await others], rewards)
            self.assertTrue(doomed.cancelled())
        asyncio.run(main())
        asyncio.run(main())

    def test_cancelled_proofs_that_never_end_give_up_their_workers(self):
        async def main():
            doomed = asyncio.ensure_future(self.verifier.verify_batch_async(
                [STATEMENT] * 3000,
                [script("sleep", i // 2) for i in range(3000)]))
            await asyncio.to_thread(eventually, lambda: (
                self.verifier._pipeline._gated
                and len(self.verifier._pipeline._sent) > 1000))
            doomed.cancel()
        self.judge("before", 1)
        broker = child("broker")
        asyncio.run(main())
        self.judge("after", 3)
        self.assertEqual(child("broker"), broker)

    def test_the_loop_runs_while_a_proof_does(self):
        async def main():
            async with self.verifier as verifier:
                stuck = asyncio.ensure_future(
                    verifier.verify_async(STATEMENT, script("sleep")))
                self.assertTrue(await verifier.verify_async(STATEMENT, GOOD))
            with self.assertRaisesRegex(VerifierError, "closed"):
                await stuck
        asyncio.run(main())


class Broken(unittest.TestCase):
    def refuses(self, verifier, pattern, statement=STATEMENT, completion=GOOD):
        with self.assertRaisesRegex(VerifierError, pattern), verifier:
            verifier.verify_batch([statement] * 2000, [completion] * 2000)

    def test_it_cannot_start(self):
        self.refuses(Verifier(bin_dir="/nonexistent"), "no lexgate")
        self.refuses(scripted(policy="lenient"), "(?s)status 100.*lenient")
        self.refuses(Verifier(project="/nonexistent"), "/nonexistent")
        self.refuses(scripted(pin="0" * 64), "status 111")

    def test_its_canary_fails(self):
        header = "import Script.BadCanary\n"
        self.refuses(scripted(), "canary", header + STATEMENT,
                     fenced(f"{header}{CLAIM} rfl"))

    def test_a_forgotten_project(self):
        header = "import Mathlib\n"
        job = header + STATEMENT, fenced(f"{header}{CLAIM} rfl")
        with Verifier(workers=1) as verifier:
            self.assertEqual(verifier.verify(job[0], "no fence").reward, 0)
            for _ in range(2):
                with self.assertRaisesRegex(VerifierError,
                                            "(?s)project=.*Mathlib"):
                    verifier.verify(*job)
            self.assertTrue(verifier.verify(STATEMENT, GOOD))
            self.assertTrue(verifier.verify(*job).invalid)

    def test_it_dies_and_the_next_call_starts_another(self):
        with scripted() as verifier, ThreadPoolExecutor() as pool:
            for _ in range(2):
                stuck = pool.submit(
                    verifier.verify, STATEMENT, script("sleep"))
                eventually(lambda: verifier._pipeline._sent)
                os.kill(child("broker"), signal.SIGKILL)
                with self.assertRaisesRegex(VerifierError, "signal 9"):
                    stuck.result()
                self.assertTrue(verifier.verify(STATEMENT, GOOD))
        with self.assertRaisesRegex(VerifierError, "closed"):
            verifier.verify(STATEMENT, GOOD)


class Remote(unittest.TestCase):
    def test_verdicts(self):
        completions, rewards = mixed("remote", 30)
        with Verifier(server=os.environ["URL"]) as verifier:
            for _ in range(2):
                verdicts = verifier.verify_batch(
                    [STATEMENT] * 30, completions, ids=["same"] * 30, time=7)
                self.assertEqual(
                    [(v.reward, v.id, v.raw["limits"]["cpu"])
                     for v in verdicts], [(r, "same", 7) for r in rewards])
            child("relay")

    def test_cancelling_ends_the_submitter(self):
        async def main(verifier):
            doomed = asyncio.ensure_future(
                verifier.verify_async(STATEMENT, script("sleep")))
            await asyncio.to_thread(
                eventually, lambda: verifier._pipeline._sent)
            doomed.cancel()
        with Verifier(server=os.environ["URL"]) as verifier:
            relay = child("relay")
            asyncio.run(main(verifier))
            all_end([relay])
            self.assertTrue(verifier.verify(STATEMENT, GOOD))

    def test_a_queue_that_nobody_serves(self):
        with Verifier(server=os.environ["URL"],
                      options=["--queue", "idle", "--wait", "1"]) as verifier:
            with self.assertRaisesRegex(VerifierError, "status 111"):
                verifier.verify(STATEMENT, GOOD)

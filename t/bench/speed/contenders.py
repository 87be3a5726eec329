"""Those that take part in make bench, behind one interface.

submit() hands over a job, and take() waits for any job's answer: its id,
whether it was paid for, and the verdict if there is one.  "sorries" holds
the goals that were reported, by the proof's text; the pipeline's leave out
proofs with a syntax error, where it does not run the broken command.
"""

import json
import os
import queue
import re
import subprocess
import threading
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]
LEAN = (TOP / "build/lean").resolve()
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
IMPORTS = re.compile(r"(?:\s*(?:module\b|import \S+))*")
SYNTAX_ERROR = re.compile(r"(un)?expected ")


def allocator():
    """The library that the engines take malloc from, if it is not Lean's."""
    linked = subprocess.check_output(["ldd", TOP / "build/libexec/portable"])
    return " ".join(re.findall(r"=> (\S*libmimalloc\S*)", linked.decode()))


def goals(sorries, lines_before=0):
    return [(s["pos"]["line"] + lines_before, s["pos"]["column"],
             s["endPos"]["line"] + lines_before, s["endPos"]["column"],
             s["goal"]) for s in sorries]


class Pipeline:
    """lexgate | broker, with the jail and every check on."""

    def __init__(self, workers, project=None, policy="open", options=(),
                 top=TOP):
        self.sorries = {}
        self.gate = subprocess.Popen(
            [top / "build/bin/lexgate", "-p", policy], **PIPES)
        self.broker = subprocess.Popen(
            [top / "build/bin/broker", *options,
             *([f"-j{workers}"] if workers else []),
             *(["-C", project] if project else [])],
            stdin=self.gate.stdout, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL)
        self.gate.stdout.close()
        self.answers = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.broker.stdout:
            verdict = json.loads(line)
            if {"sorries", "code"} <= verdict.keys() and not any(
                    SYNTAX_ERROR.match(m["data"])
                    for m in verdict["messages"]):
                self.sorries[verdict["code"]] = goals(verdict["sorries"])
            self.answers.put((verdict["id"], verdict["reward"] == 1, verdict))
        self.answers.put(None)

    def submit(self, job):
        self.gate.stdin.write(json.dumps(job).encode() + b"\n")
        self.gate.stdin.flush()

    def take(self):
        answer = self.answers.get()
        if answer is None or answer[2]["verdict"] == "error":
            raise SystemExit(f"the pipeline failed: {answer}")
        return answer

    def pids(self):
        return [self.gate.pid, self.broker.pid]

    def close(self):
        self.gate.stdin.close()
        self.gate.wait()
        self.broker.wait()


class Pool:
    """Threads that each keep one compile-only checker busy."""

    def __init__(self, workers, project=None):
        self.env = dict(os.environ, LEAN_SYSROOT=str(LEAN),
                        LD_PRELOAD=allocator())
        if project:
            self.env["LEAN_PATH"] = subprocess.check_output(
                [LEAN / "bin/lake", "env", "printenv", "LEAN_PATH"],
                cwd=project, text=True).strip()
        self.jobs, self.answers = queue.Queue(), queue.Queue()
        self.processes = {}
        self.threads = [
            threading.Thread(target=self.work, args=(slot,), daemon=True)
            for slot in range(workers)]
        for thread in self.threads:
            thread.start()

    def work(self, slot):
        for job in iter(self.jobs.get, None):
            self.answers.put((job["id"], self.check(slot, job["proof"]), None))

    def submit(self, job):
        self.jobs.put(job)

    def take(self):
        return self.answers.get()

    def pids(self):
        return [process.pid for process in list(self.processes.values())]

    def close(self):
        for thread in self.threads:
            self.jobs.put(None)
        for thread in self.threads:
            thread.join()
        for process in self.processes.values():
            process.kill()
            process.wait()


class Lean(Pool):
    """A new lean for every proof."""

    def check(self, slot, proof):
        self.processes[slot] = process = subprocess.Popen(
            [LEAN / "bin/lean", "--stdin"], env=self.env, **PIPES)
        said, _ = process.communicate(proof.encode())
        return process.returncode == 0 and b"sorry" not in said


class Repl(Pool):
    """Warm REPLs, each of which imports a set of modules once."""

    def __init__(self, workers, project=None):
        self.envs = [{} for _ in range(workers)]
        self.sorries = {}
        super().__init__(workers, project)

    def ask(self, slot, **request):
        if slot not in self.processes:
            self.processes[slot] = subprocess.Popen(
                [os.environ["REPL"]], env=self.env, **PIPES)
        process = self.processes[slot]
        text = json.dumps(request, ensure_ascii=False)
        process.stdin.write(text.encode() + b"\n\n")
        process.stdin.flush()
        lines = iter(lambda: process.stdout.readline().strip(), b"")
        return json.loads(b"".join(lines) or '{"message": "it died"}')

    def check(self, slot, proof):
        imports, envs = IMPORTS.match(proof)[0], self.envs[slot]
        if imports not in envs:
            envs[imports] = self.ask(slot, cmd=imports).get("env")
        reply = self.ask(slot, cmd=proof[len(imports):], env=envs[imports])
        self.sorries[proof] = goals(
            reply.get("sorries", []), imports.count("\n"))
        return "env" in reply and "sorries" not in reply and all(
            m["severity"] != "error" for m in reply.get("messages", []))


def memory(contender):
    """MiB of PSS, and of anonymous PSS, in all its processes.

    A page that its own processes share counts once, and .olean files only
    in the first figure.
    """
    pss = private = 0
    pids = contender.pids()
    for pid in pids:
        try:
            for task in Path(f"/proc/{pid}/task").iterdir():
                pids += map(int, (task / "children").read_text().split())
            text = Path(f"/proc/{pid}/smaps_rollup").read_text()
        except (FileNotFoundError, ProcessLookupError):
            continue
        kib = {k: int(v) for k, v in re.findall(r"(\w+): +(\d+) kB", text)}
        pss += kib.get("Pss", 0)
        private += kib.get("Pss_Anon", 0) + kib.get("Pss_Shmem", 0)
    return pss / 1024, private / 1024

#!/usr/bin/python3
"""stress.py ENGINE SECONDS: many clients at an httpgate that is under fire.

200 clients on loopback send requests whose verdicts are known, since ENGINE is
the scripted one.  Some are slow, hang up or send nonsense.  Meanwhile workers,
lexgates and broker are killed.  Every whole request must get the right answer,
a 5xx, or a stream that is right as far as it goes and is plainly cut.

The run lasts SECONDS, and at least until each kind of process has been killed.
In the end the server must hold no request and no more descriptors than at
first; and in a long run, its memory must not have grown in the second half.
"""

import asyncio
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

CLIENTS = 200
PATIENCE = 60  # seconds; so long means never
LONG_RUN = 30  # seconds
VERDICTS = {"": "accept", "sleep=5": "accept", "warn=20000": "accept",
            "error": "reject", "sorry": "reject"}
NONSENSE = [
    b"\0\1\2\r\n\r\n", b"GET\r\n\r\n", b"GET / HTTP/9.9\r\n\r\n",
    b"GET /" + b"a" * 70000 + b" HTTP/1.1\r\n\r\n",
    b"POST /jobs HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
    b"POST /jobs HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n",
    b"POST /jobs HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    b"POST /api/check HTTP/1.1\r\nContent-Length: 3\r\n\r\n{[}",
]

seen = Counter()


def make_request():
    """Its bytes, and the id and verdict of each of its jobs."""
    scripts = {f"{random.getrandbits(64):x}": random.choice(list(VERDICTS))
               for _ in range(random.choice([1, 1, 1, 2, 4]))}
    codes = {id: f"-- {id}\n-- script: {script}\ntheorem t : True := trivial"
             for id, script in scripts.items()}
    if random.random() < 0.5:
        path, body = "/jobs", "\n".join(json.dumps(
            {"id": id, "statement": "theorem t : True := by", "proof": code})
            for id, code in codes.items())
    else:
        path, body = "/api/check", json.dumps({"snippets": [
            {"id": id, "code": code} for id, code in codes.items()]})
    text = f"POST {path} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    return text.encode(), [(id, VERDICTS[s]) for id, s in scripts.items()]


async def read_reply(reader):
    """Its status, its body, and whether that came whole."""
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    status, body = int(head.split()[1]), b""
    if b"chunked" not in head:
        length = int(head.split(b"content-length:")[1].split()[0])
        return status, await reader.readexactly(length), True
    while line := await reader.readline():
        body += (await reader.readexactly(int(line, 16) + 2))[:-2]
        if int(line, 16) == 0:
            return status, body, True
    return status, body, False


def outcomes(body):
    lines = [json.loads(line) for line in body.splitlines()]
    if "results" not in lines[0]:
        return [(v["id"], v["verdict"]) for v in lines]
    return [(r["id"], "reject" if any(
        m["severity"] == "error" for m in r["response"].get("messages", []))
        else "accept") for r in lines[0]["results"]]


async def ask(reader, writer, pieces=1):
    """Send a request and check its answer.  Is the connection still good?"""
    text, wanted = make_request()
    size = len(text) // pieces + 1
    for start in range(0, len(text), size):
        await asyncio.sleep(0.03 if start else 0)
        writer.write(text[start:start + size])
    status, body, whole = await read_reply(reader)
    if status == 503:
        seen["503"] += 1
        await asyncio.sleep(0.1)
        return False
    assert status == 200, (status, body)
    got = outcomes(body)
    assert got == (wanted if whole else wanted[:len(got)]), (got, wanted)
    seen["right" if whole else "cut stream"] += 1
    return whole


async def polite(reader, writer):
    if await ask(reader, writer) and random.random() < 0.3:
        await ask(reader, writer)


async def slow(reader, writer):
    await ask(reader, writer, pieces=10)


async def leaves(reader, writer):
    text, _ = make_request()
    writer.write(text[:random.choice([None, random.randrange(len(text))])])
    await asyncio.sleep(random.choice([0, 0.2]))
    seen["hung up"] += 1


async def malformed(reader, writer):
    writer.write(random.choice(NONSENSE))
    with contextlib.suppress(ConnectionError, asyncio.TimeoutError):
        reply = await asyncio.wait_for(reader.read(12), 0.5)
        assert not reply.endswith(b"200"), reply
    seen["malformed"] += 1


async def client(port, done):
    while not done.is_set():
        act, = random.choices([polite, slow, leaves, malformed], [5, 2, 2, 1])
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.wait_for(act(reader, writer), PATIENCE)
        writer.close()


def descendants(pid, name):
    """The processes of that name below this one."""
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                if Path(f"/proc/{child}/comm").read_text() == name + "\n":
                    yield child
                yield from descendants(child, name)


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not await condition():
        assert time.monotonic() < deadline, f"never: {condition.__name__}"
        await asyncio.sleep(0.01)


async def get(port, path):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"GET {path} HTTP/1.0\r\n\r\n".encode())
    _, body, _ = await read_reply(reader)
    writer.close()
    return body.decode()


def memory(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0])


async def fire(gate, server, seconds):
    """Kill each kind of process in turn.  Returns the server's KiB."""
    end, sizes = time.monotonic() + seconds, []
    while not sizes or time.monotonic() < end:
        for name in "worker", "lexgate", "broker", None:
            mark = seen["right"] + (CLIENTS if seconds else 30)

            async def progress():
                sizes.append(memory(server))
                return seen["right"] >= mark

            async def killed():
                for pid in descendants(gate, name):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                        return True

            await until(progress)
            if name is not None:
                await until(killed)
                seen[f"{name} killed"] += 1
    return sizes


async def run(gate, port, seconds):
    async def healthy():
        return "ok" in await get(port, "/health")

    await until(healthy)
    server = next(descendants(gate, "httpgate"))
    descriptors = len(os.listdir(f"/proc/{server}/fd"))

    async def at_rest():
        return (len(os.listdir(f"/proc/{server}/fd")) <= descriptors
                and not any(descendants(gate, "lexgate"))
                and {"proofgate_requests 0", "proofgate_jobs 0"}
                <= set((await get(port, "/metrics")).splitlines()))

    done = asyncio.Event()
    firing = asyncio.create_task(fire(gate, server, seconds))
    firing.add_done_callback(lambda _: done.set())
    sizes, *_ = await asyncio.gather(
        firing, *(client(port, done) for _ in range(CLIENTS)))
    await until(at_rest)
    half = len(sizes) // 2
    early, late = max(sizes[:half]), max(sizes[half:])
    print(", ".join(f"{n} {what}" for what, n in sorted(seen.items())))
    print(f"the server's peak memory: {early} KiB in the first half, "
          f"{late} KiB in the second")
    assert seconds < LONG_RUN or late <= 1.2 * early, "memory grew"


def main(engine, seconds):
    gate = subprocess.Popen(
        ["httpgate", "--listen", "127.0.0.1:0", "--engine",
         os.path.abspath(engine), "-j4", "-m256", "--memory-floor=0"],
        stdout=subprocess.PIPE)
    try:
        port = int(gate.stdout.readline().split(b":")[-1])
        asyncio.run(run(gate.pid, port, float(seconds)))
        gate.terminate()
        assert gate.wait(PATIENCE) == 0
    finally:
        gate.kill()
    print("stress: no wrong answer")


if __name__ == "__main__":
    main(*sys.argv[1:])

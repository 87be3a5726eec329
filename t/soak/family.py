"""The processes of one broker: finding, measuring and killing them."""

import glob
import os
import signal


def read(path):
    try:
        with open(path) as f:
            return f.read()
    except OSError:
        return ""


def children(pid):
    return [int(child) for path in glob.glob(f"/proc/{pid}/task/*/children")
            for child in read(path).split()]


def members(pid, parent=None):
    """Pairs of a kind and a pid.  A fork is a prover or a judge."""
    kind = "fork" if parent == "engine" else read(f"/proc/{pid}/comm").strip()
    yield kind, pid
    for child in children(pid):
        yield from members(child, kind)


def kill(broker, kind, rng):
    """Kill one of a kind, if there is one.  Its pidfd cannot go stale."""
    pids = [pid for k, pid in members(broker) if k == kind]
    if not pids:
        return False
    pid = rng.choice(pids)
    try:
        fd = os.pidfd_open(pid)
    except ProcessLookupError:
        return False
    try:
        if (kind, pid) not in members(broker):
            return False
        signal.pidfd_send_signal(fd, signal.SIGKILL)
        return True
    except ProcessLookupError:
        return False
    finally:
        os.close(fd)


def measure(broker):
    """For each kind, the most private KiB and descriptors that one has."""
    most = {}
    for kind, pid in members(broker):
        status = read(f"/proc/{pid}/status").split()
        if "RssAnon:" in status:
            now = (int(status[status.index("RssAnon:") + 1]),
                   len(glob.glob(f"/proc/{pid}/fd/*")))
            most[kind] = tuple(map(max, now, most.get(kind, now)))
    return most

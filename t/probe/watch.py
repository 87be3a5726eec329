#!/usr/bin/python3
"""watch COMMAND... <SCRIPT

A test client of lib/proc/watch.h.  COMMAND is a supervisor that runs "probe
serve", with --keep-fd 3 and --watch-fd 4.  SCRIPT is Python, and may use Fork
and Watch; the jail must outlive it.
"""

import fcntl
import os
import select
import socket
import struct
import subprocess
import sys

EVENTS = "usage cpu wall memory threads blind gone".split()
PATIENCE = 25


def pair():
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    ours.settimeout(PATIENCE)
    return ours, theirs


class Watch:
    """A channel to the supervisor about one pidfd."""

    def __init__(self, pidfd):
        self.pidfd = pidfd
        self.channel, theirs = pair()
        socket.send_fds(hello, [b"watch"], [pidfd, theirs.fileno()])
        theirs.close()

    def start(self, cpu=60000, wall=600000, memory=1024, threads=8):
        self.channel.send(
            struct.pack("IIQQQ", 0, threads, cpu, wall, memory * 1024))

    def stop(self):
        self.channel.send(struct.pack("IIQQQ", 1, 0, 0, 0, 0))
        return self.report()

    def report(self):
        event, self.cpu, grown = struct.unpack("QQQ", self.channel.recv(64))
        self.grown = grown // 1024
        return EVENTS[event]

    def ended(self, patience=PATIENCE):
        return bool(select.select([self.pidfd], [], [], patience)[0])


class Fork(Watch):
    """A new process in the jail, watched, which performs probe's actions."""

    def __init__(self):
        self.orders, theirs = pair()
        socket.send_fds(control, [b"f"], [theirs.fileno()])
        theirs.close()
        super().__init__(socket.recv_fds(control, 1, 1)[1][0])
        assert self.stop() == "usage"

    def budget(self, **caps):
        """Start, and wait until the supervisor has seen it."""
        self.start(**caps)
        assert self.stop() == "usage"
        self.start(**caps)
        return self

    def begin(self, action):
        self.orders.send(action.encode())

    def do(self, action):
        self.begin(action)
        return self.orders.recv(1) == b"+"


def hand_over():
    ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (served, watched)]
    os.dup2(ends[0], 3)
    os.dup2(ends[1], 4)


control, served = pair()
hello, watched = pair()
jail = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL,
                        close_fds=False, preexec_fn=hand_over)
served.close()
watched.close()
exec(sys.stdin.read())
assert Fork().do("raise"), "the jail has stopped serving"
control.close()
sys.exit(jail.wait())

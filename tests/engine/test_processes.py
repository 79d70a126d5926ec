"""Long work goes to processes, which change no number and leave nothing behind."""

import multiprocessing
import os
import signal
import sys
import time

import pytest

import bayesdesign as bd
from bayesdesign.engine import processes
from bayesdesign.engine.workers import open_workers
from bayesdesign.errors import RunError
from tests.helpers import one_model


def wait_for_a_process(run):
    for _ in range(1200):
        if run(os.getpid) != os.getpid():
            return
        time.sleep(0.05)
    pytest.fail("no job went to another process")


@pytest.mark.slow
def test_a_process_gives_the_numbers_of_this_one(monkeypatch):
    goal = {"type": "mean_effect", "parameter": "alpha", "against": 0.3, "participants": 8}
    scenario = one_model("rw_softmax") | {"goals": {"g": goal}, "simulations": 12}
    alone, run = bd.evaluate(scenario, workers=1).designs, processes.Processes.run

    def elsewhere(self, job):
        wait_for_a_process(lambda probe: run(self, probe))
        return run(self, job)

    monkeypatch.setattr(processes, "LONG_WORK", 0)
    monkeypatch.setattr(processes.Processes, "run", elsewhere)
    assert bd.evaluate(scenario, workers=2).designs == alone and not multiprocessing.active_children()


def test_short_work_starts_no_process():
    with open_workers(2, None, print) as workers:
        assert set(workers.for_python().map([os.getpid] * 20)) == {os.getpid()}
        assert not multiprocessing.active_children()


def test_the_death_of_a_process_is_explained(monkeypatch):
    monkeypatch.setattr(processes, "LONG_WORK", 0)
    parent = os.getpid()
    with pytest.raises(RunError, match="worker process ended"), open_workers(2, None, print) as workers:
        wait_for_a_process(lambda probe: workers.for_python().submit(probe).result())
        list(workers.for_python().map([lambda: os.getpid() == parent or os._exit(1)]))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signal masks")
def test_a_process_is_deaf_to_ctrl_c_from_its_start(monkeypatch):
    monkeypatch.setattr(processes, "LONG_WORK", 0)
    with open_workers(2, None, print) as workers:
        wait_for_a_process(lambda probe: workers.for_python().submit(probe).result())
        (blocked,) = workers.for_python().map([lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [])])
    assert signal.SIGINT in blocked and signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])

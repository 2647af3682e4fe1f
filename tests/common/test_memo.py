import copy
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from ipdf_core.common.memo import memoised


@dataclass(frozen=True, eq=False)
class Owner:
    calls: list = field(default_factory=list)

    @memoised(2)
    def made(self, key, progress=None):
        self.calls.append(key)
        if progress:
            progress()
        return Owner()


def test_the_last_results_are_kept_for_each_owner_and_go_with_it():
    owner = Owner()
    for key in "abacab":
        owner.made(key, progress=lambda: None)
    assert owner.calls == list("abcb")
    assert copy.deepcopy(owner).made("b") is not owner.made("b")
    result = weakref.ref(owner.made("b"))
    del owner
    gc.collect()
    assert result() is None


def test_a_failure_is_not_kept():
    owner = Owner()
    with pytest.raises(ZeroDivisionError):
        owner.made("a", progress=lambda: 1 / 0)
    assert owner.made("a") is owner.made("a")


def test_a_slow_key_is_computed_once_and_holds_up_no_other():
    owner, started, finish = Owner(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(3) as pool:
        slow = pool.submit(owner.made, "slow", progress=lambda: (started.set(), finish.wait(30)))
        started.wait(30)
        again = pool.submit(owner.made, "slow")
        pool.submit(owner.made, "quick").result(10)
        finish.set()
        assert again.result() is slow.result()
    assert owner.calls == ["slow", "quick"]

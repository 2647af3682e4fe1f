from threading import Thread

from pages.widgets.common import ahead


def test_only_the_latest_guess_of_a_kind_is_worked_on_and_a_failure_is_silent(monkeypatch):
    threads, done = [], []
    monkeypatch.setattr(ahead.st, "session_state", {})
    monkeypatch.setattr(ahead, "_REDRAW_SECONDS", 0)
    monkeypatch.setattr(ahead, "Thread", lambda **how: threads.append(Thread(**how)) or threads[-1])
    ahead.ahead("system", lambda: done.append("first"), first_after=600)
    ahead.ahead("other", lambda: done.append("other") or 1 / 0, first_after=0)
    ahead.ahead("system", lambda: done.append("second"), first_after=600)
    for thread in threads:
        thread.join(60)
    assert sorted(done) == ["other", "second"]

import threading

from ipdf_core.common.errors import InputError
from ipdf_core.workspace.training import jobs


def test_a_job_is_found_by_its_token_alone(tmp_path):
    job = jobs.start("Training", lambda progress: (progress("UBM", 2, 3) or tmp_path, ["note"]))
    assert job.ended.wait(10)
    assert jobs.find(job.token) is job and jobs.find("") is None
    assert (job.folder, job.warnings, job.stage) == (tmp_path, ["note"], ("UBM", 2, 3))


def test_bad_input_becomes_the_jobs_message():
    def work(progress):
        raise InputError("No audio.")

    job = jobs.start("Training", work)
    assert job.ended.wait(10) and (job.folder, job.error) == (None, "No audio.")


def test_a_job_stops_at_its_next_report(tmp_path):
    asked = threading.Event()
    job = jobs.start("Training", lambda progress: (asked.wait(10), progress("UBM", 0, 1)))
    job.stop()
    asked.set()
    assert job.ended.wait(10) and job.error.startswith("Stopped")

from pathlib import Path

import pytest

from lipwright.engine import LipwrightError, load_project
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.projects import single_job

PROJECT = Path(__file__).parents[2] / "saved" / "project-2.lipwright"


def test_of_several_lines_one_must_be_chosen_and_no_folder_is_suggested(tmp_path):
    with pytest.raises(LipwrightError, match="choose one with --line"):
        single_job(Job(PROJECT, tmp_path / "dub.mp4", Options()))
    job = single_job(Job(PROJECT, tmp_path / "dub.mp4", Options(line="2")))
    assert job.line.id == load_project(PROJECT).lines[1].id

import re
import shutil
import subprocess
import sys
from pathlib import Path

import srsly

from spacy_crfae.experiments.plans import PLANS

ROOT = Path(__file__).parents[2]


def test_the_documented_way_to_pass_options_reaches_the_command(tmp_path):
    page = (ROOT / "docs" / "project.md").read_text(encoding="utf-8")
    flag, options = re.search(r'`(--vars\.config_options) "(.*?)"`', page).groups()
    shutil.copy(ROOT / "project.yml", tmp_path)
    command = [sys.executable, "-m", "spacy", "project", "run", "configure", tmp_path, "--dry"]
    result = subprocess.run([*command, flag, options], capture_output=True, text=True, check=True)
    assert "crfae config crfae --steps 4000 --lang en" in " ".join(result.stdout.split())


def test_every_plan_is_a_workflow():
    project = srsly.read_yaml(ROOT / "project.yml")
    scripts = {command["name"]: command["script"][0] for command in project["commands"]}
    for name in PLANS:
        assert scripts[project["workflows"][name][-1]].split()[1:3] == ["scripts/run_plan.py", name]

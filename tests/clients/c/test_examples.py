import subprocess
import sys

import pytest

from support.instance import BUILD_DIR, ROOT
from support.process import TIMEOUT_S

EXAMPLES = {
    "c": [BUILD_DIR / "tests" / "example_c"],
    "cpp": [BUILD_DIR / "tests" / "example_cpp"],
    "python": [sys.executable, ROOT / "examples" / "python.py"],
    "asyncio": [sys.executable, ROOT / "examples" / "python_asyncio.py"],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_works_off_its_jobs(tabq, name):
    tabq.add("from the CLI", "-t", "example")
    env = {**tabq.env, "PYTHONPATH": ROOT / "clients" / "python" / "src", "TABQ_BUILD_DIR": BUILD_DIR}
    printed = subprocess.check_output(EXAMPLES[name], env=env, text=True, timeout=TIMEOUT_S)
    assert printed == "done: from the CLI\ndone: resize a.png\ndone: resize b.png\n"
    assert tabq.texts("-t", "example") == []

"""gsqld doctor and gsqld version are tested here, where there is a driver even without a GPU."""

import os
import re
import subprocess

from harness import BINARY, REPOSITORY


def gsqld(*arguments, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run([BINARY, *arguments], env=environment, capture_output=True, text=True)


def checks(outcome, verdict):
    return re.findall(rf"^{verdict} +(.*?)(?:  | read)", outcome.stdout, re.MULTILINE)


def test_the_server_and_the_client_have_one_version():
    _, version, *_ = gsqld("version").stdout.split()
    assert f'\nversion = "{version}"\n' in (REPOSITORY / "client/python/pyproject.toml").read_text()


def test_all_is_well(tmp_path):
    outcome = gsqld("doctor", TMPDIR=str(tmp_path), GSQL_PASSWORD_FILE="the real server's")
    print(outcome.stdout)
    on_gpu = ["kernels", "GPU IPC by descriptor", "GPU IPC by handle"]
    assert checks(outcome, "ok") == ["driver", "NVRTC", "server", "host IPC", *on_gpu]
    assert outcome.returncode == 0
    assert not list(tmp_path.glob("gsqld-doctor*"))


def test_without_nvrtc(tmp_path):
    outcome = gsqld("doctor", GSQL_NVRTC=str(tmp_path / "missing.so"))
    assert (checks(outcome, "ok"), checks(outcome, "FAILED")) == (["driver", "server", "host IPC"], ["NVRTC"])
    assert "missing.so" in outcome.stdout and outcome.returncode == 1


def test_without_the_gpu():
    outcome = gsqld("doctor", "--device", "99")
    assert checks(outcome, "FAILED") == ["driver"]
    assert "nvidia-smi" in outcome.stdout and outcome.returncode == 1

"""Builds mock_cuda.cc, and makes this process and its children load it."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import REPOSITORY


def install(folder: Path, patch: pytest.MonkeyPatch) -> None:
    engine = REPOSITORY / "exec/gpu"
    [threads] = re.findall(r"blockThreads += (\d+)", (engine / "cuda/driver.go").read_text())
    for name in ("block.h", "prelude.h", "fibers.c"):
        text = (engine / "hostdevice" / name).read_text()
        (folder / name).write_text(re.sub(r"#define BLOCK \d+", f"#define BLOCK {threads}", text))
    library = folder / "libcuda.so.1"
    macros = [f'-DFOLDER="{folder}"', f"-DGPU_PRELUDE_BYTES={(engine / 'cuda/prelude.cuh').stat().st_size}"]
    sources = [str(Path(__file__).with_suffix(".cc")), "fibers.o"]
    for command in (
        ["gcc", "-O1", "-fPIC", "-c", "fibers.c"],
        [
            "g++",
            "-std=c++17",
            "-shared",
            "-fPIC",
            f"-Wl,-soname,{library.name}",
            *macros,
            *sources,
            "-o",
            library.name,
        ],
    ):
        subprocess.run(command, cwd=folder, check=True)

    ctypes.CDLL(str(library))  # From now on its name alone finds it.
    patch.setenv("LD_LIBRARY_PATH", str(folder), prepend=os.pathsep)
    patch.setenv("GSQL_NVRTC", str(library))

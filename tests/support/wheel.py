"""The product as a user gets it: built into a wheel, and installed in an environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from support.release import CHECKOUT


def install_wheel(folder):
    """Return the installed command. Its dependencies are those of the tests, so that nothing is downloaded."""
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(environment := folder / "venv", symlinks=True)
    python = environment / "bin/python"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    # Python reads no .pth file in a folder that is added so, which keeps the checkout's source out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run([python, "-m", "installer", "--compile-bytecode", "0", *folder.glob("*.whl")], check=True)
    where = "import consolidate; print(consolidate.__file__)"
    assert subprocess.check_output([python, "-c", where], text=True).startswith(str(packages))
    return python.with_name("consolidate")

"""Set up what a task needs, inside this clone, and run it.

Any Python from 3.9 can start this, on any system. It installs uv, and uv finds or fetches the
Python that `.python-version` names.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT, TOOLS = ROOT / ".venv", ROOT / ".tools"
EXTRAS = "train,hub,live,meshopt,report"
BPY, BPY_PYTHON = "5.3.1", "3.13"  # each release of bpy is built for one Python


def program(environment, name):
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def run(*command, **variables):
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)


def uv(*arguments):
    own = program(TOOLS / "uv", "uv")
    if not own.exists():
        venv.create(TOOLS / "uv", with_pip=True)
        run(program(TOOLS / "uv", "python"), "-m", "pip", "install", "--quiet", "uv")
    run(own, "--quiet", *arguments)


def install(environment, python, *requirements):
    """Install into `environment`, which is first made anew if it is for another Python."""
    settings = environment / "pyvenv.cfg"
    if not settings.exists():
        uv("venv", "--allow-existing", "--seed", "--python", python, environment)
    elif f"= {python}" not in settings.read_text("utf-8"):
        uv("venv", "--clear", "--seed", "--python", python, environment)
    uv("pip", "install", "--python", program(environment, "python"), *requirements)


def install_project(*requirements):
    print(f"Installing into {PROJECT}", file=sys.stderr)
    install(PROJECT, (ROOT / ".python-version").read_text("utf-8").strip(), *requirements)


def install_blender(folder, version=BPY, python=BPY_PYTHON):
    install(folder, python, f"bpy=={version}")
    return program(folder, "python")


def demo():
    """Write a page and a video to gesticulate-demo/."""
    install_project("--editable", ".")
    run(program(PROJECT, "gesticulate"), "demo")


def develop():
    """Install the package with its extras and the development tools."""
    install_project("--editable", f".[{EXTRAS}]", "--group", "dev")


def blender(folder=TOOLS / "blender", *versions):
    """[FOLDER [BPY PYTHON]] Install Blender's module, and print GESTICULATE_BLENDER's value."""
    print(install_blender(Path(folder).absolute(), *versions))


def lint():
    """Check the style, the types and the layers."""
    develop()
    run(program(PROJECT, "ruff"), "check")
    run(program(PROJECT, "ruff"), "format", "--check")
    run(program(PROJECT, "mypy"))
    run(program(PROJECT, "lint-imports"))


def test():
    """Run every check. Tests that lack Node.js, Chromium or Blender are skipped and listed."""
    lint()
    if (npm := shutil.which("npm")) and not (ROOT / "web/node_modules").exists():
        run(npm, "ci", "--prefix", "web", "--no-audit", "--no-fund")
    variables = {"OMP_NUM_THREADS": "1"}
    if "GESTICULATE_BLENDER" not in os.environ:
        try:
            variables["GESTICULATE_BLENDER"] = str(install_blender(TOOLS / "blender"))
        except subprocess.CalledProcessError:
            print("Blender's module did not install; going on without it", file=sys.stderr)
    workers = ["--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"]
    run(program(PROJECT, "pytest"), "-rs", "--durations=10", *workers, **variables)


TASKS = {task.__name__: task for task in (demo, test, lint, develop, blender)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:9}{task.__doc__}" for name, task in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("arguments", nargs="*")
    chosen = parser.parse_args()
    try:
        TASKS[chosen.task](*chosen.arguments)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{Path(failure.cmd[0]).stem} failed")

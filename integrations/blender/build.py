"""Build the add-on's zip: python integrations/blender/build.py [OUTPUT]"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("extension")
PROJECT = SOURCE.parents[2]


def build(output: Path) -> None:
    manifest = tomllib.loads((SOURCE / "blender_manifest.toml").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "extension")
        shutil.copytree(SOURCE, folder, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(PROJECT / "LICENSE", folder)
        for wheel in manifest["wheels"]:
            fetch(folder / wheel)
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(shutil.make_archive(str(folder), "zip", folder), output)


def fetch(wheel: Path) -> None:
    """The build in pure Python, so that one zip serves every platform and Blender."""
    name, version, *_ = wheel.name.split("-")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    pure = ["--only-binary=:all:", "--implementation=py", "--platform=any"]
    if subprocess.run([*pip, *pure, "--dest", wheel.parent, f"{name}=={version}"]).returncode:
        sys.exit(f"pip could not fetch {wheel.name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "output", nargs="?", type=Path, default=PROJECT / "dist/gesticulate-blender.zip"
    )
    output = parser.parse_args().output
    build(output)
    print(output)

"""Builds programs of tests/draw against the packages in dist/. Each call returns a command."""

import os
import shutil
import sys
from pathlib import Path

from .checks import DIST, ROOT
from .servers import run

SOURCES = ROOT / "tests/draw"


def build_c(name, folder):
    c = DIST / "c"
    link = [f"-I{c}/include", f"-L{c}/lib", f"-Wl,-rpath,{c}/lib", "-ldriftflake"]
    run("cc", "-Wall", "-Wextra", "-Werror", SOURCES / f"{name}.c", "-o", folder / name, *link)
    return [folder / name]


def build_java(name, folder, *options):
    jar = next(DIST.glob("driftflake-*.jar"))
    run("javac", "-Xlint:all", "-Werror", "-cp", jar, "-d", folder, SOURCES / f"{name}.java")
    return [
        "java",
        "--enable-native-access=ALL-UNNAMED",
        *options,
        "-cp",
        f"{jar}{os.pathsep}{folder}",
        name,
    ]


def install_for_node(folder):
    """Only a script in that folder, or one given by `-e` there, finds the package."""
    run("npm", "install", "--offline", "--prefix", folder, next(DIST.glob("driftflake-*.tgz")))
    return ["node"]


def build_drawer(language: str, folder: Path) -> list[str | Path]:
    """A program that draws on request, as tests/torture/drawer.py describes."""
    match language:
        case "rust":
            return [os.environ["RUST_DRAWER"]]
        case "c":
            return build_c("drawer", folder)
        case "python":
            return [sys.executable, SOURCES / "drawer.py"]
        case "node":
            return [*install_for_node(folder), shutil.copy(SOURCES / "drawer.cjs", folder)]
    # A JVM that is killed leaves its temporary files behind.
    tidy = [f"-Djava.io.tmpdir={folder}", "-XX:-UsePerfData"]
    return build_java("Drawer", folder, *tidy, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")

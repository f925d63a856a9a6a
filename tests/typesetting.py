"""Runs TeX and Chromium for the tests. Where one is missing a test is skipped, unless CI is set."""

import os
import re
import shutil
import subprocess

import pytest


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
    return found


def tex_log(path, passes=2):
    command = [program("pdflatex"), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", path.name]
    for remaining in reversed(range(passes)):
        draft = ["-draftmode"] * bool(remaining)
        run = subprocess.run([command[0], *draft, *command[1:]], cwd=path.parent, capture_output=True, timeout=300)
        assert run.returncode == 0, run.stdout.decode(errors="replace")[-1500:]
    return path.with_suffix(".log").read_text(encoding="latin-1")


def complaints(log):
    return re.findall(r"Overfull .*|.*undefined.*|.*multiply.defined.*|Missing character.*|.*invalid in math.*", log)


def pages(log):
    return int(re.search(r"\((\d+) pages?,", log.replace("\n", ""))[1])


def pdf_text(path):
    return subprocess.run([program("pdftotext"), path, "-"], capture_output=True, check=True).stdout.decode()


def browser_dom(path):
    """The page's markup after Chromium has laid it out."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    command = [program("chromium", "chromium-browser", "google-chrome"), *(f"--{flag}" for flag in flags.split())]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command += ["--disable-sync", f"--user-data-dir={path.parent / 'profile'}", "--window-size=1000,800", "--dump-dom"]
    return subprocess.run([*command, path.as_uri()], capture_output=True, check=True, timeout=180).stdout.decode()

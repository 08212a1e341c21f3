"""`tagrank serve` as a process of its own, for benchmarks and tests."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


class ServiceProcess:
    """On a free port of loopback. Entering waits until it listens."""

    def __init__(self, *arguments: object, env: dict[str, str] | None = None) -> None:
        self._folder = TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        command = [Path(sys.executable).with_name("tagrank"), "serve", "--port", "0", *map(str, arguments)]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | (env or {}))

    def __enter__(self) -> "ServiceProcess":
        while not (listening := self.events("listening")):
            if self.process.poll() is not None:
                raise RuntimeError(f"the service did not start:\n{self.output()}")
            time.sleep(0.02)
        self.url: str = listening[0]["url"]
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        self._folder.cleanup()

    def output(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def events(self, name: str) -> list[dict[str, Any]]:
        lines = [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"] == name]

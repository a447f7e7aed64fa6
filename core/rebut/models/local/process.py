"""Starts, addresses and stops the embedded model's server."""

import asyncio
import json
import os
import secrets
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pydantic import JsonValue

from rebut.models.local.names import source_of
from rebut.models.model import Rejected
from rebut.models.secrets import scrub
from rebut.secret_variables import child_environment

_MOST_THREADS = 8


def check_installed(name: str) -> None:
    """Raises Rejected where Rebut was installed without the server, before any weights are downloaded."""
    if find_spec("xllamacpp") is None:
        raise Rejected(
            f"{name} needs xllamacpp, which is not installed: it has no wheel for some systems. "
            "Use a hosted model, by setting a provider's key such as OPENAI_API_KEY, "
            "or one that you serve yourself, as with --model ollama/NAME."
        )


class EmbeddedModel:
    def __init__(self, name: str, context_tokens: int, announce: Callable[[str], None]) -> None:
        self._name = name
        self._context_tokens = context_tokens
        self._announce = announce
        self._key = secrets.token_urlsafe(32)
        self._starting = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._address = ""

    async def ready(self) -> None:
        """Starts the server, or starts it again if it has died."""
        async with self._starting:
            if self._process is None or self._process.returncode is not None:
                check_installed(self._name)
                path = await self._weights()
                try:
                    await self._start(path)
                except BaseException:
                    await self.stop()
                    raise

    async def addressed(
        self, payload: dict[str, JsonValue], schema: dict[str, JsonValue], *, was_cut_off: bool = False
    ) -> dict[str, JsonValue]:
        await self.ready()
        from rebut.models.local.sampling import sampling_for

        return {name: value for name, value in payload.items() if name != "response_format"} | {
            "model": "openai/embedded",
            "api_base": f"{self._address}/v1",
            "api_key": self._key,
            "extra_body": sampling_for(schema, was_cut_off=was_cut_off),
        }

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")

    async def _weights(self) -> Path:
        result: Future[Path] = Future()

        def work() -> None:
            try:
                from rebut.models.local.weights import gguf_for

                result.set_result(gguf_for(source_of(self._name), self._announce))
            except Exception as error:
                result.set_exception(error)

        # Not asyncio.to_thread, whose threads would hold up Ctrl-C until a download had finished.
        result.set_running_or_notify_cancel()
        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(result)

    async def _start(self, path: Path) -> None:
        settings = {
            "path": str(path),
            "key": self._key,
            "context_tokens": self._context_tokens,
            "threads": _threads(),
        }
        with tempfile.TemporaryFile() as log:
            process = self._process = await asyncio.create_subprocess_exec(
                sys.executable,
                "-P",
                Path(__file__).with_name("child.py"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                env=child_environment(),
                # Ctrl-C is for the parent, which stops the child once it has saved its work.
                start_new_session=True,
            )
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(settings).encode() + b"\n")
            self._address = (await process.stdout.readline()).decode().strip()
            if not self._address:
                log.seek(0)
                lines = log.read().decode(errors="replace").splitlines()
                said = scrub(next((line for line in lines if "error" in line.lower()), "no reason given"))
                raise Rejected(
                    f"{self._name} could not be loaded from {path}. Check that it is a whole GGUF chat model "
                    f"that fits in memory; a cached one is made again if you delete it. ({said[:300]})"
                )


def _threads() -> int:
    """Writing is bound by memory, so past a few threads more of them only contend."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores if cores <= 4 else max(4, cores // 2), _MOST_THREADS)

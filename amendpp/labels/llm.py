"""Ask an OpenAI-compatible server one check, with retries and a cache on disk."""

import hashlib
import json
import os
import re
import sqlite3
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

from amendpp.errors import InputError, shorten
from amendpp.files import home
from amendpp.labels.prompts import CHAIN_OF_THOUGHT, Messages, prompt, read_answer

DEFAULT_MODEL = "Qwen/Qwen2.5-7B-Instruct-1M"
_TEMPERATURE = 0.1
_TOO_LONG = re.compile(r"context|too long|too many tokens|maximum.{0,20}(?:length|tokens)", re.IGNORECASE)
_MAX_FAILURES_IN_A_ROW = 50


@dataclass(frozen=True)
class Endpoint:
    """A server that the user named. There is no default, so nothing is sent anywhere by accident.

    The key is read from `AMENDPP_API_KEY`. `OPENAI_API_KEY` is left alone: it must not reach other servers.

    Attributes:
        base_url: Such as "http://localhost:8000/v1".
        model: The model's name on that server.
        concurrency: Calls in flight at once.
        timeout: Seconds to wait for one answer.
        retries: Further tries, with backoff, after a time-out, a 429 or a 5xx.
        max_characters: A longer diff is not sent, since some servers would silently cut it.
    """

    base_url: str
    model: str = DEFAULT_MODEL
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 4
    max_characters: int = 60_000

    def __post_init__(self) -> None:
        if not re.match(r"https?://(?:[^/\s@]*@)?(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?(?:/\S*)?\Z", self.base_url):
            raise InputError(f"{shorten(self.base_url)} is not a URL such as http://localhost:8000/v1")


class Asker:
    """Asks checks of one endpoint, from any number of threads. `calls` counts those that the cache did not spare."""

    def __init__(self, endpoint: Endpoint) -> None:
        from openai import OpenAI

        self.endpoint = endpoint
        self.calls = 0
        self._failures = 0
        self._lock = threading.Lock()
        key = os.environ.get("AMENDPP_API_KEY") or "none"
        self._client = OpenAI(
            base_url=endpoint.base_url, api_key=key, timeout=endpoint.timeout, max_retries=endpoint.retries
        )
        home().mkdir(parents=True, exist_ok=True)
        self._cache = sqlite3.connect(
            home() / "llm-cache.sqlite", timeout=60, isolation_level=None, check_same_thread=False
        )
        self._cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer INTEGER NOT NULL)"
        )

    def close(self) -> None:
        """Release the connections."""
        self._client.close()
        with self._lock:
            self._cache.close()

    def ask(self, check: str, diff: str) -> bool | str:
        """Yes or no, or why there is neither: "too long", "refused", "unparsable" or "failed".

        Only a yes or no is cached, so a later run asks the others again.
        """
        if len(diff) > self.endpoint.max_characters:
            return "too long"
        messages = prompt(check, diff)
        key = hashlib.sha256(json.dumps([self.endpoint.model, _TEMPERATURE, messages]).encode()).hexdigest()
        with self._lock:
            if cached := self._cache.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone():
                return bool(cached[0])
            self.calls += 1
        answer = self._call(messages, max_tokens=1024 if check == CHAIN_OF_THOUGHT else 16)
        with self._lock:
            if isinstance(answer, bool):
                self._cache.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", (key, answer))
            self._failures = self._failures + 1 if answer == "failed" else 0
            if self._failures >= _MAX_FAILURES_IN_A_ROW:
                raise self._stop(f"failed {self._failures} calls in a row")
        return answer

    def _call(self, messages: Messages, *, max_tokens: int) -> bool | str:
        import openai

        try:
            reply = self._client.chat.completions.create(
                model=self.endpoint.model,
                messages=messages,  # type: ignore[arg-type]
                temperature=_TEMPERATURE,
                max_tokens=max_tokens,
            )
        except openai.APITimeoutError:
            return "failed"
        except openai.APIConnectionError:
            raise self._stop("cannot be reached") from None
        except openai.APIStatusError as error:
            if error.status_code in (401, 403, 404):
                raise self._stop(f"answered {error.status_code}; check the URL, --model and AMENDPP_API_KEY") from None
            too_long = error.status_code == 413 or (error.status_code in (400, 422) and _TOO_LONG.search(error.message))
            return "too long" if too_long else "failed"
        except (openai.APIError, ValueError):
            return "unparsable"
        try:
            choice = reply.choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                return "refused"
            return read_answer(choice.message.content or "")
        except (AttributeError, IndexError, TypeError):  # the client does not check the shape of a reply
            return "unparsable"

    def _stop(self, cause: str) -> InputError:
        host = urlsplit(self.endpoint.base_url).netloc.rpartition("@")[2]
        return InputError(
            f"the server at {host} {cause}. The answers so far are saved: run the command again to resume"
        )

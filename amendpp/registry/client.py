"""A polite client of ClinicalTrials.gov.

It has one cookie jar, since the history endpoints want the cookie that API v2 sets. It says who it is, keeps to a
rate, and obeys Retry-After. It never poses as a browser: a lasting 403 is an answer.
"""

import datetime
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx
import tenacity

from amendpp import __version__
from amendpp.errors import InputError, shorten
from amendpp.records import values

BASE_URL = "https://clinicaltrials.gov"
_ATTEMPTS = 4
_MAX_WAIT = 900
_PAGE_SIZE = 1000


class RegistryError(InputError):
    """The registry gave no usable answer. `status` is its HTTP status, or 0 if it could not be reached."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def passing(self) -> bool:
        """Whether asking again may help."""
        return self.status in (0, 200, 403, 408, 429) or self.status >= 500


class StoppedError(InputError):
    """A harvest cannot go on now. What it fetched is saved."""


class Client:
    """Use it in a `with` block, which reads `/api/v2/version` first and sets `data_date` from it."""

    def __init__(self, base_url: str = BASE_URL, rate: float = 1.0) -> None:
        if not base_url.startswith(("http://", "https://")):
            raise InputError(f"{shorten(base_url)} is not a URL such as {BASE_URL}")
        if not rate > 0:
            raise InputError(f"the rate must be above 0 requests a second, not {rate}")
        self.requests = 0
        self._interval = 1 / rate
        self._next_at = 0.0
        try:
            address = httpx.URL(base_url)
        except httpx.InvalidURL as error:
            raise InputError(f"{shorten(base_url)} is not a URL: {error}") from None
        self._http = httpx.Client(
            base_url=address,
            headers={"User-Agent": f"amendpp/{__version__} python-httpx/{httpx.__version__}"},
            timeout=60,
            follow_redirects=True,  # an alias of a trial answers 301
            event_hooks={"request": [self._pace]},
        )

    def __enter__(self) -> Self:
        try:
            stamp = self.get("/api/v2/version").get("dataTimestamp")
            self.data_date = values.date(str(stamp)[:10]) if stamp else datetime.date.today()
        except BaseException:
            self._http.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def search(self, parameters: dict[str, str], limit: int | None = None) -> Iterator[Any]:
        """Stream the studies that match. A page may be empty, so only a missing token ends the search."""
        query = parameters | {"pageSize": str(min(limit or _PAGE_SIZE, _PAGE_SIZE))}
        tokens = set()
        while True:
            page = self.get("/api/v2/studies", query)
            yield from page.get("studies") or ()
            if not (token := page.get("nextPageToken")) or token in tokens:
                return
            tokens.add(token)
            query["pageToken"] = token

    def get(self, path: str, parameters: dict[str, str] | None = None) -> dict[str, Any]:
        """A JSON object, after up to three retries with backoff. Anything else is a `RegistryError`."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, RegistryError) and error.passing),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=tenacity.wait_exponential(self._interval),
            reraise=True,
        )
        return retrying(self._get_once, path, parameters)

    def _get_once(self, path: str, parameters: dict[str, str] | None) -> dict[str, Any]:
        try:
            response = self._http.get(path, params=parameters)
            if response.status_code == 403 and path.startswith("/api/int/"):
                self._http.get("/api/v2/version")  # the cookie may have lapsed
        except httpx.HTTPError as error:
            raise RegistryError(f"the registry cannot be reached ({error or type(error).__name__})", 0) from None
        if response.status_code != 200:
            self._hold_off(response.headers.get("Retry-After", ""))
            raise RegistryError(
                f"the registry answered {response.status_code} {response.reason_phrase}", response.status_code
            )
        try:
            body = response.json()
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise RegistryError("the registry answered with a page that is not data", 200)
        return body

    def _hold_off(self, retry_after: str) -> None:
        """Put off the next request, whatever it is for, by a number of seconds or until a date."""
        try:
            wait = (
                float(retry_after)
                if retry_after[:1].isdigit()
                else parsedate_to_datetime(retry_after).timestamp() - time.time()
            )
        except ValueError:
            return
        if wait > _MAX_WAIT:
            raise StoppedError(f"the registry asks for a pause of {wait / 60:.0f} minutes")
        self._next_at = max(self._next_at, time.monotonic() + wait)

    def _pace(self, request: httpx.Request) -> None:
        if request.url.netloc != self._http.base_url.netloc:
            raise RegistryError(f"the registry redirected to another host, {request.url.host}", 301)
        time.sleep(max(0.0, self._next_at - time.monotonic()))
        self._next_at = time.monotonic() + self._interval
        self.requests += 1

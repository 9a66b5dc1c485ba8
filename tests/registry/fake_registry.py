"""A loopback ClinicalTrials.gov that replays histories."""

import html
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from amendpp.criteria.outline import outline
from tests.support import serve

FORBIDDEN = 403, "<html><body>Forbidden</body></html>"


def study(nct_id, version, *, history):
    text = version.get("criteria")
    if history and text:
        text = "".join(
            f"<p>{html.escape(entry.text)}</p>" if entry.heading else f"<ul><li>{html.escape(entry.text)}</li></ul>"
            for entry in outline(text)
        )
    protocol = {
        "identificationModule": {
            "nctId": nct_id,
            "briefTitle": html.escape(version.get("title", "A & B")) if history else "Now",
        },
        "statusModule": {"overallStatus": version.get("status", "RECRUITING"), "lastUpdateSubmitDate": version["date"]},
        "eligibilityModule": {"eligibilityCriteria": text, "sex": "ALL", "maximumAge": version.get("age")},
        "contactsLocationsModule": {"centralContacts": [{"name": "Study desk", "phone": "555-0100"}]},
        "newModule": {"text": "Write to desk@example.org"},
    }
    derived = {} if history else {"derivedSection": {"conditionBrowseModule": {"meshes": [{"term": "Asthma"}]}}}
    return {"protocolSection": protocol, **derived}


class Registry:
    """`trials` maps ids to versions. `faults` maps a path to the replies that it gives before it behaves."""

    def __init__(self, trials, aliases=None, page_size=2):
        self.trials, self.aliases, self.page_size = trials, aliases or {}, page_size
        self.faults, self.log, self.agents, self.queries, self.blocked = {}, [], set(), [], False

    @contextmanager
    def running(self):
        with serve(self) as url:
            yield {"base_url": url, "rate": 10_000}

    def __call__(self, request):
        url = urlsplit(request.path)
        self.log.append(url.path)
        self.agents.add(request.headers["User-Agent"])
        if self.faults.get(url.path):
            return self.faults[url.path].pop(0)
        match url.path.split("/")[2:]:
            case ["v2", "version"]:
                return 200, {"dataTimestamp": "2026-12-01T09:00:00"}, {"Set-Cookie": "ncbi_sid=1; Path=/"}
            case ["v2", "studies"]:
                return 200, self.page(dict(parse_qsl(url.query)))
            case ["v2", "studies", name] if name in self.aliases:
                return 301, "", {"Location": f"/api/v2/studies/{self.aliases[name]}"}
            case ["v2", "studies", name] if name in self.trials:
                return 200, self.current(name)
            case ["int", *_] if self.blocked or "ncbi_sid=1" not in request.headers.get("Cookie", ""):
                return FORBIDDEN
            case ["int", "studies", name, "history"] if name in self.trials:
                return 200, {"changes": self.index(self.trials[name])}
            case ["int", "studies", name, "history", number] if name in self.trials:
                return 200, {
                    "studyVersion": int(number),
                    "study": study(name, self.trials[name][int(number)], history=True),
                }
        return 404, "not found"

    def current(self, name):
        return study(name, self.trials[name][-1], history=False)

    def page(self, query):
        self.queries.append(query)
        names = [name for name in self.trials if name in query.get("filter.ids", name)]
        start = int(query.get("pageToken", 0))
        studies = [self.current(name) for name in names[start : start + self.page_size]]
        # As on the real service, a full last page still has a token.
        return {"studies": studies} | (
            {"nextPageToken": str(start + self.page_size)} if len(studies) == self.page_size else {}
        )

    @staticmethod
    def index(versions):
        def edited(old, new):
            return new.get("labelled", (old.get("criteria"), old.get("age")) != (new.get("criteria"), new.get("age")))

        return [
            {
                "version": number,
                "date": version["date"],
                "status": version.get("status", "RECRUITING"),
                "moduleLabels": ["Something New", *["Eligibility"] * edited(versions[number - 1], version)]
                if number
                else [],
                "unknownKey": 1,
            }
            for number, version in enumerate(versions)
        ][::-1]

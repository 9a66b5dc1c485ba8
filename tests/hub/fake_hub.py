"""A loopback Hugging Face Hub that keeps its repositories in memory."""

import base64
import hashlib
import json
import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.support import serve


class Hub:
    def __init__(self):
        self.files, self.private = {}, {}

    @contextmanager
    def running(self):
        """Yield the environment for a fresh process: the libraries read it as they are imported."""
        with serve(self) as self.url:
            yield {
                "HF_ENDPOINT": self.url,
                "HF_TOKEN": "not-a-token",
                "HF_HOME": str(Path("hf-home").absolute()),
                "HF_HUB_OFFLINE": "0",
                "HF_HUB_DISABLE_XET": "1",
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            }

    def __call__(self, request):
        path = unquote(urlsplit(request.path).path)
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}
        if path == "/api/repos/create":
            asked = json.loads(request.body)
            name = f"{asked['organization']}/{asked['name']}"
            self.files.setdefault(name, {})
            self.private.setdefault(name, asked.get("private", asked.get("visibility") == "private"))
            return 200, {"url": f"{self.url}/{'datasets/' * (asked.get('type') == 'dataset')}{name}"}
        if path.endswith("/settings"):
            asked = json.loads(request.body)
            self.private["/".join(path.split("/")[3:5])] = asked.get("private", asked.get("visibility") == "private")
            return 200, {}
        match = re.fullmatch(r"(?:/api)?(?:/models|/datasets)?/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?", path)
        if not match or match[1] not in self.files:
            return 404, "", {"X-Error-Code": "RepoNotFound"}
        return self.repository(request, *match.groups())

    def repository(self, request, name, action, rest):
        files = self.files[name]
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        if action == "preupload":
            return 200, {
                "files": [
                    {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                    for file in json.loads(request.body)["files"]
                ]
            }
        if action == "commit":
            for line in map(json.loads, request.body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            return 200, {"commitUrl": f"{self.url}/{name}/commit/{commit}", "commitOid": commit}
        if action in ("tree", "paths-info"):
            return 200, self.listing(files, rest)
        if action in (None, "revision"):
            return 200, {
                "id": name,
                "sha": commit,
                "private": self.private[name],
                "siblings": [{"rfilename": file} for file in files],
            }
        if rest not in files:
            return 404, "", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
        return 200, files[rest], {"ETag": hashlib.sha1(files[rest]).hexdigest(), "X-Repo-Commit": commit}

    @staticmethod
    def listing(files, folder):
        entries = {}
        for path, data in files.items():
            if path.startswith(f"{folder}/" if folder else ""):
                deeper = "/" in path[len(folder) + 1 :]
                shown = path.partition("/")[0] if deeper else path
                entries[shown] = {
                    "type": "directory" if deeper else "file",
                    "path": shown,
                    "size": len(data),
                    "oid": "0" * 40,
                }
        return list(entries.values())

"""Fictional criteria, the layouts to write them in, and a loopback server."""

import csv
import html
import json
import os
import re
import socket
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "amendpp" / "dataset" / "demo"
DRAFT = "Inclusion criteria:\n- Age 18 to 65 years\n- Type 2 diabetes\nExclusion criteria:\n- Pregnancy"
MARKUP = [
    "<script>alert(1)</script> or <img src=x onerror=alert(2)> allergy",
    "=SUM(A1:A9) is the score",
    "Dose of ${alert(3)} or {{7*7}} or `x` @children [bold]mg[/bold]",
]
"""Criteria that a page, a template, a spreadsheet or a terminal might obey."""
SECTIONS = {
    "Inclusion Criteria:": [
        "Age 18 to 65 years",
        "A dose <5 mg and >2 mg [as needed] of any of the usual sedatives, taken every night for a month or longer"
        " before the first visit, with an ECOG status of 0 or 1.",
        "E. coli infection & a fever",
    ],
    "Exclusion Criteria:": ["1.5 x ULN or more of bilirubin", "Pregnancy, or a weight of 40~45 kg"],
}


def _listed(sections, item, gap="\n"):
    return "\n\n".join(
        heading + "\n\n" + gap.join(item(text, f"{part}.{number}", number) for number, text in enumerate(items, 1))
        for part, (heading, items) in enumerate(sections.items(), 1)
    )


def _fill(text, width, first, rest):
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )


def markdown(sections):
    return _listed(sections, lambda text, *_: "* " + re.sub(r"([<>\[\]^*~_&\\])", r"\\\1", text))


def registry_xml(sections):
    indented = {" " * 8 + heading: items for heading, items in sections.items()}
    return "\n" + _listed(indented, lambda text, *_: _fill(text, 99, " " * 10 + "-  ", " " * 13), "\n\n") + "\n      "


LAYOUTS = {
    "markdown": markdown,
    "html": lambda sections: "".join(
        f"<p>{heading}</p><ul>{''.join(f'<li>{html.escape(text)}</li>' for text in items)}</ul>"
        for heading, items in sections.items()
    ),
    "xml": registry_xml,
    "xml crlf": lambda sections: registry_xml(sections).replace("\n", "\r\n"),
    "xml stripped": lambda sections: registry_xml(sections).strip(),
    "aact": lambda sections: re.sub(r"\n\s?", "~", markdown(sections)),
    "aact of xml": lambda sections: re.sub(r"\n\s?", "~", registry_xml(sections)),
    "plain": lambda sections: _listed(sections, lambda text, *_: text),
    "word": lambda sections: _listed(sections, lambda text, *_: "\uf0b7\t" + text.replace(" ", "\xa0", 1)),
    "numbered": lambda sections: _listed(sections, lambda text, _, number: f"{number}) {text}"),
    "lettered": lambda sections: _listed(sections, lambda text, _, number: f"{chr(97 + (number - 1) % 26)}. {text}"),
    "dotted": lambda sections: _listed(sections, lambda text, label, _: f"3.{label} {text}"),
    "wrapped": lambda sections: _listed(sections, lambda text, *_: _fill(text, 72, "• ", "  ")),
}
FLATTENED = {
    "bullets": lambda sections: " ".join(markdown(sections).split()),
    "dashes": lambda sections: " ".join(registry_xml(sections).split()),
    "numbers": lambda sections: " ".join(_listed(sections, lambda text, _, number: f"{number}. {text}").split()),
}


def write_table(path, rows, **dialect):
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return Path(path)


def python(*arguments, **environment):
    """Run a fresh interpreter and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def serve(respond):
    """Serve `respond(request) -> (status, body[, headers])` on loopback, and yield the URL. A dict is sent as JSON."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle_any(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, *extra = respond(self)
            kind = "application/json" if isinstance(body, dict | list) else "text/html"
            data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(data),
                **(extra[0] if extra else {}),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        do_GET = do_HEAD = do_POST = do_PUT = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # clients that time out or are killed hang up
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def torchrun(*arguments):
    """Run two processes that talk over loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1", f"--master_port={port}"]
    return python(*launch, *arguments, GLOO_SOCKET_IFNAME="lo")

"""Stand-ins for arXiv, the ACL Anthology and OpenReview, none of which the tests reach.

They follow arXiv's API manual, the Anthology's schema, and the requests of openreview-py.
"""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from kg.batch import downloads
from kg.batch.services import arxiv, openreview
from tests.kg.batch.stand_in import latex

VENUE = "MadeUp.cc/2024/Conference"
NAMES = {"arxiv": "arxiv:cs.CL", "acl": "acl:2024.made-long", "openreview": f"openreview:{VENUE}"}
FAULTS = {
    "broken": lambda content: (503, b"Try later"),
    "refused": lambda content: (403, b'{"status": 403, "message": "No guests"}'),
    "empty": lambda content: (200, b""),
    "cut": lambda content: (200, content[: len(content) // 2], len(content)),
    "web page": lambda content: (200, b"<!doctype html><html><p>Maintenance</p></html>"),
}


@dataclass
class Published:
    number: int
    score: str
    version: int
    day: str

    @property
    def title(self):
        return f"Made-up paper {self.number} on Q & A"

    @property
    def arxiv_id(self):
        return f"2401.{self.number:05}"


class Services(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.papers, self.requests, self.times = {}, [], []
        self.fault = lambda path: None
        self.empty_pages, self.password, self.old_api = 0, None, False

    def publish(self, number, score, day="2024-01-10"):
        version = self.papers[number].version + 1 if number in self.papers else 1
        self.papers[number] = Published(number, score, version, day)

    def fetched(self):
        """The numbers of the papers whose files were asked for since the last call."""
        asked, self.requests = self.requests, []
        return sorted(p.number for path in asked for p in self.papers.values() if _is_of(p, path))

    def answer(self, target, headers):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if self.password and path.startswith("/v") and headers["Authorization"] != "Bearer ticket":
            return FAULTS["refused"](b"")
        if path == "/api/query":
            return 200, self._feed(query).encode()
        if path == "/data/xml/2024.made.xml":
            return 200, self._collection().encode()
        if path.endswith("/notes"):
            return 200, json.dumps(self._notes(query, path.startswith("/v1"))).encode()
        for paper in self.papers.values():
            if _is_of(paper, target):
                text = latex(f"MADE-UP PAPER {paper.number} ON Q, A", paper.score)
                return 200, f"{text}% {path}\n".encode()
        return 404, b""

    def _feed(self, query):
        papers = sorted(self.papers.values(), key=lambda p: (p.day, p.number), reverse=True)
        if "id_list" in query:
            papers = [p for p in papers if p.arxiv_id in query["id_list"].split(",")]
        elif (query["search_query"], query["sortBy"]) != ("cat:cs.CL", "lastUpdatedDate"):
            papers = []
        start = int(query.get("start", 0))
        page = papers[start : start + int(query["max_results"])]
        if start and self.empty_pages:
            page, self.empty_pages = [], self.empty_pages - 1
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{p.arxiv_id}v{p.version}</id>"
            f"<updated>{p.day}T12:00:00Z</updated><published>2024-01-02T12:00:00Z</published>"
            f"<title>{escape(p.title).replace(' on', chr(10) + '  on')}</title>"
            "<author><name>Änn Author</name><arxiv:affiliation>Here</arxiv:affiliation></author>"
            "</entry>"
            for p in page
        )
        return (
            '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
            ' xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
            f"<opensearch:totalResults>{len(papers)}</opensearch:totalResults>{entries}</feed>"
        )

    def _collection(self):
        papers = "".join(
            f'<paper id="{p.number}"><title>'
            f"{escape(p.title).replace('Q', '<fixed-case>Q</fixed-case>')}</title>"
            "<author><first>Änn</first><last>Author</last></author>"
            f'<pdf hash="{p.version:08x}"/><doi>10.18653/v1/2024.made-long.{p.number}</doi></paper>'
            for p in self.papers.values()
        )
        return (
            '<collection id="2024.made"><volume id="long" type="proceedings"><meta>'
            "<booktitle>MadeUp 2024</booktitle><month>January</month><year>2024</year></meta>"
            f'<frontmatter><pdf hash="00000000"/></frontmatter>{papers}'
            '<paper id="99"><title>Gone</title><pdf hash="00000000"/>'
            '<retracted date="2024-02-01">Wrong.</retracted></paper></volume></collection>'
        )

    def _notes(self, query, is_old_api):
        has_venue = query["content.venueid"] == VENUE and is_old_api == self.old_api
        notes = [_note(p, is_old_api) for _, p in sorted(self.papers.items()) if has_venue]
        page = [note for note in notes if note["id"] > query.get("after", "")]
        if "after" in query and self.empty_pages:
            page, self.empty_pages = [], self.empty_pages - 1
        return {"notes": page[: int(query["limit"])], "count": len(notes)}


def _note(paper, is_old_api):
    content = {
        "title": paper.title,
        "authors": ["Änn Author"],
        "venue": "MadeUp 2024",
        "pdf": f"/pdf/{paper.number:020}{paper.version:020}.pdf",
    }
    return {
        "id": f"Note{paper.number}",
        "pdate": int(datetime.fromisoformat("2024-01-02T12:00Z").timestamp() * 1000),
        "content": content if is_old_api else {k: {"value": v} for k, v in content.items()},
    }


def _is_of(paper, target):
    ends = (f"/pdf/{paper.arxiv_id}v{paper.version}", f"/2024.made-long.{paper.number}.pdf")
    return target.endswith((*ends, f"/pdf?id=Note{paper.number}"))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.times.append(time.monotonic())
        answer = self.server.answer(self.path, self.headers)
        fault = self.server.fault(self.path)
        self._send(*(FAULTS[fault](answer[1]) if fault else answer))

    def do_POST(self):
        login = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if login["password"] == self.server.password:
            self._send(200, b'{"token": "ticket", "user": {"profile": {"id": "~Ann1"}}}')
        else:
            self._send(400, b'{"status": 400, "message": "Invalid username or password"}')

    def _send(self, status, content, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(content)))
        self.send_header("Content-Type", "application/json" if content[:1] == b"{" else "text/xml")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *details):
        pass


@contextmanager
def running(patch):
    """With pages of two papers, and no pauses."""
    with Services() as server:
        patch.setenv("KG_ARXIV_URL", server.url)
        patch.setenv("KG_ANTHOLOGY_URL", server.url)
        patch.setenv("OPENREVIEW_API_BASEURL_V2", f"{server.url}/v2")
        patch.setenv("OPENREVIEW_API_BASEURL", f"{server.url}/v1")
        patch.setenv("no_proxy", "127.0.0.1")
        for name in ("OPENREVIEW_USERNAME", "OPENREVIEW_PASSWORD"):
            patch.delenv(name, raising=False)
        for name in ("FIRST_RETRY_SECONDS", "ARXIV_PAUSE_SECONDS", "VENUE_PAUSE_SECONDS"):
            patch.setattr(downloads, name, 0)
        patch.setattr(arxiv, "PAGE_SIZE", 2)
        patch.setattr(arxiv, "IDS_A_REQUEST", 2)
        patch.setattr(openreview, "PAGE_SIZE", 2)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
        openreview._client.cache_clear()

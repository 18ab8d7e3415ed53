"""A strict GitHub on loopback: one private repository with one pull request, over REST, GraphQL and git.

Like GitHub it pages its lists, limits bodies, and rejects a whole review for one anchor outside a hunk.
Its paths are GitHub Enterprise's.
"""

import base64
import itertools
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

REPOSITORY = "acme/trainer"
NUMBER = 7
TOKEN = "ghs_not-a-real-token"
BOT = "github-actions[bot]"


class AnswerError(Exception):
    def __init__(self, status, message, headers=None):
        self.answer = status, {"message": message}, headers or {}


@dataclass
class Request:
    verb: str
    path: str
    query: dict
    body: object

    @property
    def writes(self):
        return "mutation" in self.body["query"] if self.path == "/graphql" else self.verb != "GET"


@dataclass
class GitHub:
    """`intercept(request, serve)` may answer in the server's place; answering None drops the connection."""

    root: object
    login: str = BOT
    may_comment: bool = True
    may_resolve: bool = True
    page_size: int = 100
    pull: dict = field(
        default_factory=lambda: {"title": "Resume training", "body": None, "draft": False, "state": "open"}
    )
    head_repository: str = REPOSITORY
    permissions: dict = field(default_factory=lambda: {"maintainer": "write", "stranger": "read"})
    comments: list = field(default_factory=list)
    inline: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    resolvers: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    intercept: object = None

    def __post_init__(self):
        self.bare = self.root / REPOSITORY
        self.bare.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "main")
        self.git("config", "uploadpack.allowFilter", "true")
        self._ids = itertools.count(3_000_000_000)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.bare, capture_output=True, check=True)
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def ref(self, name):
        return (self.bare / "refs" / name).read_text().strip()

    @property
    def head(self):
        return self.ref(f"pull/{NUMBER}/head")

    def pull_request(self):
        # GitHub does not keep `base.sha` at the branch's tip.
        base = {"sha": self.ref(f"pull/{NUMBER}/base"), "ref": "main", "repo": {"full_name": REPOSITORY}}
        head = {"sha": self.head, "ref": "topic", "repo": {"full_name": self.head_repository}}
        return {"number": NUMBER, "user": {"login": "author"}, "base": base, "head": head, **self.pull}

    def add_comment(self, login, body, thread=None, **placed):
        self._check_body(body)
        number = next(self._ids)
        comment = {"id": number, "node_id": f"C_{number}", "user": {"login": login}, "body": body, **placed}
        comment |= {"html_url": f"{self.url}/{REPOSITORY}/pull/{NUMBER}#c{number}", "created_at": f"T{number}"}
        if thread:
            comment |= {"in_reply_to_id": thread["id"], "path": thread["path"], "line": thread["line"]}
        (self.inline if "path" in comment else self.comments).append(comment)
        return comment

    def serve(self, request):
        if request.path == "/graphql":
            return 200, self._graphql(request.body["query"], request.body["variables"]), {}
        if request.path == "/user":
            if self.login.endswith("[bot]"):
                raise AnswerError(403, "Resource not accessible by integration")
            return 200, {"login": self.login}, {}
        if request.verb != "GET" and not self.may_comment:
            raise AnswerError(403, "Resource not accessible by integration")
        answer = self._rest(request, request.path.removeprefix(f"/repos/{REPOSITORY}/").split("/"))
        if not isinstance(answer, list):
            return 200 if request.verb != "POST" or request.path.endswith("reviews") else 201, answer, {}
        size, page = min(int(request.query.get("per_page", 30)), self.page_size), int(request.query.get("page", 1))
        link = f'<{self.url}/api/v3{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        return 200, answer[(page - 1) * size : page * size], {"Link": link} if page * size < len(answer) else {}

    def _rest(self, request, path):
        body = request.body
        match request.verb, path:
            case "GET", ["git", "ref", *name] if (self.bare / "refs" / unquote("/".join(name))).is_file():
                return {"object": {"sha": self.ref(unquote("/".join(name)))}}
            case "GET", ["collaborators", login, "permission"] if login in self.permissions:
                return {"permission": self.permissions[login]}
            case "PATCH", [kind, "comments", number]:
                self._check_body(body["body"])
                comment = self._find(self.inline if kind == "pulls" else self.comments, number)
                comment["body"] = body["body"]
                return comment
            case verb, [kind, number, *rest] if number == str(NUMBER):
                return self._of_pull(verb, [kind, *rest], body)
        raise AnswerError(404, "Not Found")

    def _of_pull(self, verb, path, body):
        match verb, path:
            case "GET", ["pulls"]:
                return self.pull_request()
            case "GET", ["pulls", "files"]:
                return [
                    {"filename": name} | ({"patch": patch} if patch else {}) for name, patch in self._patches(self.head)
                ]
            case "GET", [kind, "comments"]:
                return self.inline if kind == "pulls" else self.comments
            case "POST", ["issues", "comments"]:
                return self.add_comment(self.login, body["body"])
            case "POST", ["pulls", "comments", number, "replies"]:
                thread = self._find([comment for comment in self.inline if "in_reply_to_id" not in comment], number)
                return self.add_comment(self.login, body["body"], thread)
            case "POST", ["pulls", "comments"]:
                if body.get("subject_type") != "file":
                    self._check_anchors([body], body["commit_id"])
                elif "line" in body or body["path"] not in dict(self._patches(body["commit_id"])):
                    raise AnswerError(422, "Unprocessable Entity: Path could not be resolved")
                return self.add_comment(self.login, **{"line": None} | body, original_commit_id=body["commit_id"])
            case "POST", ["pulls", "reviews"]:
                self._check_body(body["body"])
                self._check_anchors(body["comments"], body["commit_id"])
                self.reviews.append(body)
                for comment in body["comments"]:
                    self.add_comment(self.login, **comment, original_commit_id=body["commit_id"])
                return {"id": next(self._ids)}
        raise AnswerError(404, "Not Found")

    def _find(self, comments, number):
        for comment in comments:
            if str(comment["id"]) == number:
                return comment
        raise AnswerError(404, "Not Found")

    def _patches(self, commit):
        span = f"main...{commit}"
        names = self.git("diff", "-M", "--name-only", "-z", span).split("\0")[:-1]
        sections = re.split(r"^diff --git ", self.git("diff", "-M", span), flags=re.MULTILINE)[1:]
        patches = ("".join(section.partition("\n@@ ")[1:]).lstrip("\n") for section in sections)
        return list(zip(names, patches, strict=True))[:3000]

    def _check_body(self, body):
        if not body.strip() or len(body) > 65_536:
            raise AnswerError(422, "Validation Failed: body is missing or too long")

    def _check_anchors(self, comments, commit):
        patches = dict(self._patches(commit))
        for comment in comments:
            self._check_body(comment["body"])
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            hunks = re.findall(r"^@@ \S+ \+(\d+),?(\d*)", patches.get(comment["path"], ""), re.MULTILINE)
            inside = any(int(start) <= first <= last < int(start) + int(length or 1) for start, length in hunks)
            if not inside or comment["side"] != "RIGHT" or comment.get("start_line") == last:
                raise AnswerError(422, "Unprocessable Entity: Line could not be resolved")

    def _graphql(self, query, variables):
        if "mutation" in query:
            if not self.may_resolve:
                refusal = {"type": "FORBIDDEN", "message": "Resource not accessible by integration"}
                return {"data": {"resolveReviewThread": None}, "errors": [refusal]}
            self.resolvers[int(variables["id"].removeprefix("T_"))] = None if "unresolve" in query else self.login
            return {"data": {}}
        if "reviewThreads" not in query:
            return {"data": {"viewer": {"login": self.login}}}
        nodes = [
            {
                "id": f"T_{first['id']}",
                "isResolved": bool(resolver := self.resolvers.get(first["id"])),
                "resolvedBy": resolver and {"login": resolver},
                "comments": {"nodes": [{"id": first["node_id"]}]},
            }
            for first in self.inline
            if "in_reply_to_id" not in first
        ]
        start = int(variables["after"] or 0)
        end = start + self.page_size
        page = {"nodes": nodes[start:end], "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle_request(self):
        github, url = self.server.github, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not url.path.startswith("/api/"):
            return self._git(github, url, data)
        path = "/graphql" if url.path == "/api/graphql" else url.path.removeprefix("/api/v3")
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        request = Request(self.command, path, query, json.loads(data) if data else None)
        github.requests.append(request)
        try:
            if self.headers.get("Authorization") not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
                raise AnswerError(401, "Bad credentials")
            answer = github.intercept(request, github.serve) if github.intercept else github.serve(request)
        except AnswerError as error:
            answer = error.answer
        return answer and self._send(answer[0], json.dumps(answer[1]).encode(), answer[2])

    do_GET = do_POST = do_PATCH = handle_request  # noqa: N815

    def _git(self, github, url, data):
        expected = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode().lower()
        if [value.lower() for value in self.headers.get_all("Authorization", [])] != [expected]:
            return self._send(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(github.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
        }
        done = subprocess.run(["git", "http-backend"], input=data, env=variables, capture_output=True, check=False)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._send(int(headers.pop("Status", "200")[:3]), body, headers)

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

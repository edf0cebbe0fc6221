"""Clients for a server that a test has started."""

import json
import socket
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage, HTTPResponse

HOST, KEY = "127.0.0.1", "a-key-for-tests"
ANALYZE, MODERATIONS, JUDGE = "/v1alpha1/comments:analyze", "/v1/moderations", "/v1/judge"


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]


@dataclass
class Client:
    port: int

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def call(self, path, body=None, headers=None, method=None):
        """By default, a POST if there is a body."""
        method = method or ("GET" if body is None else "POST")
        body = json.dumps(body) if isinstance(body, dict) else body
        with closing(HTTPConnection(HOST, self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def send(self, data):
        connection = socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        connection.settimeout(60)
        connection.connect((HOST, self.port))
        connection.sendall(data.encode())
        return connection

    def scores(self, text, *attributes):
        answer = self.call(ANALYZE, analysis(text, *attributes)).json
        return summary_scores(answer)

    def perspective(self, key=None):
        from googleapiclient import discovery

        return discovery.build(
            "commentanalyzer",
            "v1alpha1",
            developerKey=key,
            discoveryServiceUrl=f"{self.url}/$discovery/rest?version=v1alpha1",
            static_discovery=False,
            cache_discovery=False,
        )

    def openai(self, key="unused"):
        from openai import OpenAI

        return OpenAI(base_url=f"{self.url}/v1", api_key=key, max_retries=0)


def analysis(text, *attributes, **more):
    requested = {name: {} for name in attributes or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": requested, **more}


def summary_scores(answer):
    return {name: each["summaryScore"]["value"] for name, each in answer["attributeScores"].items()}


def head(path, length, *headers):
    lines = (f"POST {path} HTTP/1.1", f"Host: {HOST}", f"Content-Length: {length}", *headers)
    return "\r\n".join(lines) + "\r\n\r\n"


def answer_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return Answer(response.status, response.headers, response.read())


def begin_request(client, length):
    """A connection on which the server has taken up a request, and waits for its body."""
    connection = client.send(head(JUDGE, length, "Expect: 100-continue"))
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    return connection

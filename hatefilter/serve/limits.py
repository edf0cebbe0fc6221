"""Bounds that keep the server's memory flat, whatever its clients do. docs/serve.md lists them."""

HEADER_BYTES = 32 * 1024
BODY_BYTES = 4 * 1024 * 1024
COMMENTS = 1000  # in one request
SENTENCES = 10_000  # in one request that asks for span scores

CONNECTIONS = 512
PIPELINED = 16  # requests that one connection may send ahead of their answers
REQUESTS_IN_FLIGHT = 256
TEXTS_IN_FLIGHT = 30_000  # comments and sentences
HELD_BYTES = 32 * 1024 * 1024  # of all requests in flight; and as much again of unread answers

SENDING_SECONDS = 10.0
SCORING_SECONDS = 60.0
IDLE_SECONDS = 75
RETRY_SECONDS = 1

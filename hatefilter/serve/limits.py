"""Bounds that keep the server's memory flat, whatever its clients do. docs/serve.md lists them."""

HEADER_BYTES = 32 * 1024
BODY_BYTES = 4 * 1024 * 1024  # as sent, and decompressed
SMALL_BODY_BYTES = 32 * 1024
COMMENTS = 1000  # in one request
SENTENCES = 10_000  # in one request that asks for span scores

CONNECTIONS = 512
PIPELINED = 16  # requests that one connection may send ahead of their answers
REQUESTS_IN_FLIGHT = 256
LARGE_BODIES = 128  # of those
TEXTS_IN_FLIGHT = 30_000  # comments and sentences, but for those of the smallest requests
HELD_BYTES = 32 * 1024 * 1024  # of all large bodies in flight; and as much again of unread answers

SENDING_SECONDS = 10.0
SCORING_SECONDS = 60.0
IDLE_SECONDS = 75
RETRY_SECONDS = 1

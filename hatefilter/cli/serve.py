"""`hatefilter serve`"""

import gc
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hatefilter.cli import options
from hatefilter.errors import Terminated, UsageError, how_to_install
from hatefilter.terminal import warn
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions

_OBJECTS_PER_COLLECTION = 2000


@options.with_scoring()
def serve(
    host: Annotated[
        str,
        typer.Option("--host", metavar="ADDRESS", help="Any but a loopback address needs a key."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    key_file: Annotated[
        Path | None,
        typer.Option(
            "--key-file",
            metavar="FILE",
            help="Holds the key that clients must send. Default: $HATEFILTER_API_KEY.",
        ),
    ] = None,
    no_key: Annotated[
        bool, typer.Option("--no-key", help="Let anyone call who can reach the address.")
    ] = False,
    public_url: Annotated[
        str | None,
        typer.Option(
            "--public-url", metavar="URL", help="Behind a proxy: the address that clients call."
        ),
    ] = None,
    *,
    asked: ScoringOptions,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add hate_spans to the answers of /v1/judge.")
    ] = False,
    model: options.Model = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
) -> None:
    """Answer Perspective's and OpenAI's moderation clients over HTTP, until stopped."""
    try:
        from hatefilter.serve import listening
        from hatefilter.serve.access import Access
        from hatefilter.serve.app import build_app
        from hatefilter.serve.server import build_server
        from hatefilter.serve.service import Service
    except ModuleNotFoundError as error:
        raise UsageError(f"serve needs {error.name}. {how_to_install('serve')}") from error

    address = listening.address_of(host)
    key = listening.key_for(address, key_file, no_key)
    access = Access(key, listening.checked_public_url(public_url), any_host=no_key)
    choice = ModelChoice(model, device, jobs)
    bundle, scoring = choice.resolve(replace(asked, explain=explain))
    if count := sum(rule.field is not None for rule in scoring.rules):
        warn(f"{count:,} rule(s) name a field, which requests lack, so they never match.")
    with listening.listen(address, port) as listener:
        service = Service(choice, bundle, scoring)
        if not service.is_calibrated:
            warn(
                "This model has no modes, so Perspective's clients get its own scores. Check their "
                "cut-offs."
            )
        server = build_server(build_app(service, access))
        # Unlike records, requests leave cycles behind, and a cycle may hold a whole body.
        gc.freeze()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        # The server passes SIGTERM on once it has answered the requests in flight.
        with suppress(Terminated):
            warn(f"Listening on {listening.url_of(listener)} {'with' if key else 'without'} a key")
            server.run([listener])

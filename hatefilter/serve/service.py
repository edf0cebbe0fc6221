"""The loaded models, as the routes use them."""

from msgspec.structs import replace

from hatefilter.scoring.bundle import Bundle
from hatefilter.serve.categories import categories_of
from hatefilter.serve.curves import curves_of
from hatefilter.serve.gathering import Gatherer
from hatefilter.serve.readings import Reader, reading_options
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions

# In characters. A batch is what the next request may have to wait for.
BATCH_SIZE, RECHECK_BATCH_SIZE = 32_768, 4096
# Not English, so that the language model is loaded too.
_WARM_UP = ["Dieser Satz lädt alles, was eine erste Anfrage braucht."]


class Service:
    def __init__(self, choice: ModelChoice, bundle: Bundle, options: ScoringOptions) -> None:
        """The options must be settled."""
        reading = reading_options(options, bundle.config)
        judge, curves = choice.load(bundle, reading), curves_of(bundle.config, options.recheck)
        reader = Reader(judge, curves, [*options.harm_thresholds])
        reader.read(_WARM_UP)
        # Naming the language is half of the work for a lone comment.
        quick_judge = judge.with_options(replace(reading, language=False))
        quick_reader = Reader(quick_judge, {}, reader.also_flagging)
        own_judge = judge.with_options(options)

        self.model_id = bundle.config.model_id
        self.categories = categories_of(reading.thresholds, reader.also_flagging)
        self.outputs = reader.outputs
        self.is_calibrated = bool(curves)
        threads, size = choice.threads, RECHECK_BATCH_SIZE if options.recheck else BATCH_SIZE
        self.analyze = Gatherer(reader.read, threads, size)
        self.moderate = Gatherer(quick_reader.read, threads, size)
        self.judge = Gatherer(lambda texts: own_judge.judge_texts(texts).as_dicts(), threads, size)

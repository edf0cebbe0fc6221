"""The loaded models, as the routes use them."""

from collections.abc import Sequence

from hatefilter.scoring.bundle import Bundle
from hatefilter.serve.exchange import Json
from hatefilter.serve.gathering import Gatherer
from hatefilter.serve.readings import Reader, reading_options
from hatefilter.serve.shares import curves_of
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.fields import result_fields
from hatefilter.verdicts.options import ScoringOptions

# In characters. A batch is what the next request may have to wait for.
BATCH_SIZE, RECHECK_BATCH_SIZE = 32_768, 4096
# Not English, so that the language model is loaded too.
_WARM_UP = ["Dieser Satz lädt alles, was eine erste Anfrage braucht."]


class Service:
    def __init__(self, choice: ModelChoice, bundle: Bundle, options: ScoringOptions) -> None:
        """The options must be settled."""
        judge = choice.load(bundle, reading_options(options, bundle.config))
        reader = Reader(judge, curves_of(bundle, options.recheck), [*options.harm_thresholds])
        reader.read(_WARM_UP)
        self._judge = choice.load(bundle, options)
        self.model_id = bundle.config.model_id
        self.outputs = reader.outputs
        self.is_calibrated = bool(reader.curves)
        self.english_only = options.english_only
        size = RECHECK_BATCH_SIZE if options.recheck else BATCH_SIZE
        self.read = Gatherer(reader.read, choice.threads, size)
        self.judge = Gatherer(self._result_fields, choice.threads, size)

    def _result_fields(self, texts: Sequence[str]) -> list[Json]:
        values, fields = self._judge.judge_texts(texts).values, result_fields(self._judge.options)
        return [
            {
                field.name: values[field][row]
                for field in fields
                if not (field.omits_null and values[field][row] is None)
            }
            for row in range(len(texts))
        ]

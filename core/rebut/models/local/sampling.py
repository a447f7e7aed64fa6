"""How the embedded model's next token is constrained and chosen."""

from pydantic import JsonValue
from xllamacpp import json_schema_to_grammar

# Left free, the model spends tokens on indentation; denied even these spaces, it loses the thread.
_ONE_LINE: dict[str, JsonValue] = {
    "x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
}
# Only a long run of repeated tokens is penalised. A penalty on each token would also fall on the end of the
# prompt, and push the model away from the very facts and labels that it must name. The run is longer than
# a sentence, or the model misspells a word or a figure to avoid saying one again.
_AGAINST_LOOPS: dict[str, JsonValue] = {
    "dry_multiplier": 0.8,
    "dry_allowed_length": 48,
    "dry_penalty_last_n": 256,
}
# Short sentences that vary a word get past that, and at temperature 0 another seed changes nothing.
_OUT_OF_A_LOOP: dict[str, JsonValue] = {"dry_allowed_length": 4}
# At a few tokens a second, a model that can think aloud first must not.
_NO_THINKING: dict[str, JsonValue] = {"chat_template_kwargs": {"enable_thinking": False}}


def sampling_for(schema: dict[str, JsonValue], *, was_cut_off: bool) -> dict[str, JsonValue]:
    sampling = {**_AGAINST_LOOPS, **_NO_THINKING}
    if was_cut_off:
        sampling |= _OUT_OF_A_LOOP
    if schema:
        sampling["grammar"] = json_schema_to_grammar(schema | _ONE_LINE)
    return sampling

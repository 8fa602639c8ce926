"""The options that several commands share, and how a command hands them to the library."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

Dumps = Annotated[
    list[Path],
    Argument(
        metavar="DUMP...",
        help="A file that `attend` wrote. Several dumps of the same words pool their heads.",
    ),
]
REFERENCE_HELP = (
    "The reference trees, one for each sentence: a file, a folder, a glob, or - for standard input."
)
Reference = Annotated[Path, Option(help=REFERENCE_HELP)]
OptionalReference = Annotated[Path | None, Option(help=REFERENCE_HELP)]
_OUTPUT = Option(
    "--output", "-o", metavar="PATH", help="The file to write, or - for standard output."
)
# Not a Path, which would drop the slash of `folder/`, and take `./-` for `-`.
Output = Annotated[str, _OUTPUT]
OptionalOutput = Annotated[str | None, _OUTPUT]
Heads = Annotated[
    str | None,
    Option(
        help="Use only these heads. L1H2 is head 2 of layer 1, and L3 is all of layer 3. "
        "Separate several with commas."
    ),
]
Control = Annotated[
    str | None,
    Option(
        help="Replace the attention with a control: random, uniform, mirrored (reversed), or "
        "distance (each head's mean attention at each distance)."
    ),
]
On = Annotated[
    str,
    Option(
        help="What a probe reads: attention, states (the hidden states of the best layer) or "
        "embeddings. The last two need a dump from `attend --states`."
    ),
]
LayerMeans = Annotated[
    bool,
    Option(
        "--layer-means",
        help="Add each layer's mean attention as one more head, as the script of the paper's "
        "authors does.",
    ),
]
Method = Annotated[
    str | None,
    Option(
        help="How to build trees: balusters (the paper's method, and the default), distance, "
        "chart, vote, cohesion, or your own as module:function. Arcs use spanning."
    ),
]
Protocol = Annotated[
    str | None,
    Option(
        help="The leaves and the rules of scoring: paper (subwords, the default), words, "
        "standard (exact phrases, without punctuation), dependency (arcs), or your own as "
        "module:name."
    ),
]
ParserFile = Annotated[
    Path | None, Option("--parser", help="Build the trees with this parser, which `fit` wrote.")
]
OtherWeights = Annotated[
    bool,
    Option(
        "--other-weights",
        help="Allow a model with other weights than the parser was fitted on, such as a later "
        "checkpoint.",
    ),
]
Skip = Annotated[
    int,
    Option(
        min=0,
        help="Leave out the sentences that `fit` or `select` took with this value of `--first`.",
    ),
]
Repeats = Annotated[
    int,
    Option(
        min=0,
        help="Run this many more times on random draws of the sentences, and say how much the "
        "result varies.",
    ),
]
Seed = Annotated[int, Option(min=0, help="The random seed for `--repeats`.")]
Model = Annotated[
    str,
    Option(
        help="A Hugging Face name or folder, or the folder of a translator that the workflow "
        "trained."
    ),
]
Text = Annotated[
    Path | None, Option(help="A file with one sentence a line, or - for standard input.")
]
Revision = Annotated[
    str | None, Option(help="The model's branch, tag or commit on the Hugging Face hub.")
]
Precision = Annotated[str, Option(help="Run the model in float32, bfloat16 or float16.")]
Prefix = Annotated[
    str, Option(help="A task prefix or a language tag, which the model reads before each sentence.")
]
Language = Annotated[
    str | None,
    Option(
        metavar="LANG",
        help="The text's language. It picks the column of a multilingual file, and the tag for "
        "a model that needs one.",
    ),
]
AsWritten = Annotated[
    bool,
    Option(
        "--as-written",
        help="Keep the text's own spaces. By default the model reads a space between every two "
        "words.",
    ),
]
Tokeniser = Annotated[
    str | None,
    Option(help="The name or folder of a tokeniser, for a model that has none of its own."),
]
TreeFormat = Annotated[
    Literal["brackets", "jsonl", "conllu"] | None,
    Option(
        "--format",
        help="How to print the trees. The default is brackets for phrases, and conllu for "
        "dependency trees.",
    ),
]
Hardened = Annotated[
    bool,
    Option(
        "--hardened",
        help="Store only the largest weight of each row. The dump is far smaller, but serves "
        "only the paper's method and protocol.",
    ),
]
MaxLength = Annotated[
    int,
    Option(
        min=1,
        help="Skip sentences with more subwords than this, counting the end-of-sentence token.",
    ),
]
Encoding = Annotated[str, Option(help="The encoding of the text files.")]
Device = Annotated[
    str,
    Option(
        help="Where the model runs: auto, cpu, cuda, mps, or spread, which divides it among "
        "the GPUs, the main memory and the disk."
    ),
]
Threads = Annotated[
    int | None, Option(min=1, help="The number of threads. The default is one for each core.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, with scores as fractions.")]
Latex = Annotated[bool, Option("--latex", help="Print the scores as a LaTeX table.")]


# These decide how a result is printed. Every other option is a parameter of the library's function.
_PRINTING = "as_json", "details", "format_", "latex"


def arguments(context: Context, **changed: object) -> dict[str, Any]:
    """Return a command's parsed options as keyword arguments for the function of the same name."""
    given = {name: value for name, value in context.params.items() if name not in _PRINTING}
    return given | changed


def print_lines(lines: Iterable[str]) -> None:
    """Print the lines until the reader, such as `head`, has seen enough."""
    try:
        for line in lines:
            print(line)
    except BrokenPipeError:
        return

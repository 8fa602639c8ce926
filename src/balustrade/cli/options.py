"""The options that several commands share, and how a command hands them to the library."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

Dumps = Annotated[
    list[Path], Argument(metavar="DUMP...", help="An attention dump (HDF5), or several to pool.")
]
REFERENCE_HELP = "A file, folder or glob of trees, one for each sentence; - for standard input."
Reference = Annotated[Path, Option(help=REFERENCE_HELP)]
OptionalReference = Annotated[Path | None, Option(help=REFERENCE_HELP)]
_OUTPUT = Option("--output", "-o", metavar="PATH", help="The file to write; - for standard output.")
# Not a Path, which would drop the slash of `folder/`, and take `./-` for `-`.
Output = Annotated[str, _OUTPUT]
OptionalOutput = Annotated[str | None, _OUTPUT]
Heads = Annotated[str | None, Option(help="Use these heads, such as L1H2,L3H4 or the layer L3.")]
Control = Annotated[
    str | None,
    Option(help="In the attention's place: random, uniform, mirrored, or distance alone."),
]
LayerMeans = Annotated[
    bool, Option("--layer-means", help="Add each layer's mean as a head, like the authors' script.")
]
Method = Annotated[
    str | None,
    Option(help="balusters (the default), distance, chart, vote, cohesion, or module:function."),
]
Protocol = Annotated[
    str | None, Option(help="paper (the default), words, standard, dependency, or module:name.")
]
ParserFile = Annotated[Path | None, Option("--parser", help="Use a parser that `fit` wrote.")]
OtherWeights = Annotated[
    bool, Option("--other-weights", help="Try the parser on other weights of the same shape.")
]
Skip = Annotated[
    int, Option(min=0, help="Leave out the first so many sentences, as `--first` counts them.")
]
Repeats = Annotated[
    int, Option(min=0, help="Repeat on so many draws of the sentences, and give the spread.")
]
Seed = Annotated[int, Option(min=0, help="The seed of those draws.")]
Model = Annotated[str, Option(help="A Hugging Face name or folder, or a translator's folder.")]
Text = Annotated[Path | None, Option(help="A sentence a line; - for standard input.")]
Revision = Annotated[str | None, Option(help="A branch, tag or commit on the hub.")]
Precision = Annotated[str, Option(help="float32, bfloat16 or float16.")]
Prefix = Annotated[str, Option(help="A task prefix or language tag for the model to read.")]
Language = Annotated[
    str | None, Option(metavar="LANG", help="The text's language, for a model that takes a tag.")
]
AsWritten = Annotated[
    bool, Option("--as-written", help="Let the model read the text's own spaces, and add none.")
]
Tokeniser = Annotated[
    str | None, Option(help="A name or folder, for a model that has no tokeniser of its own.")
]
TreeFormat = Annotated[
    Literal["brackets", "jsonl", "conllu"] | None,
    Option("--format", help="By default brackets, or conllu for dependency trees."),
]
Hardened = Annotated[
    bool, Option("--hardened", help="Keep only each row's maximum: enough for the paper's method.")
]
MaxLength = Annotated[int, Option(min=1, help="Skip sentences of more subwords, EOS included.")]
Encoding = Annotated[str, Option(help="The encoding of the text files.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, mps, or spread over cards, memory and disk.")]
Threads = Annotated[int | None, Option(min=1, help="By default, one for each core.")]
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

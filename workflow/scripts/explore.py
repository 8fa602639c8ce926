from pathlib import Path

from balustrade.files import write_lines
from balustrade.fitting.stored import read_parser
from balustrade.induction.methods import find_method
from balustrade.induction.parser import Parser
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.protocols.protocol import find_protocol
from balustrade.reporting.explorer.study import study_explorer
from balustrade.results.rows import HeadsRow, ScoreRow, SelectionRow
from balustrade.results.storage import read_records
from balustrade.selection.heads import SearchSettings

with running(snakemake), open_study(snakemake) as study:
    files, settings = snakemake.input, snakemake.params.settings
    saved = [path for folder in files.parsers for path in Path(folder).glob("*.json")]
    page = study_explorer(
        study,
        heads=read_records(HeadsRow, files.heads)[0],
        selection=read_records(SelectionRow, files.selection)[0],
        heldout=read_records(ScoreRow, files.heldout),
        featured=Parser(find_method(settings["method"]), find_protocol(settings["protocol"])),
        search=SearchSettings(**settings["selection"]),
        fitted={path: read_parser(path) for path in sorted(saved, reverse=True)},
        sentences=settings["sentences"],
    )
    write_lines(snakemake.output[0], [page])

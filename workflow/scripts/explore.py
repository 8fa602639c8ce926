from pathlib import Path

from balustrade.induction.methods import find_method
from balustrade.induction.parser import Parser
from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.probes.stored import read_parser
from balustrade.reporting.explorer.page import study_explorer
from balustrade.scoring.selection import SearchSettings
from balustrade.study.rows import HeadsRow, ScoreRow, SelectionRow, read_records
from balustrade.support.files import write_lines

with running(snakemake), open_study(snakemake) as study:
    files, settings = snakemake.input, snakemake.params.settings
    saved = [path for folder in files.parsers for path in Path(folder).glob("*.json")]
    featured = Parser(find_method(settings["method"]), find_protocol(settings["protocol"]))
    (heads,) = read_records(HeadsRow, files.heads)
    page = study_explorer(
        study,
        heads=heads,
        selection=next(iter(read_records(SelectionRow, *files.selection)), None),
        heldout=read_records(ScoreRow, *files.heldout),
        featured=Parser() if heads.profiles[-1].blind else featured,
        search=SearchSettings(**settings["selection"]) if files.selection else None,
        fitted={path: read_parser(path) for path in sorted(saved, reverse=True)},
        sentences=settings["sentences"],
    )
    write_lines(snakemake.output[0], [page])

from pathlib import Path

from balustrade.induction.methods import find_method
from balustrade.induction.parser import Parser
from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.probes.stored import read_parser
from balustrade.reporting.explorer.page import study_explorer
from balustrade.scoring.selection import SearchSettings
from balustrade.study.records import read_records
from balustrade.study.rows import HeadsRow, ScoreRow, SelectionRow
from balustrade.support.files import write_lines

with running(snakemake), open_study(snakemake) as study:
    files, params = snakemake.input, snakemake.params
    saved = Path(files.parsers).glob("*.json") if files.parsers else []
    featured = Parser(find_method(params.method), find_protocol(params.protocol))
    (heads,) = read_records(HeadsRow, files.heads)
    search = SearchSettings(params.sentences, params.objective, params.max_heads)
    page = study_explorer(
        study,
        heads=heads,
        selection=read_records(SelectionRow, files.selection)[0] if files.selection else None,
        heldout=read_records(ScoreRow, files.heldout) if files.heldout else [],
        featured=Parser() if heads.profiles[-1].blind else featured,
        search=search if files.selection else None,
        fitted={path: read_parser(path) for path in sorted(saved, reverse=True)},
        sentences=params.explorer_sentences,
    )
    write_lines(snakemake.output[0], [page])

# The public library. `__init__.py` reads this list, and so do type checkers.

from .api.ablate import ablate as ablate
from .api.analyse import evaluate as evaluate
from .api.analyse import extract as extract
from .api.analyse import select as select
from .api.attend import attend as attend
from .api.explore import explore as explore
from .api.imports import import_arrays as import_arrays
from .api.imports import import_attention as import_attention
from .api.imports import open_dump as open_dump
from .api.parse import parse as parse
from .api.probing import compare as compare
from .api.probing import fit as fit
from .api.translate import translate as translate
from .induction.methods import Method as Method
from .induction.protocols import Protocol as Protocol
from .pipeline.launch import snakefile as snakefile
from .pipeline.report import report as report
from .support.errors import BalustradeError as BalustradeError
from .treebanks.reading import read_trees as read_trees

__version__: str
